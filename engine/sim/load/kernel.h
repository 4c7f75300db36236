#pragma once

#include "engine/sim/machine/module.h"

/* A kernel with every function that it can call, decoded for one GPU on first use. NULL when the
 * module has no such kernel. */
const DecodedKernel *module_kernel(DeviceModule *module, int gpu, const char *symbol);
