/* Brings together the lanes that a shuffle, a vote or __syncwarp names in its member mask. They may
 * have diverged, and be at different instructions of the same kind. */
#pragma once

#include "engine/sim/machine/warp.h"

/* The operand that holds the mask. */
enum { MEMBER_MASK = MAX_OPERANDS - 1 };

/* One path's share in an instruction that several paths of a warp execute together. */
typedef struct {
    const Instruction *in;
    uint32_t mask;
} Party;

/* Returns the number of parties, the caller's first; the others will go on after their own
 * instructions. Returns 0 when the caller's lanes have been parked to wait for more. */
int warp_gather(Warp *warp, const Instruction *in, uint32_t mask, Party parties[WARP_SIZE]);
