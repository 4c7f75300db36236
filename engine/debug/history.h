/* The launches that a lab or a program has made so far, and the replays that can run them. The
 * program goes on to its next launch only when the debugger wants that one. */
#pragma once

#include "engine/debug/replay/scout.h"

typedef struct {
    LaunchImage *image;    /* NULL once it has been forgotten, for lack of room */
    const char *case_name; /* interned; NULL outside a lab */
    guint run;             /* see LaunchPlace */
    Survey survey;
} PastLaunch;

typedef enum { FEED_LAUNCH, FEED_BUSY, FEED_ENDED } FeedState;

/* Where launches come from. */
typedef struct {
    /* Waits a moment at most. Fills all but the survey, and appends to `said` what the program has
     * printed and how its cases went. With FEED_ENDED, an error says why it could not go on. */
    FeedState (*next)(void *context, PastLaunch *launch, GString *said, GError **error);
    void *context;
} Feed;

typedef struct {
    Feed feed;
    bool has_ended;
    GString *said;
    GPtrArray *launches; /* PastLaunch */
    guint first_kept;
    uint64_t kept_bytes;
    GPtrArray *replays; /* Replay: two for each build, of which one is checked */
} History;

History history_new(Feed feed);
void history_clear(History *history);

static inline PastLaunch *history_launch(const History *history, guint index)
{
    return history->launches->pdata[index];
}

/* Lets the program go on until it has made that launch, or has ended, or patience runs out. */
bool history_reach(History *history, guint index, Patience patience, GError **error);

Replay *history_replay(History *history, const ImageBuild *build, bool is_checked, GError **error);

/* Finds that launch's findings up to the visit `tick`. */
bool history_survey(History *history, guint index, uint64_t tick, Patience patience,
                    GError **error);

/* Forgets the oldest launches beyond a limit on memory, but none from `needed` on. */
void history_trim(History *history, guint needed);
