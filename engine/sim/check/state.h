/* What the checks keep about a launch, a thread of the simulator, a block and a warp. */
#pragma once

#include "engine/sim/check/shared.h"
#include "engine/sim/machine/access.h"

/* They attach first, so that their notes are quick to reach from any warp. */
enum { CHECKS_SLOT = 0 };

enum { RECENT_ACCESSES = 4 };

typedef struct AsyncMarks AsyncMarks;

typedef struct {
    Knowledge known;
    bool has_polled; /* a flag or a lock, since its last barrier */
    bool has_lane_order;
    Plane lane_order[WARP_SIZE]; /* as `known.warps`, but of each lane about the others */
    uint32_t recent_accesses[RECENT_ACCESSES];
} WarpChecks;

typedef struct {
    WarpChecks *warps;
    SharedShadow shared;
    AsyncMarks *marks; /* NULL until it does something asynchronous */

    uint32_t clock;
    uint32_t barrier_stamp; /* every access stamped below this is ordered before the rest */
    const Instruction *last_barrier; /* that the whole block has passed; may be NULL */
    uint32_t *barrier_passes;        /* for each of the kernel's lines */
    bool has_fenced;
    Knowledge fenced; /* what fences have published within the block */

    uint32_t open_barriers;            /* a mask of those at which some warp has arrived */
    Knowledge released[BARRIER_COUNT]; /* by those warps */
} BlockChecks;

typedef struct {
    DeviceModule *module;
    atomic_bool wants_types; /* see place.c */
    Findings *findings;      /* may be NULL */
    GPtrArray *buffers;      /* TrackedBuffer; guarded by the grid's mutex */
    AccessRecord *accesses;  /* to global memory, by number from 1 */
    _Atomic uint32_t next_access;
    GHashTable *publications; /* block index to a GArray: see order.c */
    uint32_t publication_count;
} LaunchChecks;

typedef struct {
    LaunchChecks *launch;
    GArray *findings;                    /* PlacedFinding */
    GPtrArray *blocks;                   /* BlockChecks */
    uint32_t next_access, accesses_left; /* its share of the launch's */
    AsyncWork started;                   /* last */
    ReadLog reads;
} RunnerChecks;

ALWAYS_INLINE WarpChecks *warp_checks(const Warp *warp)
{
    return warp->notes[CHECKS_SLOT];
}

ALWAYS_INLINE BlockChecks *block_checks(const Block *block)
{
    return block->notes[CHECKS_SLOT];
}

ALWAYS_INLINE RunnerChecks *runner_checks(const Runner *runner)
{
    return runner->notes[CHECKS_SLOT];
}

ALWAYS_INLINE LaunchChecks *launch_checks(const Warp *warp)
{
    return runner_checks(warp->runner)->launch;
}
