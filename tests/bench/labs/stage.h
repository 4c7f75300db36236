/* Grades many variants side by side, on the simulator or on the GPU. */
#pragma once

#include "tests/bench/labs/outcome.h"

/* Adds their outcomes. None starts after `deadline`, in monotonic microseconds. */
void stage_run(const GPtrArray *variants, bool on_gpu, gint64 deadline, GKeyFile *outcomes);
