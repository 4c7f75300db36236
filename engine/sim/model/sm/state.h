/* The state of the SM that is being timed. */
#pragma once

#include "engine/sim/model/sm/fetch.h"
#include "engine/sim/model/sm/l1.h"
#include "engine/sim/model/sm/outer.h"
#include "engine/sim/model/sm/sm.h"

typedef uint64_t Cycle;
#define NEVER UINT64_MAX

enum { MAX_SM_WARPS = 64, SCHEDULER_WARPS = MAX_SM_WARPS / SCHEDULERS_PER_SM };
enum { MAX_QUEUE_DEPTH = 32, TRACKED_GROUPS = 16, BLOCK_BARRIERS = 16 };

/* When each of the latest groups of asynchronous work ends, for a wait that leaves some running. */
typedef struct {
    Cycle ends[TRACKED_GROUPS];
    uint32_t count;
} Groups;

typedef struct ResidentBlock ResidentBlock;

/* A warp in the loop around a compare-and-swap of shared memory. */
typedef struct {
    uint32_t lanes;     /* that have yet to succeed */
    uint32_t planned;   /* tries that the itinerary has counted, and that are still to come */
    uint32_t visit_end; /* while it is bound for another try; else 0 */
    double loaded_at;
} Retry;

enum { SWAPPED_WORDS = 1024 };

typedef struct {
    uint64_t key; /* the block and the word */
    double at;
} SwappedWord;

typedef struct {
    uint32_t pc, end; /* the next instruction, and the end of its visit */
    const Visit *next_visit, *last_visit;
    Operation *const *operations;

    Cycle since; /* up to which its cycles are accounted for */
    /* The scheduler's counts when it became ready, to tell later why it was not chosen. */
    Cycle closed_before, dispatch_before;
    Cycle boards[SCOREBOARDS];
    uint8_t board_stalls[SCOREBOARDS]; /* Stall */
    uint8_t unit;                      /* of the next instruction */
    uint8_t slot, index;               /* on the SM, and in its block */
    bool cut_short;
    uint64_t rank; /* see rank_of */
    ResidentBlock *block;

    bool is_held;          /* at a barrier or an mbarrier */
    uint8_t held_stall;    /* Stall */
    Cycle held_until;      /* once it is known */
    uint32_t spared_loads; /* see GAIN_REUSE */
    uint32_t issued;       /* the instruction that it issued last */

    Cycle shared_done, copies_done, stores_done, products_done;
    Retry retry;
    Groups board_groups[SCOREBOARDS], product_groups;
} TimedWarp;

typedef struct {
    uint32_t arrived, expected;
    uint64_t waiting; /* a mask of slots */
    Cycle latest;
} TimedBarrier;

typedef struct {
    uint32_t missing; /* contributions */
    uint64_t waiting;
    Cycle latest;
} TimedPhase;

struct ResidentBlock {
    const BlockItinerary *itinerary; /* NULL while the place is free */
    uint32_t number;                 /* in the order of starting, from 1 */
    uint32_t live_warps;
    Cycle free_at;
    TimedBarrier barriers[BLOCK_BARRIERS];
    TimedPhase *phases;
};

/* The way into a unit: closed while its pipe is busy or its queue is full. */
typedef struct {
    Cycle open_at;
    Cycle closed_total; /* up to `open_at` */
    uint32_t ready;     /* a mask of the scheduler's warps that wait for nothing else */
    Server pipe;
    Cycle starts[MAX_QUEUE_DEPTH]; /* of the latest instructions in its queue, as a ring */
    uint32_t queued;
} Gate;

typedef struct {
    Cycle next;            /* at which it may have something to do */
    Cycle next_wake;       /* the earliest `since` among the pending */
    uint32_t pending;      /* a mask of its warps that become ready at their `since` */
    uint32_t wanted_units; /* those with ready warps */
    int favourite;         /* the warp that issued last */
    bool favourite_yields;
    Gate dispatch; /* closed while an instruction reads its registers */
    Cycle banks_free[REGISTER_BANKS];
    Cycle light_half_free; /* of the FMA pipe */
    Gate gates[UNIT_COUNT];
} Scheduler;

/* Loads that can wait for lines that others have asked for ("24 loads, pending true"). */
enum { PARKED_HITS = 384 };
/* As many lines as can merge ("store4 rate": stride 32 does, and stride 128 does not). */
enum { WAITING_STORES = 28 };

typedef struct {
    uint64_t line;
    double leaves_at;
    uint8_t sectors;
} WaitingStore;

