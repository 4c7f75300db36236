/* Jumps to a thread or to a finding. */
#include "engine/base/error.h"
#include "engine/debug/position.h"

/* Leaves the replay anywhere in the launch. */
static bool seek_thread(Debugger *debugger, Goal goal, Stop *stop)
{
    Replay *replay = debugger->replay;
    replay_rewind_to_block(replay, goal.thread.block);
    Search search = position_search(debugger, goal);
    bool found = search_run(&search, stop);
    if (found && stop->reason != STOP_THREAD_ENDED)
        return stop->reason == STOP_ARRIVED;
    *stop = (Stop){.reason = STOP_ARRIVED, .tick = search.first_tick, .thread = goal.thread};
    return search.first_tick > 0;
}

bool debugger_choose_thread(Debugger *debugger, ThreadId id, GError **error)
{
    const Replay *replay = debugger->replay;
    g_assert(id.block < replay->plan.block_count && id.lane < WARP_SIZE &&
             id.warp * WARP_SIZE + id.lane < replay->plan.block_threads);
    Thread thread = thread_find(replay, id);
    LaneState state = thread.warp ? thread_state(thread) : LANE_UNSTARTED;
    if (state != LANE_UNSTARTED && state != LANE_FINISHED) {
        debugger->touched_since *= thread.warp == debugger_thread(debugger).warp;
        debugger->stop.thread = id;
        debugger->frame = 0;
        return true;
    }
    Frame frame = {.file = replay->now.site->file, .line = replay->now.site->line};
    debugger_frame(debugger, &frame, NULL);
    Stop stop;
    if (seek_thread(debugger, (Goal){GOAL_GIVEN_LINE, id, .file = frame.file, .line = frame.line},
                    &stop))
        return position_settle(debugger, debugger->launch, stop, error);
    position_settle(debugger, debugger->launch, debugger->stop, NULL);
    return error_set(error, ERROR_USAGE, "The launch was stopped before that thread began.");
}

bool debugger_go_to_sighting(Debugger *debugger, guint launch, guint index, GError **error)
{
    const PastLaunch *past = history_launch(&debugger->history, launch);
    Sighting sighting = g_array_index(past->survey.sightings, Sighting, index);
    if (!past->image)
        return debugger_go_to_launch(debugger, launch, error);
    return position_settle(
        debugger, launch,
        (Stop){STOP_FINDING, sighting.tick, sighting.thread, .sighting = sighting}, error);
}

static bool matches(const Finding *seen, const Finding *wanted)
{
    if (!wanted)
        return seen->severity == SEVERITY_ERROR;
    return seen->kind == wanted->kind && (seen->line == wanted->line || wanted->line == 0);
}

typedef struct {
    guint launch, index;
} SightingPlace;

/* From `place` on. A launch is surveyed piece by piece, since most findings come early. */
static bool find_sighting(Debugger *debugger, const Finding *wanted, SightingPlace *place,
                          GError **error)
{
    History *history = &debugger->history;
    while (history_reach(history, place->launch, debugger->patience, error)) {
        const Survey *survey = &history_launch(history, place->launch)->survey;
        for (; place->index < survey->sightings->len; place->index++)
            if (matches(g_array_index(survey->sightings, Sighting, place->index).finding, wanted))
                return true;
        if (survey->reached == UINT64_MAX)
            *place = (SightingPlace){place->launch + 1, 0};
        else if (!patience_holds(debugger->patience) ||
                 !history_survey(history, place->launch, 2 * survey->reached + VISITS_PER_QUESTION,
                                 debugger->patience, error))
            return false;
    }
    return false;
}

/* A line may have several sightings, of which one has the very words of the check. */
static void prefer_same_words(Debugger *debugger, const Finding *wanted, SightingPlace *place)
{
    const GArray *sightings = history_launch(&debugger->history, place->launch)->survey.sightings;
    if (g_str_equal(g_array_index(sightings, Sighting, place->index).finding->message,
                    wanted->message))
        return;
    history_survey(&debugger->history, place->launch, UINT64_MAX, debugger->patience, NULL);
    for (guint i = place->index; i < sightings->len; i++)
        if (g_str_has_prefix(wanted->message,
                             g_array_index(sightings, Sighting, i).finding->message))
            place->index = i;
}

/* Gives whether there is one. Otherwise `error` may say what went wrong. */
static bool go_to_match(Debugger *debugger, const Finding *wanted, SightingPlace from,
                        GError **error)
{
    bool found = find_sighting(debugger, wanted, &from, error);
    if (found && wanted)
        prefer_same_words(debugger, wanted, &from);
    if (!found && !*error && !patience_holds(debugger->patience))
        error_set(error, ERROR_UNAVAILABLE, "Interrupted.");
    return found && debugger_go_to_sighting(debugger, from.launch, from.index, error);
}

bool debugger_go_to_next_finding(Debugger *debugger, GError **error)
{
    GError *problem = NULL;
    SightingPlace here = {debugger->launch, debugger->sightings_passed};
    if (go_to_match(debugger, NULL, here, &problem) ||
        (!problem &&
         go_to_match(debugger, NULL, (SightingPlace){debugger->history.first_kept, 0}, &problem)))
        return true;
    if (!problem)
        return error_set(error, ERROR_USAGE, "No kernel has an error finding.");
    g_propagate_error(error, problem);
    return false;
}

static bool go_to_line_of(Debugger *debugger, const Finding *finding, GError **error)
{
    g_autofree char *where = g_strdup_printf("%s:%d", finding->file ?: "", finding->line);
    g_autofree char *condition = NULL;
    if (finding->access_count > 0) {
        Dim3 block = finding->accesses[finding->access_count - 1].block;
        Dim3 thread = finding->accesses[finding->access_count - 1].thread;
        condition = g_strdup_printf("blockIdx.x == %u && blockIdx.y == %u && blockIdx.z == %u && "
                                    "threadIdx.x == %u && threadIdx.y == %u && threadIdx.z == %u",
                                    block.x, block.y, block.z, thread.x, thread.y, thread.z);
    }
    Traps own = debugger->traps;
    debugger->traps = traps_new();
    bool has_moved =
        debugger_break(debugger, where, condition, error) && debugger_run(debugger, error);
    traps_clear(&debugger->traps);
    debugger->traps = own;
    if (debugger->stop.reason == STOP_BREAKPOINT)
        debugger->stop.reason = STOP_ARRIVED;
    return has_moved;
}

bool debugger_go_to_finding(Debugger *debugger, const Finding *finding, GError **error)
{
    GError *problem = NULL;
    if (go_to_match(debugger, finding, (SightingPlace){debugger->history.first_kept, 0}, &problem))
        return true;
    if (!problem)
        return go_to_line_of(debugger, finding, error);
    g_propagate_error(error, problem);
    return false;
}
