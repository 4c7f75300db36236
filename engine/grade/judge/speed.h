/* Judges a speed check from two times, however they were obtained. */
#pragma once

#include "engine/grade/judge/judging.h"

typedef struct {
    FigureKind figure; /* measured or modelled */
    double seconds, baseline_seconds;
    double noise; /* their ratio's relative standard error */
    int samples;
    double bytes; /* that one run moves */
    const char *baseline_name;
} SpeedTimes;

/* Fills in the judging's result: the ratio, its verdict under the limits, and the message. */
void speed_conclude(lua_State *lua, const Judging *judging, const SpeedTimes *times);
