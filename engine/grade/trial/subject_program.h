/* The same as subject.h, for a file with host code. */
#pragma once

#include "engine/grade/trial/trial.h"
#include "engine/host/build.h"

/* The learner's program, built to call this function. The session owns it. */
const HostProgram *subject_program(lua_State *lua, const Signature *signature);
