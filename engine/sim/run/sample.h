/* Runs chosen blocks of a launch for one listener, with no checks and no counters.
 *
 *     Listener listener = {.context = model, .basic_block = on_basic_block};
 *     uint32_t chosen[] = {0, sample_cluster_count(launch) - 1};
 *     sample_run(launch, &(Sample){chosen, 2, &listener, STORES_UNDONE});
 *
 * They run in the order given, on the calling thread. The cost is that of those blocks, whatever
 * the size of the grid or of the buffers. A bad address moves no data, as in a whole launch. A
 * block that waits for another is joined by the next chosen ones, and gives DEVICE_TIMEOUT if that
 * does not help. A listener may end the sample early with grid_halt (machine/control.h). */
#pragma once

#include "engine/sim/run/plan.h"

typedef struct {
    /* Numbered with x fastest. Without clusters, each block is one. */
    const uint32_t *clusters;
    uint32_t cluster_count;
    const Listener *listener; /* its slot is 0 */
    StoreFate stores;
} Sample;

/* How many there are to choose from; 0 if the module has no such kernel. */
uint64_t sample_cluster_count(const Launch *launch);

/* Gives the status of the refusal or the fault that ended it, if any. Printed text is dropped. */
DeviceStatus sample_run(const Launch *launch, const Sample *sample);

/* Makes a plan of one's own into a sample. `clusters` must last until it has run. */
void sample_choose(GridPlan *plan, const uint32_t *clusters, uint32_t count);
/* Lets the blocks that have started finish, and starts no more. */
void sample_end_early(GridPlan *plan);
/* Runs the next of `clusters` too, which the caller has put there by now. */
void sample_extend(GridPlan *plan);
