/* Turns a launch's Lua arguments into the kernel's parameter bytes. */
#pragma once

#include "engine/grade/trial/trial.h"

/* Pushes the bytes of the `args` in the table at `index`, laid out for `kernel`. `signature` gives
 * their types. Only the learner's launches name arrays and appear in `run.args`. */
const void *arguments_push_packed(lua_State *lua, int index, const Signature *signature,
                                  const KernelInfo *kernel, bool is_learners);

/* The Lua function tensor_map. */
int arguments_make_tensor_map(lua_State *lua);
