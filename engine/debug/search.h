/* Runs a launch on from where its replay stands, and looks for a place to stop. Forwards it takes
 * the first, and stays there. Backwards it runs up to `end`, and takes the last before that. */
#pragma once

#include "engine/debug/stop.h"

typedef enum {
    GOAL_NONE,
    GOAL_ANY_THREAD, /* some thread's arrival at a line */
    /* The rest are for one thread, whose traps alone then count. */
    GOAL_ANY_LINE,
    GOAL_LINE_OUTSIDE_CALLS, /* in the call given by `depth` and `function`, or a caller */
    GOAL_CALLER,             /* anywhere in a caller of that */
    GOAL_GIVEN_LINE,
} GoalKind;

typedef struct {
    GoalKind kind;
    ThreadId thread;
    uint32_t depth;
    const DwarfScope *function;
    const char *file;
    int line;
} Goal;

typedef struct {
    Replay *replay;
    LaunchPlace place;
    const Traps *traps; /* may be NULL */
    const SourceNames *names;
    Patience patience;
    Goal goal;
    bool backwards;
    uint64_t end; /* the last visit to look at; 0 for the launch's */

    uint64_t first_tick; /* gets the goal's thread's first visit, or 0 */
} Search;

/* False if it has found nothing. */
bool search_run(Search *search, Stop *stop);

/* Pauses the replay at that visit, which must exist. False if patience ran out before it. */
bool search_seek(Replay *replay, uint64_t tick, Patience patience);
