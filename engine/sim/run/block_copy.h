/* A copy of a block in the middle of its run, from which a later attempt at the launch can go on.
 * It holds nothing of listeners, nor of global memory. */
#pragma once

#include "engine/sim/machine/state.h"

typedef struct BlockCopy BlockCopy;

/* For a listener that is hearing an InstructionEvent of `running`, whose block must be the only one
 * under way. */
BlockCopy *block_copy_new(const Warp *running);
void block_copy_free(BlockCopy *copy);

/* For a listener that is hearing the same block start. The launch goes on as if it had paused at
 * that instruction. */
void block_copy_restore(const BlockCopy *copy, Block *block);
