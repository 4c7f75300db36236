/* The simulator: a Device that executes PTX on the CPU, counts what the hardware would do and
 * finds mistakes. Its results do not depend on the machine or on the number of threads. */
#pragma once

#include "engine/device/device.h"
#include "engine/sim/machine/options.h"
#include "engine/sim/memory/addresses.h"

Device *sim_open(const SimOptions *options);
