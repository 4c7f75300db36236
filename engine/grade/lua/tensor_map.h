/* The Lua function tensor_map, and the value that it makes. */
#pragma once

#include "engine/device/tensor_map.h"
#include "engine/script/script.h"

int tensor_map_make(lua_State *lua);

/* If the value on top is one, replaces it with its array and gives its description, which lacks the
 * address. */
bool tensor_map_unwrap(lua_State *lua, TensorMapRequest *request);
