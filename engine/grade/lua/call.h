/* The Lua functions call, pinned, managed and on_device. */
#pragma once

#include "engine/script/script.h"

/* Adds them to the table on top. */
void call_add_functions(lua_State *lua);
