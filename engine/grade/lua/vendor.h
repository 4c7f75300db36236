/* The Lua functions device_copy and gemm. */
#pragma once

#include "engine/script/script.h"

/* Adds them to the table on top. */
void vendor_add_functions(lua_State *lua);
