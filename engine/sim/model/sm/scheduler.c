/* A scheduler keeps to the warp that issued last while that is ready. Otherwise it takes one of the
 * oldest block, and of those the one that has waited longest ("short loop, 32 warps"). */
#include "engine/sim/model/sm/state.h"

/* An instruction reads its registers within this many cycles ("two fresh operands"). */
enum { OPERAND_WINDOW = 2 };

static TimedWarp *warp_of(Sm *sm, const Scheduler *scheduler, uint32_t place)
{
    return &sm->warps[(size_t)place * SCHEDULERS_PER_SM + (size_t)(scheduler - sm->schedulers)];
}

/* For how many cycles before `now` the gate has been closed, in all. */
static Cycle closed_cycles(const Gate *gate, Cycle now)
{
    return gate->closed_total - (gate->open_at > now ? gate->open_at - now : 0);
}

static void close_gate(Gate *gate, Cycle now, Cycle until)
{
    Cycle from = MAX(gate->open_at, now + 1);
    if (until <= from)
        return;
    gate->closed_total += until - from;
    gate->open_at = until;
}

static void make_ready(Scheduler *scheduler, TimedWarp *warp)
{
    Gate *gate = &scheduler->gates[warp->unit];
    gate->ready |= 1U << warp->slot / SCHEDULERS_PER_SM;
    scheduler->wanted_units |= 1U << warp->unit;
    warp->closed_before = closed_cycles(gate, warp->since);
    warp->dispatch_before = closed_cycles(&scheduler->dispatch, warp->since);
}

static void wake(Sm *sm, Scheduler *scheduler, Cycle now)
{
    scheduler->next_wake = NEVER;
    FOR_ACTIVE_LANES (place, scheduler->pending) {
        TimedWarp *warp = warp_of(sm, scheduler, place);
        if (warp->since > now) {
            scheduler->next_wake = MIN(scheduler->next_wake, warp->since);
            continue;
        }
        scheduler->pending &= ~(1U << place);
        make_ready(scheduler, warp);
    }
}

static bool is_free_math(const Sm *sm, uint32_t pc)
{
    Unit unit = sm->code[pc].unit;
    return is_relieved(sm, pc, GAIN_SLOW_MATH) && (unit == UNIT_DOUBLE || unit == UNIT_SPECIAL);
}

void warp_prepare(Sm *sm, TimedWarp *warp, bool has_jumped)
{
    uint32_t pc = warp->pc;
    const SassInstruction *in = &sm->code[pc];
    if (has_jumped || pc % CODE_LINE_INSTRUCTIONS == 0)
        account(sm, warp, pc, STALL_NO_INSTRUCTION,
                code_arrival(&sm->code_cache, sm->costs, pc, warp->since));
    FOR_ACTIVE_LANES (board, in->waits_for)
        if (warp->board_stalls[board] == STALL_LONG_SCOREBOARD)
            account(sm, warp, pc, STALL_LONG_SCOREBOARD, warp->boards[board]);
    FOR_ACTIVE_LANES (board, in->waits_for)
        account(sm, warp, pc, warp->board_stalls[board], warp->boards[board]);

    warp->unit = is_free_math(sm, pc) ? UNIT_FLOAT : in->unit;
    Scheduler *scheduler = scheduler_of(sm, warp);
    scheduler->pending |= 1U << warp->slot / SCHEDULERS_PER_SM;
    scheduler->next_wake = MIN(scheduler->next_wake, warp->since);
    scheduler->next = MIN(scheduler->next, MAX(warp->since, scheduler->dispatch.open_at));
}

static Visit next_visit(const Sm *sm, TimedWarp *warp)
{
    if (warp->retry.visit_end)
        return retry_again(sm, warp);
    if (is_relieved(sm, warp->issued, GAIN_SLOW_MATH))
        while (warp->next_visit < warp->last_visit &&
               sm->provenance[warp->next_visit->start].in_helper)
            warp->next_visit++;
    return *warp->next_visit++;
}

static void begin_visit(Sm *sm, TimedWarp *warp, Visit visit)
{
    const Costs *costs = sm->costs;
    bool jumps = visit.start != warp->end;
    double resolving = (jumps ? costs->taken_branch : 0) + (visit.diverges ? costs->divergence : 0);
    account(sm, warp, warp->issued, STALL_BRANCH_RESOLVING, warp->since + (Cycle)resolving);
    account(sm, warp, visit.start, STALL_NO_INSTRUCTION,
            warp->since + (Cycle)(jumps ? costs->branch_fetch : 0));
    warp->pc = visit.start;
    warp->end = visit.end;
    warp_prepare(sm, warp, true);
}

