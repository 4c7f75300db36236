#pragma once

#include "engine/host/run.h"

/* `run --sweep`: runs the request once for each combination, and prints the table. `report_path`
 * may be NULL. Gives the exit status. */
int run_sweep(RunRequest request, const char *const *words, const char *report_path,
              GError **error);
