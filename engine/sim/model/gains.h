/* Advice with a number: the model runs again, each time with one cost left out. */
#pragma once

#include "engine/sim/machine/module.h"
#include "engine/sim/model/estimate.h"

/* Appends the Gains that are worth telling, the largest first. `instruction_budget` is for all the
 * runs together. */
void gains_find(const DeviceModule *module, const Study *study, const Estimate *estimate,
                uint64_t instruction_budget, GArray *gains);
