/* Judges a check against its `baseline`. */
#pragma once

#include "engine/grade/judge/judging.h"

void judge_speed(lua_State *lua, void *data);
