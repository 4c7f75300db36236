#pragma once

#include "engine/grade/worker/run.h"

/* After run_conclude, and if the request asks for it: sends the verdict ahead, and then explains
 * the first case that failed on the simulator. */
void run_explain(Run *run);
