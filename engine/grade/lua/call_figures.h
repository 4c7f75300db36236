/* What a script learns about a call: figures, and the lists that they come from. */
#pragma once

#include "engine/host/host.h"
#include "engine/script/script.h"

/* Sets the figures and lists of a finished call on the table on top. */
void call_set_figures(lua_State *lua, const HostResult *result);
