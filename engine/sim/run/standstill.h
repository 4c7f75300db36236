/* Notices when a launch's resident blocks only wait for something outside the launch. */
#pragma once

#include "engine/sim/machine/state.h"

typedef struct {
    /* The runner's, when the sweep under way began. */
    uint64_t news, global_stores, changes;
    uint64_t sweep_work; /* done since, as the watchdog counts it */

    /* Over the sweeps since a poll last saw anything new. */
    uint64_t sweeps, busy_turns;
    uint64_t work;      /* in this turn */
    uint64_t registers; /* their latest digest; 0 for none */
} Standstill;

void standstill_begin_sweep(Standstill *standstill, const Runner *runner);

/* After a sweep that left `blocks` polling global memory: LAUNCH_WAITING if they would repeat it
 * for ever, LAUNCH_BUSY if they have gone on for long without news, and else LAUNCH_RUNNING. */
LaunchState standstill_judge(Standstill *standstill, const Runner *runner, const GPtrArray *blocks);
