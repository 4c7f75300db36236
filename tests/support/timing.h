/* Runs programs of tests/calibration/timing, and sets each launch beside what an H100 did. */
#pragma once

#include "engine/report/stalls.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *program, *name, *bottleneck; /* interned */
    double measured, modelled;               /* seconds */
    /* Modelled over measured: machine instructions, and the bytes read from L2 and from DRAM. */
    double instruction_ratio, l2_ratio, dram_ratio;
    StallMix measured_stalls, modelled_stalls;
} TimedLaunch;

/* `which` is a folder such as "tuning", or one program such as "tuning/scans.cu". With `sampled`,
 * launches run as in a speed check. Appends a TimedLaunch for each. */
void timing_compare(const char *which, bool sampled, GArray *launches);
