/* Which machine instructions ptxas makes of which instructions of PTX. */
#pragma once

#include "engine/sim/model/follow/machine.h"

typedef struct {
    const char *ptx, *machine; /* opcodes, where * stands for anything */
    Certainty certainty;
    uint32_t per_copy; /* 0 means 1 */
} Counterpart;

/* NULL when the one does not come of the other in any recognisable way. */
const Counterpart *counterpart_of(const char *ptx_opcode, const char *machine_opcode);
