/* Moves forwards and backwards, through as many launches as it takes. */
#include "engine/base/error.h"
#include "engine/debug/position.h"

/* Where a move would end if it found nothing more. */
typedef struct {
    guint launch;
    Stop stop;
} Landing;

static bool land(Debugger *debugger, Landing landing, GError **error)
{
    bool is_on_trap =
        landing.stop.reason == STOP_BREAKPOINT || landing.stop.reason == STOP_WATCHPOINT;
    Trap *trap = is_on_trap ? traps_find(&debugger->traps, landing.stop.trap) : NULL;
    if (trap)
        trap->hits++;
    if (trap && trap->is_temporary)
        g_ptr_array_remove(debugger->traps.list, trap);
    return position_settle(debugger, landing.launch, landing.stop, error);
}

/* Takes `problem`, which may be NULL. Even after one, the debugger must stand somewhere. */
static bool land_despite(Debugger *debugger, Landing landing, GError *problem, GError **error)
{
    bool has_landed = land(debugger, landing, problem ? NULL : error);
    if (problem)
        g_propagate_error(error, problem);
    return has_landed && !problem;
}

/* Goes through the findings up to the visit `tick`, and stops at one if it should. */
static bool meet_findings(Debugger *debugger, uint64_t tick, bool stops_at_errors, Stop *stop,
                          GError **error)
{
    if (!history_survey(&debugger->history, debugger->launch, tick, debugger->patience, error))
        return false;
    const GArray *sightings = debugger_launch(debugger)->survey.sightings;
    while (debugger->sightings_passed < sightings->len) {
        Sighting sighting = g_array_index(sightings, Sighting, debugger->sightings_passed);
        if (sighting.noticed >= tick)
            break;
        debugger->sightings_passed++;
        if (sighting.is_fatal ||
            (stops_at_errors && sighting.finding->severity == SEVERITY_ERROR)) {
            *stop = (Stop){STOP_FINDING, sighting.tick, sighting.thread, .sighting = sighting};
            return true;
        }
        g_array_append_val(debugger->news, sighting);
    }
    return false;
}

static bool go_forwards(Debugger *debugger, Goal goal, bool heeds_traps, GError **error)
{
    bool stops_at_errors = goal.kind == GOAL_NONE && !traps_any_enabled(&debugger->traps);
    bool has_thread_ended = false;
    Landing landing = {debugger->launch, debugger->stop};
    GError *problem = NULL;
    for (;;) {
        Search search = position_search(debugger, goal);
        search.traps = heeds_traps ? &debugger->traps : NULL;
        Stop stop;
        bool found = search_run(&search, &stop);
        if (found && has_thread_ended && stop.reason == STOP_ARRIVED)
            stop.reason = STOP_THREAD_ENDED;
        found |= meet_findings(debugger, found ? stop.tick : UINT64_MAX, stops_at_errors, &stop,
                               &problem);
        if (found)
            return land_despite(debugger, (Landing){debugger->launch, stop}, problem, error);
        const Replay *replay = debugger->replay;
        if (replay->now.tick > 0)
            landing = (Landing){
                debugger->launch,
                {.reason = STOP_END, .tick = replay->now.tick, .thread = replay->last_thread}};
        history_trim(&debugger->history, landing.launch);
        guint next = debugger->launch + 1;
        if (problem || !history_reach(&debugger->history, next, debugger->patience, &problem) ||
            !position_enter(debugger, next, &problem))
            break;
        has_thread_ended |= goal.kind >= GOAL_ANY_LINE;
        goal.kind = MIN(goal.kind, GOAL_ANY_THREAD);
    }
    landing.stop.reason = debugger->history.has_ended ? STOP_END : STOP_INTERRUPTED;
    if (landing.stop.tick > 0)
        return land_despite(debugger, landing, problem, error);
    if (problem)
        g_propagate_error(error, problem);
    else if (debugger->history.has_ended)
        error_set(error, ERROR_USAGE,
                  "No kernel of yours was launched, so there is nothing to debug.");
    else
        error_set(error, ERROR_UNAVAILABLE, "Interrupted.");
    return false;
}

/* Looks through the present launch from the visit `end` back, a checkpoint at a time. */
static bool search_back(Debugger *debugger, Goal goal, uint64_t end, Stop *stop)
{
    Search search = position_search(debugger, goal);
    search.traps = &debugger->traps;
    search.backwards = true;
    Rewinding how = traps_watch_a_thread(&debugger->traps) ? TO_BLOCK_START : TO_ANY_CHECKPOINT;
    for (uint64_t last = end ?: 1; last > 0;) {
        replay_rewind(debugger->replay, last, how);
        bool is_mid_block = replay_resumes_block(debugger->replay);
        last = debugger->replay->now.tick;
        search.end = end;
        if (search_run(&search, stop))
            return true;
        if (goal.kind >= GOAL_ANY_LINE && !is_mid_block)
            return false;
        end = last + 1;
    }
    return false;
}

