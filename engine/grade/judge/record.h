/* The `run` table that a lab's checks see. */
#pragma once

#include "engine/grade/trial/trial.h"

/* Completes the trial's `run` table with its figures and launches, and pushes it. */
void record_push(lua_State *lua, const Trial *trial);