static void move_on(Sm *sm, TimedWarp *warp)
{
    account(sm, warp, warp->issued, warp->held_stall, warp->held_until);
    if (++warp->pc < warp->end)
        warp_prepare(sm, warp, false);
    else if (warp->next_visit <= warp->last_visit || warp->retry.visit_end)
        begin_visit(sm, warp, next_visit(sm, warp));
    else
        warp_retire(sm, warp);
}

void warps_release(Sm *sm, uint64_t slots, Cycle at)
{
    slots &= sm->held;
    sm->held &= ~slots;
    for (; slots; slots &= slots - 1) {
        TimedWarp *warp = &sm->warps[__builtin_ctzll(slots)];
        warp->is_held = false;
        warp->held_until = at;
        move_on(sm, warp);
    }
}

static Stall throttle_of(Unit unit)
{
    return unit == UNIT_GLOBAL    ? STALL_LG_THROTTLE
           : unit >= UNIT_SPECIAL ? STALL_MIO_THROTTLE
                                  : STALL_MATH_PIPE_THROTTLE;
}

static void account_queueing(Sm *sm, const Scheduler *scheduler, TimedWarp *warp, Cycle now)
{
    if (warp->since < now) {
        Cycle closed = closed_cycles(&scheduler->gates[warp->unit], now) - warp->closed_before;
        Cycle dispatch = closed_cycles(&scheduler->dispatch, now) - warp->dispatch_before;
        account(sm, warp, warp->pc, throttle_of(warp->unit), MIN(warp->since + closed, now));
        account(sm, warp, warp->pc, STALL_DISPATCH_STALL, MIN(warp->since + dispatch, now));
        account(sm, warp, warp->pc, STALL_NOT_SELECTED, now);
    }
    account(sm, warp, warp->pc, STALL_SELECTED, now + 1);
}

static double pipe_cycles(const Costs *costs, const SassInstruction *in, Unit unit)
{
    if (unit != UNIT_TENSOR || in->immediate == 0)
        return costs->unit_cycles[unit] * in->passes;
    return in->immediate / costs->tensor_rate + costs->mma_overhead +
           (in->is_sparse ? costs->sparse_overhead : 0);
}

/* Floats take the light half of the FMA pipe if it is free, and else the multiplier's half. */
static void occupy_pipe(Sm *sm, Scheduler *scheduler, const TimedWarp *warp, Cycle now)
{
    Gate *gate = &scheduler->gates[warp->unit];
    double cycles = pipe_cycles(sm->costs, &sm->code[warp->pc], warp->unit);
    /* A fraction of a cycle carries over to an instruction that follows at once. */
    double start = MAX((double)(int64_t)now, gate->pipe.free_at);
    gate->pipe.free_at = start + cycles;
    gate->pipe.busy += cycles;
    close_gate(gate, now, (Cycle)(int64_t)gate->pipe.free_at);
    if (warp->unit != UNIT_FLOAT)
        return;
    if (scheduler->light_half_free <= now)
        scheduler->light_half_free = now + 2;
    else
        close_gate(&scheduler->gates[UNIT_MULTIPLIER], now, now + 2);
}

static void enter_queue(Sm *sm, Gate *gate, Unit unit, Cycle now, double start)
{
    uint32_t depth = (uint32_t)sm->costs->queue_depth[unit];
    gate->starts[gate->queued++ % MAX_QUEUE_DEPTH] = (Cycle)(int64_t)start;
    if (gate->queued >= depth)
        close_gate(gate, now, gate->starts[(gate->queued - depth) % MAX_QUEUE_DEPTH]);
}

/* For how many more cycles the scheduler is taken up with the instruction's registers. Each bank
 * gives one in a cycle, and the reuse cache serves only a warp that follows itself. */
