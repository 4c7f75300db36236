/* One SM, cycle by cycle: four schedulers issue the machine instructions of the blocks given to it.
 *
 * The compiler has written into each instruction how long to wait and for which scoreboards, so no
 * register needs tracking. Every unit serves its requests in order, so the cycle at which a result
 * arrives is known when the instruction issues, and idle cycles are skipped. */
#pragma once

#include "engine/report/cycles.h"
#include "engine/sim/model/follow/itinerary.h"
#include "engine/sim/model/sm/costs.h"

/* A cost to leave out, to see what it is worth. */
typedef struct {
    GainKind kind;
    const bool *applies; /* per machine instruction */
} Relief;

/* What an SM can hold. */
typedef struct {
    uint32_t blocks; /* with all their warps */
    uint32_t places; /* for blocks, if some have only a few warps left */
    uint32_t warps;
} Room;

typedef struct {
    const MachineKernel *kernel;
    const Costs *costs;
    const GPtrArray *blocks; /* BlockItinerary, in the order in which they start */
    const GArray *regions;   /* RegionUse */
    Room room;
    uint32_t l1_bytes, stack_bytes;
    double crowd;               /* the GPU's traffic over this SM's */
    double block_interval;      /* cycles from one block's start to the next, at the least */
    uint64_t instruction_limit; /* it stops after so many, or where a warp's record does */
    const Relief *relief;       /* may be NULL */
    GArray *schedule;           /* gets WarpSpans whose `line` is a machine instruction; or NULL */
    GPtrArray *clock_readings;  /* a GArray for each warp of each block gets its cycles; or NULL */
} SmJob;

typedef struct {
    double cycles;
    double last_start; /* of a block */
    uint32_t started_blocks;
    uint32_t resident_blocks; /* that it held at a time, once it was full */
    uint64_t instructions;
    int64_t unplanned; /* of those, how many the itineraries did not foresee */
    bool finished;

    StallMix *stalls; /* per machine instruction, in cycles; STALL_SELECTED counts its runs */
    /* Per machine instruction: what it cost beyond the least that it could, in cycles of the unit
     * that it kept busy or, for a load from beyond L1, of waiting. */
    double *conflicts, *scatter, *latency;
    double *rereading; /* wavefronts of shared loads, and of global loads of what is read often */
    double busy[RESOURCE_COUNT]; /* cycles */
    double l2_cycles;            /* those of RESOURCE_L2 in L2 itself, not on the way there */
    MemoryTraffic traffic;       /* of this SM */
} SmResult;

SmResult sm_run(const SmJob *job);
/* Of whichever resource was busy the most. */
double sm_busiest_cycles(const SmResult *result);
void sm_result_clear(SmResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SmResult, sm_result_clear)
