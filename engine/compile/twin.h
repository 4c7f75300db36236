/* A program's twin is its device code built again with -G, for what the optimiser leaves out:
 * types, and the uses of values that were never set. It costs a second run of the compiler, so it
 * is made only when someone asks.
 *
 * In the twin, each declaration that may leave a variable unset is followed by the instruction
 * `unset.b8 _, address`, which only the simulator has. That also keeps the variable in memory,
 * where even -G cannot fold it away. */
#pragma once

#include "engine/compile/program.h"

/* NVRTC does not describe the shared variables that a function declares. So in the twin, each is
 * followed by a pointer to it, which has its name and this ending. */
#define TWIN_WITNESS_SUFFIX "__witness"

/* The program owns it. NULL if it cannot be built, which is nobody's fault. */
const Program *program_twin(const Program *program);

/* False if a reading of the source shows that device code sets each variable before using it. This
 * is quick, and in doubt it says true. */
bool program_may_leave_unset(const Program *program);
