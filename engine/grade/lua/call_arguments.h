/* Program labs: the learner's host function is called in a confined child. docs/program-labs.md
 * describes the Lua side. Every function may raise a Lua error. */
#pragma once

#include "engine/grade/trial/trial.h"
#include "engine/host/host.h"

enum { MAX_CALL_BUFFERS = 128 };

/* One call's arguments. It points into Lua values that stay on the stack. */
typedef struct {
    HostEntry entry;
    HostArgument arguments[HOST_MAX_ARGUMENTS];
    HostBuffer buffers[MAX_CALL_BUFFERS];
    Array *arrays[MAX_CALL_BUFFERS];
} CallArguments;

/* Reads the `args` of the table at index 1. Outputs are poisoned. */
CallArguments *program_push_arguments(lua_State *lua, const Signature *signature);

/* The Lua functions pinned, managed and on_device. */
int program_pinned(lua_State *lua);
int program_managed(lua_State *lua);
int program_on_device(lua_State *lua);
