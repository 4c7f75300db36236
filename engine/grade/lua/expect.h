/* The Lua functions expect and ensure. */
#pragma once

#include "engine/grade/trial/compare.h"

/* Adds them to the table on top. */
void expect_add_functions(lua_State *lua);

/* Fails the running case if the expectation is not met. */
void expectation_require(lua_State *lua, const Expectation *expectation);
