#include "engine/debug/search.h"

#include "engine/debug/sentry.h"

typedef struct {
    Search *search;
    GArray *sentries; /* Sentry */
    bool has_met_thread;
    bool found;
    Stop *stop;
} Searching;

static bool is_for_one_thread(const Goal *goal)
{
    return goal->kind >= GOAL_ANY_LINE;
}

static bool is_goals_warp(const Goal *goal, const Warp *warp)
{
    return warp->index == goal->thread.warp && warp->block->index == goal->thread.block;
}

/* Whether the visit is in a caller of the goal's call or, unless `strictly`, in that itself. */
static bool is_outside(const Goal *goal, const PointVisit *visit, bool strictly)
{
    if (visit->warp->depth != goal->depth)
        return visit->warp->depth < goal->depth;
    const DwarfScope *function = strictly ? scope_inlined_into(goal->function) : goal->function;
    while (function && function != visit->site->function)
        function = scope_inlined_into(function);
    return function != NULL;
}

static bool meets_goal(const Goal *goal, const PointVisit *visit)
{
    bool arrives = has_lane(visit->arriving, goal->thread.lane);
    switch (goal->kind) {
    case GOAL_ANY_LINE: return arrives;
    case GOAL_LINE_OUTSIDE_CALLS: return arrives && is_outside(goal, visit, false);
    case GOAL_CALLER: return is_outside(goal, visit, true);
    default:
        return arrives && visit->site->line == goal->line &&
               g_strcmp0(visit->site->file, goal->file) == 0;
    }
}

static bool has_thread_ended(const Searching *searching)
{
    const Search *search = searching->search;
    Thread thread = thread_find(search->replay, search->goal.thread);
    return searching->has_met_thread &&
           (!thread.warp || !has_lane(thread.warp->alive, thread.lane));
}

static Stop stop_at(StopReason reason, const PointVisit *visit, uint32_t favourite)
{
    uint32_t lanes = visit->arriving ?: visit->lanes;
    uint32_t lane = has_lane(lanes, favourite) ? favourite : first_lane(lanes);
    return (Stop){.reason = reason, .tick = visit->tick, .thread = thread_id(visit->warp, lane)};
}

static bool reaches_goal(Searching *searching, const PointVisit *visit, Stop *stop)
{
    Search *search = searching->search;
    const Goal *goal = &search->goal;
    StopReason reason = STOP_ARRIVED;
    if (!is_for_one_thread(goal)) {
        if (goal->kind == GOAL_NONE || !visit->arriving)
            return false;
    } else if (is_goals_warp(goal, visit->warp) && has_lane(visit->lanes, goal->thread.lane)) {
        searching->has_met_thread = true;
        search->first_tick = search->first_tick ?: visit->tick;
        if (!meets_goal(goal, visit))
            return false;
        *stop = (Stop){.reason = STOP_ARRIVED, .tick = visit->tick, .thread = goal->thread};
        return true;
    } else if (search->backwards || !visit->arriving || !has_thread_ended(searching)) {
        return false;
    } else {
        reason = STOP_THREAD_ENDED;
    }
    *stop = stop_at(reason, visit, goal->thread.lane);
    return true;
}

/* Only what is earlier than `end` counts backwards, though a change is noticed at `end` itself. */
static void offer(Searching *searching, const Stop *stop, bool *has_one_here)
{
    const Search *search = searching->search;
    bool is_too_late = search->backwards && search->end && stop->tick >= search->end;
    bool is_worse = *has_one_here || (searching->found && stop->tick < searching->stop->tick);
    if (is_too_late || is_worse)
        return;
    *searching->stop = *stop;
    searching->found = *has_one_here = true;
}

static bool hear_visit(void *context, const PointVisit *visit)
{
    Searching *searching = context;
    const Search *search = searching->search;
    const Goal *goal = &search->goal;
    bool is_own = is_goals_warp(goal, visit->warp), has_one_here = false;
    Interest interest = {ALL_LANES, is_own ? goal->thread.lane : 0, search->backwards};
    if (is_for_one_thread(goal))
        interest.lanes = is_own ? 1U << goal->thread.lane : 0;
    Stop stop;
    for (guint i = 0; i < searching->sentries->len; i++)
        if (sentry_hear_visit(&g_array_index(searching->sentries, Sentry, i), visit, interest,
                              &stop))
            offer(searching, &stop, &has_one_here);
    if (reaches_goal(searching, visit, &stop))
        offer(searching, &stop, &has_one_here);
    if (!(searching->found && !search->backwards) && visit->tick % VISITS_PER_QUESTION == 0 &&
        !patience_holds(search->patience)) {
        *searching->stop = stop_at(STOP_INTERRUPTED, visit, 0);
        return searching->found = true;
    }
    return visit->tick == search->end || (searching->found && !search->backwards);
}

static void hear_access(void *context, const AccessEvent *event)
{
    const Searching *searching = context;
    const Goal *goal = &searching->search->goal;
    if (is_for_one_thread(goal) && !is_goals_warp(goal, event->warp))
        return;
    for (guint i = 0; i < searching->sentries->len; i++)
        sentry_hear_access(&g_array_index(searching->sentries, Sentry, i), event);
}

bool search_run(Search *search, Stop *stop)
{
    Replay *replay = search->replay;
    g_autoptr(GArray) sentries = g_array_new(FALSE, FALSE, sizeof(Sentry));
    g_array_set_clear_func(sentries, (GDestroyNotify)sentry_clear);
    for (guint i = 0; search->traps && i < search->traps->list->len; i++) {
        Sentry sentry;
        if (sentry_post(&sentry, search->traps->list->pdata[i], replay, search->place,
                        search->names))
            g_array_append_val(sentries, sentry);
    }
    Searching searching = {.search = search,
                           .sentries = sentries,
                           .has_met_thread = replay_block(replay, search->goal.thread.block),
                           .stop = stop};
    replay_run(replay, &(ReplayObserver){
                           .visit = hear_visit, .access = hear_access, .context = &searching});
    return searching.found;
}

typedef struct {
    uint64_t tick;
    Patience patience;
} Seeking;

static bool is_sought(void *context, const PointVisit *visit)
{
    const Seeking *seeking = context;
    return visit->tick == seeking->tick ||
           (visit->tick % VISITS_PER_QUESTION == 0 && !patience_holds(seeking->patience));
}

bool search_seek(Replay *replay, uint64_t tick, Patience patience)
{
    if (replay->paused && replay->now.tick == tick)
        return true;
    if (replay->now.tick >= tick)
        replay_rewind(replay, tick, TO_ANY_CHECKPOINT);
    bool is_paused = replay_run(
        replay, &(ReplayObserver){.visit = is_sought, .context = &(Seeking){tick, patience}});
    g_assert(is_paused); /* a launch is the same each time */
    return replay->now.tick == tick;
}
