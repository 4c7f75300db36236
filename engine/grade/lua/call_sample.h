/* A program in a modelled trial. Its host code sees whatever a sample of each launch has left, so
 * the elements that the sample reached are found by running it again with the kernels idle. */
#pragma once

#include "engine/grade/lua/call_arguments.h"

/* Has the request's launches modelled. */
void call_sample_arrange(lua_State *lua, HostRequest *request);

/* As call_take_outputs, but only the elements that the sample reached are known. */
void call_sample_take_outputs(lua_State *lua, HostRequest request, const CallArguments *given);
