/* Puts an estimate into a profile. */
#pragma once

#include "engine/sim/machine/module.h"
#include "engine/sim/model/estimate.h"

/* Sets the modelled time and the bottleneck, each line's share and stalls, and `cycles`. */
void describe_estimate(const DeviceModule *module, const MachineKernel *kernel, const Costs *costs,
                       const Estimate *estimate, Profile *profile);

/* Adds the machine code and the schedule, which comes as SmJob.schedule left it. */
void describe_in_full(const DeviceModule *module, const MachineKernel *kernel,
                      const Estimate *estimate, const GArray *schedule, CycleProfile *cycles);
