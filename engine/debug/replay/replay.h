/* Runs a launch's image on a simulator of its own, on one thread, and pauses at any visit.
 *
 * Going back is running again. It keeps checkpoints as it goes, so a step back repeats only a few
 * milliseconds. */
#pragma once

#include "engine/debug/replay/checkpoint.h"
#include "engine/debug/replay/image.h"

typedef struct {
    uint32_t block, warp, lane;
} ThreadId;

/* Any function but `visit` may be NULL. */
typedef struct {
    bool (*visit)(void *context, const PointVisit *visit); /* true pauses there */
    void (*access)(void *context, const AccessEvent *event);
    void (*mistake)(void *context, const Mistake *mistake);
    void (*finish)(void *context, const Grid *grid); /* the launch has ended */
    void *context;
} ReplayObserver;

/* One step of the decoded kernel. */
typedef struct {
    const Site *site; /* of the step before, for one that the simulator added */
    const Function *function;
    bool is_point, is_product;
} Step;

typedef struct {
    const ImageBuild *build;
    Device *device;
    Symbols *symbols;
    bool is_checked; /* the simulator's checks listen. It then goes back only to the start */

    const LaunchImage *image; /* may be NULL */
    Restored restored;
    Launch launch;
    Step *steps;
    GridPlan plan;
    bool is_planned, uses_heap;
    Warp *paused;
    PointVisit now;       /* the latest; its warp is valid only while `paused` */
    ThreadId last_thread; /* one of those that made it */
    DeviceStatus status;  /* once the launch has ended */

    GPtrArray *resident; /* Block */
    GPtrArray *trails;   /* Trail */
    uint32_t slot;
    Checkpoints checkpoints;
    uint64_t flops;  /* on Tensor Cores since the last, which take long to run again */
    GString *output; /* of the blocks that have finished */
    const ReplayObserver *observer;
} Replay;

Replay *replay_new(const ImageBuild *build, bool is_checked, GError **error);
void replay_free(Replay *replay);

/* Leaves it before the first visit. The image must be of its build, and last until it is unloaded.
 */
bool replay_load(Replay *replay, const LaunchImage *image, GError **error);
void replay_unload(Replay *replay);

/* Goes on until the observer pauses it. False at the launch's end. */
bool replay_run(Replay *replay, const ReplayObserver *observer);
typedef enum { TO_ANY_CHECKPOINT, TO_BLOCK_START } Rewinding;

/* Goes back to the last checkpoint before the visit `tick`. `now.tick` says where that is. */
void replay_rewind(Replay *replay, uint64_t tick, Rewinding how);
/* Just after that: whether the checkpoint is in the middle of a block. */
bool replay_resumes_block(const Replay *replay);
/* Goes back, if need be, to before that block starts. */
void replay_rewind_to_block(Replay *replay, uint32_t index);

/* What the launch has printed so far, block by block. */
char *replay_output(const Replay *replay);

/* NULL unless it has started and not finished. */
Block *replay_block(const Replay *replay, uint32_t index);

static inline Trail *replay_trail(const Replay *replay, const Warp *warp)
{
    return warp->notes[replay->slot];
}
