/* Runs the warps of one block in turn. */
#pragma once

#include "engine/sim/machine/state.h"

/* A block at its first instruction, made from one of the runner's idle blocks if it has any.
 * It is the `sequence`th of the grid to start. */
Block *block_start(Runner *runner, uint32_t sequence);
void block_free(Block *block);

typedef enum {
    TURN_FINISHED,
    TURN_YIELDED, /* the warps that can still run all poll memory */
    TURN_PAUSED,  /* the next call goes on with the same turn */
    TURN_STOPPED, /* with the whole launch */
} TurnEnd;

TurnEnd block_run(Block *block);

/* Changes whenever a register does. */
uint64_t block_register_digest(const Block *block);

/* A warp that waits, and where. */
Warp *block_find_waiting(Block *block, PathState state, const Path **path);
