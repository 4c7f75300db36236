/* A speed check with a baseline, on a device that measures time. */
#pragma once

#include "engine/grade/judge/judging.h"

/* Repeats what the trial did, by turns with its baseline, and judges the two times. */
void judge_measured_speed(lua_State *lua, void *data);
