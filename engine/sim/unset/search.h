/* Finds local variables that are used before they are set.
 *
 * Optimised code cannot show this: the compiler gives such a variable whatever value suits it. So
 * before a launch, some of its blocks run in the module's twin (machine/twin.h), and their stores
 * are undone. There, each unset bit is followed through registers, stacks, shared memory, shuffles
 * and products, until it reaches global memory, a branch, an address or printf. Whatever is dropped
 * on the way was no mistake.
 *
 * Source that plainly sets all its variables is not searched, and costs nothing. */
#pragma once

#include "engine/device/device.h"

/* Leaves memory as it was. `findings` may be NULL. */
void unset_search(const Launch *launch, Findings *findings);
