/* The Lua functions launch, tensor_map, set_symbol and constant. */
#pragma once

#include "engine/script/script.h"

/* Adds them to the table on top. */
void launch_add_functions(lua_State *lua);
