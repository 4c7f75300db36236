#include "engine/sim/machine/warp.h"

#include "engine/sim/machine/audience.h"
#include "engine/sim/machine/barrier.h"

/* A loop yields once it has polled the same addresses in vain twice, or anything this often. */
enum { PATIENCE = 4096 };

void warp_add_path(Warp *warp, Path path)
{
    if (!path.mask)
        return;
    for (uint32_t i = 0; i < warp->path_count; i++) {
        Path *other = &warp->paths[i];
        if (other->pc == path.pc && other->depth == path.depth && other->state == path.state &&
            other->barrier == path.barrier) {
            other->mask |= path.mask;
            return;
        }
    }
    warp->paths[warp->path_count++] = path;
    warp->ready_count += path.state == PATH_READY;
}

Path warp_take_path(Warp *warp, uint32_t index)
{
    Path path = warp->paths[index];
    warp->paths[index] = warp->paths[--warp->path_count];
    warp->ready_count -= path.state == PATH_READY;
    return path;
}

void warp_park(Warp *warp, const Instruction *in, uint32_t mask, PathState state, uint32_t barrier)
{
    warp_add_path(warp, (Path){pc_of(warp, in), mask, warp->depth, state, barrier});
    warp->active &= ~mask;
}

bool warp_wake(Warp *warp, PathState state)
{
    bool woke = false;
    for (uint32_t i = warp->path_count; i-- > 0;) {
        if (warp->paths[i].state != state)
            continue;
        Path path = warp_take_path(warp, i);
        warp_add_path(warp, (Path){path.pc, path.mask, path.depth, PATH_READY, 0});
        woke = true;
    }
    return woke;
}

void warp_continue_at(Warp *warp, uint32_t pc, uint32_t mask)
{
    if (mask == warp->active && warp->ready_count == 0) {
        warp->next = warp->runner->code + pc;
        return;
    }
    warp_add_path(warp, (Path){pc, mask, warp->depth, PATH_READY, 0});
    warp->active &= ~mask;
}

bool warp_finish_basic_block(Warp *warp, const Instruction *in)
{
    Runner *runner = warp->runner;
    BasicBlockCounts *counts = &runner->basic_blocks[in->jump.basic_block];
    counts->runs++;
    counts->lanes += lane_count(warp->active);
    /* An empty basic block costs something too, or an empty loop would run for ever. */
    uint32_t size = MAX(in->jump.size, 1);
    warp->instructions += size;
    warp->block->instructions += size;
    runner->fuel -= size;
    ANNOUNCE(runner, basic_block, &(BasicBlockEvent){warp, in->jump.basic_block, warp->active});
    if (runner->fuel < 0 ||
        warp->block->instructions > plan_of(warp)->simulator->options.block_instruction_limit)
        runner->grid->checkpoint(warp, in);
    return !runner->stopped;
}

void warp_exit(Warp *warp, uint32_t mask)
{
    warp->active &= ~mask;
    warp->alive &= ~mask;
    if (warp->path_count > 0 && warp_wake(warp, PATH_AWAITS_LANES))
        warp->deserters |= mask;
    barrier_after_exit(warp);
}

void warp_note_poll(Warp *warp, const Instruction *in, uint64_t what, bool global)
{
    warp->last_poll = in;
    warp->polled = (warp->polled * 31 + what) | 1;
    warp->block->polls_global |= global;
}

bool warp_should_yield(Warp *warp)
{
    if (!warp->polled)
        return false;
    bool in_vain =
        warp->polled == warp->polled_before && warp->runner->changes == warp->changes_before;
    warp->polled_before = warp->polled;
    warp->changes_before = warp->runner->changes;
    warp->polled = 0;
    warp->patience += in_vain ? PATIENCE / 2 : 1;
    if (warp->patience < PATIENCE)
        return false;
    warp->patience = 0;
    return true;
}

uint32_t warp_count_retry(Warp *warp)
{
    bool in_vain = warp->changes_at_retry == warp->runner->changes;
    warp->idle_retries = in_vain ? warp->idle_retries + 1 : 1;
    warp->changes_at_retry = warp->runner->changes;
    return warp->idle_retries;
}

void warp_retry(Warp *warp, const Instruction *in, uint32_t mask)
{
    warp->last_poll = in;
    warp_park(warp, in, mask, PATH_YIELDED, 0);
}

