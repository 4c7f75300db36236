/* One thread of a paused replay: where it stands, what it waits for, and its calls. */
#pragma once

#include "engine/debug/replay/replay.h"

/* Valid until the replay moves. */
typedef struct {
    const Replay *replay;
    Warp *warp;
    uint32_t lane;
} Thread;

static inline ThreadId thread_id(const Warp *warp, uint32_t lane)
{
    return (ThreadId){warp->block->index, warp->index, lane};
}

static inline Thread thread_in_lane(Thread thread, uint32_t lane)
{
    return (Thread){thread.replay, thread.warp, lane};
}

static inline Dim3 thread_index(Thread thread)
{
    return dim3_position(thread.replay->launch.block, thread.warp->index * WARP_SIZE + thread.lane);
}

/* Its `warp` is NULL unless the block is under way. */
Thread thread_find(const Replay *replay, ThreadId id);

typedef enum {
    LANE_ABSENT, /* the block has too few threads to fill the warp */
    LANE_UNSTARTED,
    LANE_ACTIVE,
    LANE_READY, /* it could run, but it is another's turn */
    LANE_AT_BARRIER,
    LANE_AWAITS_LANES,
    LANE_POLLS,
    LANE_FINISHED,
} LaneState;

LaneState thread_state(Thread thread);
/* What it does, to follow its name: "waits at the barrier on line 12". */
char *thread_describe_state(Thread thread);
/* "thread (3, 1) of block 2", as findings spell it. */
char *thread_name(const Launch *launch, ThreadId id);
/* "3" or "(3, 1)". */
char *position_text(Dim3 shape, uint64_t index);

/* A call of one of the learner's functions, inlined or not. */
typedef struct {
    Thread thread;
    const char *file;
    int line;
    const DwarfScope *scope, *function;
    uint32_t depth;        /* of calls that are not inlined */
    const Function *code;  /* that holds it */
    const uint32_t *saved; /* its registers, if a recursive call has put them aside */
} Frame;

/* Frame, the innermost first. Empty for a thread that is absent or finished. */
GArray *thread_frames(Thread thread);
Frame frame_of_visit(const Replay *replay, const PointVisit *visit, uint32_t lane);
/* The same call in another lane of the warp. False if that lane is not in it. */
bool frame_in_lane(const Frame *frame, uint32_t lane, Frame *found);

/* The contents of one of the function's kept registers. */
uint64_t frame_register(const Frame *frame, uint32_t kept);
