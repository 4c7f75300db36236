#include "engine/sim/machine/watchdog.h"

#include "engine/sim/machine/control.h"
#include "engine/sim/machine/mistake.h"

enum {
    WORK_BETWEEN_REVIEWS = 1 << 18,
    UNWATCHED_WORK = 1 << 22, /* most blocks end before this, and pay nothing */
    SUSPECT_SHARE = 8,        /* of the limit on idle work */
};

/* The addresses that one instruction of one warp has touched lie between these. */
struct Reach {
    uint64_t lowest, highest;
};

static void plan_review(Block *block)
{
    /* An instruction is at least one unit of work, so this cannot overshoot the limit. */
    uint64_t limit = plan_of(block->warps)->simulator->options.block_instruction_limit;
    block->watchdog.next_review =
        block->watchdog.work + 1 + MIN(WORK_BETWEEN_REVIEWS, limit - block->instructions);
}

void watchdog_start(Block *block)
{
    block->watchdog = (Watchdog){0};
    plan_review(block);
}

void watchdog_stop(Block *block)
{
    g_clear_pointer(&block->watchdog.reaches, g_free);
}

size_t watchdog_reach_bytes(const GridPlan *plan)
{
    return sizeof(Reach) * plan->warp_count * plan->kernel->code->len;
}

void watchdog_note_access(Warp *warp, const Instruction *in, uint64_t address)
{
    Watchdog *watchdog = &warp->block->watchdog;
    Reach *reach =
        &watchdog->reaches[(size_t)warp->index * warp->runner->kernel->code->len + pc_of(warp, in)];
    bool is_first = reach->highest == 0;
    watchdog->progressed |= is_first || address < reach->lowest || address > reach->highest;
    reach->lowest = is_first ? address : MIN(reach->lowest, address);
    reach->highest = MAX(reach->highest, address);
}

static void take_progress(Block *block)
{
    Watchdog *watchdog = &block->watchdog;
    if (watchdog->progressed || watchdog->live_warps != block->live_warps) {
        watchdog->work_at_progress = watchdog->work;
        watchdog->instructions_at_progress = block->instructions;
    }
    watchdog->progressed = false;
    watchdog->live_warps = block->live_warps;
}

void watchdog_review(Warp *warp, const Instruction *in)
{
    Block *block = warp->block;
    Watchdog *watchdog = &block->watchdog;
    const GridPlan *plan = plan_of(warp);
    const SimOptions *options = &plan->simulator->options;
    take_progress(block);
    uint64_t idle_work = watchdog->work - watchdog->work_at_progress;
    uint64_t idle_instructions = block->instructions - watchdog->instructions_at_progress;
    if (block->instructions > options->block_instruction_limit ||
        watchdog->work > options->block_work_limit || idle_work > options->idle_work_limit ||
        idle_instructions > options->idle_instruction_limit) {
        mistake_halt(warp, DEVICE_TIMEOUT,
                     (Mistake){.kind = MISTAKE_ENDLESS_LOOP, .in = in, .lanes = warp->active});
        return;
    }
    /* A halt on several threads is done again on one. Starting again early wastes less. */
    if (idle_work > options->idle_work_limit / SUSPECT_SHARE)
        grid_require_serial(warp);
    if (!watchdog->reaches && watchdog->work > UNWATCHED_WORK)
        watchdog->reaches = g_malloc0(watchdog_reach_bytes(plan));
    plan_review(block);
}
