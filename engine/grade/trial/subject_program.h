/* The same as subject.h, for a file with host code. */
#pragma once

#include "engine/grade/trial/trial.h"
#include "engine/host/build/build.h"

/* A trusted file of the lab's folder or, for NULL, the trial's subject, built to call this
 * function. The session owns it. */
const HostProgram *subject_program(lua_State *lua, const Signature *signature, const char *file);
