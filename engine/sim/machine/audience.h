/* Connects a launch's listeners to the threads that run it. */
#pragma once

#include "engine/sim/machine/state.h"

/* Returns the listener's slot. The plan keeps a copy. */
uint32_t plan_listen(GridPlan *plan, const Listener *listener);

/* For each instruction, the listeners that want to hear of it; for the header of a batch, those
 * that want any of its loads. NULL if none hears instructions. The caller frees it. */
SlotMask *audience_choose_instructions(const GridPlan *plan);
void audience_announce_instruction(Warp *warp, const Instruction *in, uint32_t lanes,
                                   uint32_t slots);

void audience_join(Runner *runner);
void audience_leave(Runner *runner);

/* A mask of the slots that follow the block. */
uint32_t audience_of_block(const Runner *runner, const Block *block);
/* Makes the block's followers hear what the runner announces from now on. */
void audience_turn_to(Runner *runner, const Block *block);

void audience_announce_batch(Runner *runner, const BatchEvent *batch);
