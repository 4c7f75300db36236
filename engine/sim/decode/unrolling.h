/* Recognises the loops that ptxas unrolls further than the PTX shows, so that accesses of
 * neighbouring passes merge: a small body without branches, and a constant number of passes. */
#pragma once

#include "engine/sim/decode/facts.h"

bool loop_is_unrolled(const Facts *facts, const BasicBlock *basic_block);

/* How an address moves in such a loop. */
typedef struct {
    int64_t step;   /* bytes per pass; 0 when it stays or is not understood */
    int known_bits; /* the low bits that are known on the first pass */
} Induction;

Induction loop_induction(const Facts *facts, const BasicBlock *basic_block,
                         const PtxOperand *address);
