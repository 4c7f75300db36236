/* Which source lines answer for a machine instruction. */
#pragma once

#include "engine/sim/machine/module.h"
#include "engine/sim/model/follow/machine.h"

enum { MAX_CALLERS = 7 };

typedef struct {
    const char *file; /* NULL when unknown */
    int line;
} Place;

/* The innermost line in the learner's own files, then the lines there through which it was inlined.
 * Gives how many there are. */
int places_of(const DeviceModule *module, const MachineKernel *kernel, uint32_t pc,
              Place places[1 + MAX_CALLERS]);

static inline bool same_place(Place a, Place b)
{
    return a.line == b.line && a.file == b.file;
}

/* ptxas's own routines have no lines, so what they cost is moved to the instructions that call
 * them, in proportion to how often each does. `stalls` has one for each machine instruction. */
void places_charge_callers(const MachineKernel *kernel, StallMix *stalls);
