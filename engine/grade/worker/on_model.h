/* The part of a run in which the model stands in for a GPU. */
#pragma once

#include "engine/grade/worker/run.h"

/* Sends a provisional report, and then judges the speed checks that ask for the model. */
void run_on_model(Run *run);