static Cycle dispatch_cycles(const Costs *costs, Scheduler *scheduler, const SassInstruction *in,
                             bool follows_itself, Cycle now)
{
    if (in->unit == UNIT_TENSOR && in->immediate > 0)
        return (Cycle)costs->mma_dispatch;
    if (in->unit == UNIT_SPECIAL)
        return (Cycle)costs->special_dispatch;
    if (in->is_wide)
        return (Cycle)costs->wide_dispatch;
    const uint8_t *reads = follows_itself ? in->fresh_bank_reads : in->bank_reads;
    Cycle in_time = now + OPERAND_WINDOW, last_read = in_time;
    for (int bank = 0; bank < REGISTER_BANKS; bank++) {
        scheduler->banks_free[bank] = MAX(scheduler->banks_free[bank], now) + reads[bank];
        last_read = MAX(last_read, scheduler->banks_free[bank]);
    }
    return last_read - in_time;
}

static void hold_board(TimedWarp *warp, uint8_t board, double until, Stall stall)
{
    if (board == NO_SCOREBOARD)
        return;
    Cycle end = (Cycle)(int64_t)until;
    groups_add(&warp->board_groups[board], end);
    if (end <= warp->boards[board])
        return;
    warp->boards[board] = end;
    warp->board_stalls[board] = stall;
}

static void issue(Sm *sm, Scheduler *scheduler, uint32_t place, Cycle now)
{
    TimedWarp *warp = warp_of(sm, scheduler, place);
    const SassInstruction *in = &sm->code[warp->pc];
    Unit unit = warp->unit;
    Gate *gate = &scheduler->gates[unit];
    gate->ready &= ~(1U << place);
    if (!gate->ready)
        scheduler->wanted_units &= ~(1U << unit);
    account_queueing(sm, scheduler, warp, now);
    sm->result.instructions++;

    Cycle dispatch =
        dispatch_cycles(sm->costs, scheduler, in, scheduler->favourite == (int)place, now);
    close_gate(&scheduler->dispatch, now, now + 1 + dispatch);
    scheduler->favourite = (int)place;
    scheduler->favourite_yields = in->yields;
    warp->issued = warp->pc;
    warp->rank = rank_of(warp->block->number, now);
    warp->held_until = 0;

    if (unit != UNIT_NONE && unit < UNIT_SPECIAL)
        occupy_pipe(sm, scheduler, warp, now);
    bool is_simple = in->role == ROLE_PLAIN && unit < UNIT_SPECIAL &&
                     (in->result_board == NO_SCOREBOARD || unit != in->unit);
    if (!is_simple) {
        Issue issued = unit_issue(sm, warp, now);
        if (unit >= UNIT_SPECIAL)
            enter_queue(sm, gate, unit, now, issued.start);
        hold_board(warp, in->result_board, issued.result, issued.stall);
        hold_board(warp, in->operand_board, issued.start + sm->costs->operand_latency,
                   unit == UNIT_GLOBAL ? STALL_LONG_SCOREBOARD : STALL_SHORT_SCOREBOARD);
    }
    account(sm, warp, warp->pc, STALL_WAIT, now + in->stall_cycles + (in->is_wide ? dispatch : 0));
    if (!warp->is_held)
        move_on(sm, warp);
    scheduler->next = now + 1 + dispatch;
}

/* Warps that wait for room in L1's queue take turns, whatever their age ("many rows"). */
static bool goes_before(const TimedWarp *a, const TimedWarp *b)
{
    if (a->unit == UNIT_GLOBAL && b->unit == UNIT_GLOBAL)
        return a->since < b->since;
    return a->rank < b->rank;
}

static uint32_t choose(Sm *sm, const Scheduler *scheduler, uint32_t eligible)
{
    uint32_t favourite = 1U << scheduler->favourite;
    if (eligible == favourite || ((eligible & favourite) && !scheduler->favourite_yields))
        return (uint32_t)scheduler->favourite;
    eligible &= ~favourite;
    uint32_t first = first_lane(eligible);
    FOR_ACTIVE_LANES (place, eligible & (eligible - 1))
        if (goes_before(warp_of(sm, scheduler, place), warp_of(sm, scheduler, first)))
            first = place;
    return first;
}

void scheduler_step(Sm *sm, Scheduler *scheduler)
{
    Cycle now = scheduler->next;
    if (scheduler->next_wake <= now)
        wake(sm, scheduler, now);
    uint32_t eligible = 0;
    Cycle next = scheduler->next_wake;
    FOR_ACTIVE_LANES (unit, scheduler->wanted_units) {
        const Gate *gate = &scheduler->gates[unit];
        if (gate->open_at <= now)
            eligible |= gate->ready;
        else
            next = MIN(next, gate->open_at);
    }
    if (eligible)
        issue(sm, scheduler, choose(sm, scheduler, eligible), now);
    else
        scheduler->next = next;
}
