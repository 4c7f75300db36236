/* A sentry minds one breakpoint or watchpoint while a launch runs. */
#pragma once

#include "engine/debug/stop.h"

typedef struct {
    const Trap *trap;
    const Replay *replay;
    const SourceNames *names;

    /* For each warp of the block met last: lanes for which the condition can never hold. */
    uint32_t block, hopeless[WARP_SIZE];
    GArray *suspects; /* of a watch on memory: what has been accessed since the last visit */
    char *seen;       /* of another watch: its value at the owner's visit `seen_at` */
    uint64_t seen_at;
    int seen_line;
} Sentry;

/* False if the trap has no business in this launch. */
bool sentry_post(Sentry *sentry, const Trap *trap, const Replay *replay, LaunchPlace place,
                 const SourceNames *names);
void sentry_clear(Sentry *sentry);

void sentry_hear_access(Sentry *sentry, const AccessEvent *event);

/* Whether the trap springs for any of `lanes`, of which `favourite` is chosen if it can be. A
 * watchpoint that is met backwards stops before the change, as in gdb. */
typedef struct {
    uint32_t lanes, favourite;
    bool backwards;
} Interest;

bool sentry_hear_visit(Sentry *sentry, const PointVisit *visit, Interest interest, Stop *stop);
