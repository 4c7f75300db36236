/* A speed check with a baseline, judged by the cycle-level model. */
#pragma once

#include "engine/grade/judge/judging.h"

/* Judges the time that a modelled trial took against its baseline's. */
void judge_modelled_speed(lua_State *lua, void *data);
