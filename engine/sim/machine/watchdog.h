/* Tells an endless loop from long work, by counting, so that every machine gives the same verdict.
 *
 * A block makes progress when a warp exits, or when an instruction of a warp reaches global memory
 * beyond all that it had reached before. There is only so much of either, so an endless loop soon
 * makes none. The limits are on what a block does without any. */
#pragma once

#include "engine/sim/machine/access.h"

/* Work is counted in plain instructions, of about 10 ns each. These cost that much more to
 * simulate. The figures are rough on purpose, and changing one changes verdicts. */
enum {
    WORK_OF_ACCESS = 4,
    WORK_OF_TWO_WORDS_READ = 1,
    WORK_OF_WORD_WRITTEN = 1,
    WORK_OF_ATOMIC_LANE = 3,
    WORK_OF_SCALAR_LANE = 1, /* of an instruction that runs lane by lane */
    WORK_OF_NARROW_LANE = 4, /* the same, in a float of fewer than 32 bits */
    WORK_OF_EXCHANGE = 8,    /* a shuffle, a vote or the like */
    WORK_OF_PRINTF_LANE = 50,
    WORK_OF_RACE = 10,  /* of two lanes, which takes a check off its fast path */
    FLOPS_PER_WORK = 8, /* on Tensor Cores */
};

ALWAYS_INLINE void watchdog_charge(Warp *warp, uint64_t work)
{
    warp->block->watchdog.work += work;
}

ALWAYS_INLINE void watchdog_charge_access(Warp *warp, const Request *request)
{
    uint32_t lanes = lane_count(request->mask), words = lanes * request_words(request);
    uint8_t flags = request->detail->flags;
    uint32_t of_lanes = flags & ACCESS_ATOMIC   ? lanes * WORK_OF_ATOMIC_LANE
                        : flags & ACCESS_WRITES ? words * WORK_OF_WORD_WRITTEN
                                                : words / 2 * WORK_OF_TWO_WORDS_READ;
    watchdog_charge(warp, WORK_OF_ACCESS + of_lanes);
}

void watchdog_start(Block *block);
void watchdog_stop(Block *block);
/* The size of a watchdog's `reaches`. */
size_t watchdog_reach_bytes(const GridPlan *plan);

/* For a valid global address, while the block's watchdog has `reaches`. */
void watchdog_note_access(Warp *warp, const Instruction *in, uint64_t address);

/* Call it when the block's work has reached `next_review`. It halts the launch at a limit. */
void watchdog_review(Warp *warp, const Instruction *in);