static uint32_t named_lanes(Warp *warp, Party party)
{
    const Plane *members = planes_of(warp, party.in->operands[MEMBER_MASK]);
    uint32_t named = 0, unnamed_callers = 0;
    FOR_LANES (lane) {
        uint32_t bit = party.mask & lane_bits.lane[lane];
        named |= bit ? members->lane[lane] : 0;
        unnamed_callers |= bit & ~members->lane[lane];
    }
    if (unnamed_callers)
        mistake_announce(
            warp,
            (Mistake){.kind = MISTAKE_UNNAMED_CALLER, .in = party.in, .lanes = unnamed_callers});
    return named & warp->alive;
}

static bool can_join(const Warp *warp, const Path *path, const Instruction *in, uint32_t missing)
{
    const Instruction *other = &warp->runner->code[path->pc];
    return path->state == PATH_AWAITS_LANES && (path->mask & missing) && other->run == in->run &&
           other->mode == in->mode;
}

int warp_gather(Warp *warp, const Instruction *in, uint32_t mask, Party parties[WARP_SIZE])
{
    parties[0] = (Party){in, mask};
    uint32_t named = named_lanes(warp, parties[0]), present = mask;
    int count = 1;
    for (uint32_t i = 0; (named & ~present) && i < warp->path_count; i++) {
        const Path *path = &warp->paths[i];
        if (!can_join(warp, path, in, named & ~present))
            continue;
        parties[count] = (Party){&warp->runner->code[path->pc], path->mask};
        named |= named_lanes(warp, parties[count++]);
        present |= path->mask;
        i = UINT32_MAX; /* they may name lanes of a path already passed */
    }
    if ((named & ~present) && !warp->gave_up) {
        warp_park(warp, in, mask, PATH_AWAITS_LANES, 0);
        return 0;
    }
    if (named & ~present)
        mistake_announce(warp, (Mistake){.kind = MISTAKE_ABSENT_LANE,
                                         .in = in,
                                         .lanes = mask,
                                         .other.lane = first_lane(named & ~present)});
    warp->gave_up = false;
    for (uint32_t i = warp->path_count; count > 1 && i-- > 0;) {
        if (!(warp->paths[i].mask & present))
            continue;
        Path path = warp_take_path(warp, i);
        warp_add_path(warp, (Path){path.pc + 1, path.mask, path.depth, PATH_READY, 0});
    }
    return count;
}

/* Lanes inside a call are behind their callers; otherwise the layout of the code decides. */
static bool is_behind(const Path *a, const Path *b)
{
    return a->depth != b->depth ? a->depth > b->depth : a->pc < b->pc;
}

static void resume_next_path(Warp *warp)
{
    uint32_t best = WARP_SIZE;
    for (uint32_t i = 0; i < warp->path_count; i++)
        if (warp->paths[i].state == PATH_READY &&
            (best == WARP_SIZE || is_behind(&warp->paths[i], &warp->paths[best])))
            best = i;
    Path path = warp_take_path(warp, best);
    warp->next = warp->runner->code + path.pc;
    warp->active = path.mask;
    warp->depth = path.depth;
}

static void run_path(Warp *warp)
{
    do {
        const Instruction *in = warp->next++;
        uint32_t mask = warp->active & predicate_of(warp, in->guard);
        if (mask)
            in->run(warp, in, mask);
    } while (warp->active);
}

void warp_pause(Warp *warp)
{
    g_assert(plan_of(warp)->serial && !warp->runner->grid->parallel);
    if (!warp->runner->stopped)
        warp->runner->paused = warp;
}

/* The same, for a launch in which some instructions are listened to. */
static void run_path_aloud(Warp *warp, const SlotMask *wanted)
{
    bool announced = g_steal_pointer(&warp->runner->paused) != NULL;
    for (; warp->active; announced = false) {
        const Instruction *in = warp->next;
        uint32_t mask = warp->active & predicate_of(warp, in->guard);
        uint32_t slots = wanted[pc_of(warp, in)] & warp->block->followers;
        /* Without their header, the loads of a batch run one by one. */
        bool is_skipped = slots && in->begins_batch;
        if (slots && !is_skipped && !announced)
            audience_announce_instruction(warp, in, mask, slots);
        if (warp->runner->paused || warp->runner->stopped)
            return;
        warp->next++;
        if (mask && !is_skipped)
            in->run(warp, in, mask);
    }
}

void warp_run(Warp *warp)
{
    Runner *runner = warp->runner;
    const SlotMask *wanted = runner->grid->wanted_instructions;
    if (runner->paused) {
        g_assert(runner->paused == warp);
        run_path_aloud(warp, wanted);
    }
    while (warp->ready_count > 0 && !runner->stopped && !runner->paused) {
        resume_next_path(warp);
        if (wanted)
            run_path_aloud(warp, wanted);
        else
            run_path(warp);
    }
}
