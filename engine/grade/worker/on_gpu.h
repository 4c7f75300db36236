/* The part of a run that needs a real GPU. */
#pragma once

#include "engine/grade/worker/run.h"

/* Repeats the cases there, and then measures the speed checks. */
void run_on_gpu(Run *run);
