/* Judges a check by its `measure` or its `check`. */
#pragma once

#include "engine/grade/judge/judging.h"

void judge_figure(lua_State *lua, void *data);
