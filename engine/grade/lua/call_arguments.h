/* Lays a call's arguments out as buffers and register values. */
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
    int places[MAX_CALL_BUFFERS];       /* of the arrays, on the stack */
    uint64_t digests[MAX_CALL_BUFFERS]; /* of each input that has no room for its new contents */
} CallArguments;

/* Reads the `args` of the table at index 1. Outputs are poisoned. */
CallArguments *call_push_arguments(lua_State *lua, const Signature *signature, bool is_learners);

/* After the call: fails the case unless that buffer, an input, is as it was. */
void call_require_unchanged(lua_State *lua, const CallArguments *given, int buffer);

/* The Lua functions pinned, managed and on_device. */
int call_pinned(lua_State *lua);
int call_managed(lua_State *lua);
int call_on_device(lua_State *lua);
