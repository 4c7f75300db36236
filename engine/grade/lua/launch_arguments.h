/* Lays a launch's arguments out as the kernel's parameter bytes. */
#pragma once

#include "engine/grade/trial/trial.h"

/* Pushes the bytes. `signature` gives their types. Only the learner's launches name arrays. */
const void *launch_push_parameters(lua_State *lua, const Signature *signature,
                                   const KernelInfo *kernel, bool is_learners);
