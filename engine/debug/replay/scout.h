/* Finds the moments of a launch's findings. The checks remember all that a launch has done, so they
 * cannot start from a checkpoint. They run in a second replay, which only ever goes forwards. */
#pragma once

#include "engine/debug/replay/thread.h"

typedef struct {
    Finding *finding; /* the survey's; on a line of the learner's */
    ThreadId thread;
    uint64_t tick;    /* the visit at which that thread was about to make the mistake */
    uint64_t noticed; /* the last visit before the checks knew of it */
    bool is_fatal;    /* the launch ends with it */
} Sighting;

/* What is known of one launch. */
typedef struct {
    GArray *sightings;   /* Sighting, in the order noticed */
    GPtrArray *findings; /* owns theirs */
    uint64_t reached;    /* a tick, or UINT64_MAX once it is complete */
} Survey;

Survey survey_new(void);
void survey_clear(Survey *survey);

typedef struct {
    bool (*holds)(void *context); /* asked often; false gives up. May be NULL */
    void *context;
} Patience;

static inline bool patience_holds(Patience patience)
{
    return !patience.holds || patience.holds(patience.context);
}

/* Patience is asked at one visit in this many. */
enum { VISITS_PER_QUESTION = 4096 };

/* Takes the survey up to the visit `tick`, unless patience runs out. `scout` is a checked replay of
 * the image's build. */
bool survey_extend(Survey *survey, Replay *scout, const LaunchImage *image, uint64_t tick,
                   Patience patience, GError **error);
