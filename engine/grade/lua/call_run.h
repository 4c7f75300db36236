/* Runs a program's function in a confined child: once for the script, and again when it is timed.
 * Every function may raise a Lua error. */
#pragma once

#include "engine/grade/lua/call_arguments.h"

/* Pushes the result, which Lua will free. */
HostResult *call_push_run(lua_State *lua, const HostRequest *request);

/* Fails the case if the trial has an error finding, or the function did not return. */
void call_require_return(lua_State *lua, const Signature *signature, const HostResult *result);

/* Gives the arrays what the function left in them. It fails the case if an input has changed. */
void call_take_outputs(lua_State *lua, const CallArguments *given, Spoil spoil);

/* A call that can be repeated with the contents that its arrays had at first. */
typedef struct {
    const Signature *signature;
    HostRequest request;
    CallArguments arguments;
} TimedCall;

/* Adds one to the trial's `calls`. It must come before call_take_outputs. */
void call_record(lua_State *lua, const Signature *signature, const HostRequest *request,
                 const CallArguments *given);

/* Runs it again, and gives the time from its first kernel or copy to the end of its last. */
double call_repeat(lua_State *lua, const TimedCall *call);