static bool go_backwards(Debugger *debugger, Goal goal, GError **error)
{
    Landing origin = {debugger->launch, debugger->stop};
    Stop stop;
    uint64_t end = origin.stop.reason == STOP_END ? origin.stop.tick + 1 : origin.stop.tick;
    bool is_ended = origin.stop.reason == STOP_END;
    /* At the end the last visit is behind us, though we stand at it. */
    if (is_ended && goal.kind != GOAL_NONE)
        return land(
            debugger,
            (Landing){origin.launch,
                      {.reason = STOP_ARRIVED, .tick = end - 1, .thread = origin.stop.thread}},
            error);
    bool found = search_back(debugger, goal, end, &stop);
    bool has_thread_begun = !found && goal.kind >= GOAL_ANY_LINE;
    if (has_thread_begun) {
        goal.kind = GOAL_ANY_THREAD;
        found = search_back(debugger, goal, end, &stop);
    }
    GError *problem = NULL;
    while (!found && debugger->launch > debugger->history.first_kept &&
           position_enter(debugger, debugger->launch - 1, &problem))
        found = search_back(debugger, goal, 0, &stop);
    if (problem || (found && stop.reason == STOP_INTERRUPTED)) {
        origin.stop.reason = STOP_INTERRUPTED;
        return land_despite(debugger, origin, problem, error);
    }
    if (!found) {
        bool has_landed = debugger_go_to_launch(debugger, debugger->history.first_kept, error);
        debugger->stop.reason = STOP_START;
        return has_landed;
    }
    if (has_thread_begun && stop.reason == STOP_ARRIVED)
        stop.reason = STOP_THREAD_BEGAN;
    return land(debugger, (Landing){debugger->launch, stop}, error);
}

static bool goal_of(const Debugger *debugger, Move move, Goal *goal, GError **error)
{
    *goal = (Goal){.kind = move == MOVE_CONTINUE ? GOAL_NONE : GOAL_ANY_LINE,
                   .thread = debugger->stop.thread};
    g_autoptr(GArray) frames = thread_frames(debugger_thread(debugger));
    if (move == MOVE_FINISH && debugger->frame + 1 >= frames->len)
        return error_set(error, ERROR_USAGE,
                         "This is the kernel itself, so there is no call to finish.");
    if (move < MOVE_NEXT || debugger->frame >= frames->len)
        return true;
    const Frame *frame = &g_array_index(frames, Frame, debugger->frame);
    goal->kind = move == MOVE_NEXT ? GOAL_LINE_OUTSIDE_CALLS : GOAL_CALLER;
    goal->depth = frame->depth;
    goal->function = frame->function;
    return true;
}

static bool step_forwards(Debugger *debugger, Goal goal, GError **error)
{
    guint launch = debugger->launch;
    uint64_t origin = debugger->stop.tick;
    if (!go_forwards(debugger, goal, true, error))
        return false;
    if (goal.kind != GOAL_NONE && launch == debugger->launch &&
        debugger->stop.reason == STOP_ARRIVED)
        debugger->touched_since = origin;
    return true;
}

bool debugger_move(Debugger *debugger, Move move, Direction direction, GError **error)
{
    Goal goal;
    return goal_of(debugger, move, &goal, error) &&
           (direction == FORWARDS ? step_forwards : go_backwards)(debugger, goal, error);
}

bool debugger_advance(Debugger *debugger, const char *where, GError **error)
{
    Goal goal = {.kind = GOAL_GIVEN_LINE, .thread = debugger->stop.thread};
    return traps_locate(debugger->replay->symbols, where, &goal.file, &goal.line, error) &&
           step_forwards(debugger, goal, error);
}

bool debugger_run(Debugger *debugger, GError **error)
{
    return position_enter(debugger, debugger->history.first_kept, error) &&
           go_forwards(debugger, (Goal){.kind = GOAL_NONE}, true, error);
}

bool debugger_go_to_launch(Debugger *debugger, guint index, GError **error)
{
    History *history = &debugger->history;
    g_autoptr(GError) problem = NULL;
    if (index < history->first_kept)
        return error_set(error, ERROR_USAGE,
                         "Launch %u has been forgotten, for lack of room. The earliest is %u.",
                         index + 1, history->first_kept + 1);
    if (history_reach(history, index, debugger->patience, &problem))
        return position_enter(debugger, index, error) &&
               go_forwards(debugger, (Goal){.kind = GOAL_ANY_THREAD}, false, error);
    if (problem)
        g_propagate_error(error, g_steal_pointer(&problem));
    else if (!history->has_ended)
        error_set(error, ERROR_UNAVAILABLE, "Interrupted.");
    else if (history->launches->len == 0)
        error_set(error, ERROR_USAGE,
                  "No kernel of yours was launched, so there is nothing to debug.");
    else
        error_set(error, ERROR_USAGE, "The last launch is number %u.", history->launches->len);
    return false;
}
