/* Runs some blocks of a launch apart from the launch itself, records them, and undoes their stores.
 */
#pragma once

#include "engine/sim/machine/state.h"
#include "engine/sim/model/follow/machine.h"

/* A new array of BlockRecord, or NULL if the blocks fault. `clusters` are uint32_t. The blocks may
 * wait for something that never comes, so they are stopped after a tenth of a second's work. */
GPtrArray *replay_clusters(const Launch *launch, const MachineKernel *kernel,
                           const GArray *clusters);
