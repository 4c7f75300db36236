#include "engine/debug/position.h"

bool position_enter(Debugger *debugger, guint launch, GError **error)
{
    const LaunchImage *image = history_launch(&debugger->history, launch)->image;
    Replay *replay = history_replay(&debugger->history, image->build, false, error);
    if (!replay || !replay_load(replay, image, error))
        return false;
    debugger->replay = replay;
    debugger->launch = launch;
    debugger->sightings_passed = 0;
    return true;
}

bool position_settle(Debugger *debugger, guint launch, Stop stop, GError **error)
{
    bool is_loaded = launch == debugger->launch && debugger->replay->image;
    if (!is_loaded && !position_enter(debugger, launch, error))
        return false;
    search_seek(debugger->replay, stop.tick, (Patience){0});
    debugger->stop = stop;
    debugger->frame = 0;
    debugger->touched_since = 0;
    history_trim(&debugger->history, launch);
    if (!history_survey(&debugger->history, launch, stop.tick, debugger->patience, error))
        return false;
    const GArray *sightings = debugger_launch(debugger)->survey.sightings;
    guint passed = 0;
    for (; passed < sightings->len; passed++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, passed);
        if (sighting->finding == stop.sighting.finding) {
            passed++;
            break;
        }
        if (sighting->noticed >= stop.tick && stop.reason != STOP_FINDING &&
            stop.reason != STOP_END)
            break;
    }
    debugger->sightings_passed = passed;
    return true;
}

Search position_search(const Debugger *debugger, Goal goal)
{
    return (Search){.replay = debugger->replay,
                    .place = {debugger->launch, debugger_launch(debugger)->run},
                    .names = &debugger->names,
                    .patience = debugger->patience,
                    .goal = goal};
}