typedef struct {
    const SmJob *job;
    const Costs *costs;
    const SassInstruction *code;
    const Provenance *provenance;
    SmResult result;

    Scheduler schedulers[SCHEDULERS_PER_SM];
    TimedWarp warps[MAX_SM_WARPS];
    ResidentBlock *blocks;
    uint64_t held, free_slots; /* masks of slots */
    Cycle slot_free_at[MAX_SM_WARPS];
    uint32_t dealt_warps;
    double company; /* the blocks present at each start, in a weighted sum */
    Cycle next_start, last_end;
    bool stopped;
    CodeCache code_cache;
    ConstantCache constant_cache;

    Server indexed;     /* see UNIT_INDEXED */
    Server data;        /* the banks that shared memory and L1 have in common */
    Server tags;        /* L1's, through which global and local accesses go in order */
    Server bulk_engine; /* the TMA */
    double shared_wavefronts, l1_read_sectors, l1_hit_sectors, l1_written_sectors;
    double stores_done;
    WaitingStore waiting_stores[WAITING_STORES]; /* a ring */
    uint64_t stores;
    double
        parked[PARKED_HITS]; /* when each of the latest hits on a line still coming ends; a ring */
    uint64_t parkings;
    double awaited_hit; /* the latest arrival among the lines that the current load has hit */
    SwappedWord swapped[SWAPPED_WORDS]; /* the latest, by hash */
    L1 l1;
    Outer outer;
} Sm;

/* What issuing an instruction sets going. */
typedef struct {
    double start;  /* it leaves its unit's queue */
    double result; /* its scoreboard is released */
    Stall stall;   /* of a warp that waits for that */
} Issue;

static inline Scheduler *scheduler_of(Sm *sm, const TimedWarp *warp)
{
    return &sm->schedulers[warp->slot % SCHEDULERS_PER_SM];
}

/* The lower, the sooner a scheduler chooses the warp. */
static inline uint64_t rank_of(uint32_t block_number, Cycle last_issue)
{
    return (uint64_t)block_number << 44 | last_issue;
}

static inline bool is_relieved(const Sm *sm, uint32_t pc, GainKind kind)
{
    const Relief *relief = sm->job->relief;
    return relief && relief->kind == kind && relief->applies[pc];
}

/* ---- account.c ---- */

void schedule_note(Sm *sm, const TimedWarp *warp, uint32_t pc, Stall stall, Cycle until);

/* Puts the warp's cycles up to `until` down to one instruction and one reason. */
static inline void account(Sm *sm, TimedWarp *warp, uint32_t pc, Stall stall, Cycle until)
{
    if (until <= warp->since)
        return;
    if (sm->job->schedule)
        schedule_note(sm, warp, pc, stall, until);
    sm->result.stalls[pc].of[stall] += (double)(int64_t)(until - warp->since);
    warp->since = until;
}

void account_totals(Sm *sm);

/* ---- scheduler.c ---- */

/* Issues at most one instruction, at the scheduler's `next` cycle. */
void scheduler_step(Sm *sm, Scheduler *scheduler);
/* Works out when a warp's next instruction could issue, and queues the warp for then. */
void warp_prepare(Sm *sm, TimedWarp *warp, bool has_jumped);
/* Lets the held warps in a mask of slots go on. */
void warps_release(Sm *sm, uint64_t slots, Cycle at);

/* ---- residence.c ---- */

void residence_init(Sm *sm);
void block_start_next(Sm *sm, Cycle now);
void warp_retire(Sm *sm, TimedWarp *warp);

/* ---- retry.c ---- */

/* `now` is the compare-and-swap's turn at the banks. If lanes are left, the warp's visit is made to
 * end with the loop. */
void retry_try(Sm *sm, TimedWarp *warp, const Operation *operation, double now);
/* The visit that takes the warp round the loop again. */
Visit retry_again(const Sm *sm, TimedWarp *warp);

/* ---- units.c ---- */

/* For any instruction but plain arithmetic. */
Issue unit_issue(Sm *sm, TimedWarp *warp, Cycle cycle);
void groups_add(Groups *groups, Cycle end);

/* ---- access.c ---- */

/* `operation` is NULL if the instruction has no partner or did nothing. */
Issue access_issue(Sm *sm, TimedWarp *warp, const Operation *operation, double now);
/* Gives the cycle at which the copy is through. */
double bulk_copy_issue(Sm *sm, const Operation *operation, const Operation *end, double now);

/* ---- meeting.c ---- */

void barrier_count_arrival(Sm *sm, TimedWarp *warp, const Operation *operation, Cycle at);
/* A warp that exits no longer counts towards a barrier. */
void barriers_recount(Sm *sm, ResidentBlock *block);
void phase_contribute(Sm *sm, ResidentBlock *block, uint32_t number, Cycle at);
void phase_await(Sm *sm, TimedWarp *warp, uint32_t number);
void warp_hold(Sm *sm, TimedWarp *warp, Stall stall, Cycle until);
