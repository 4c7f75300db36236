#include "engine/debug/replay/scout.h"

#include "engine/sim/check/diagnose.h"

typedef struct {
    Survey *survey;
    const Replay *replay;
    uint64_t until;
    Patience patience;

    GArray *known; /* Finding: the checks' own as last seen, of which only the numbers are valid */
    PointVisit last; /* its warp may have finished, and been reused */
    ThreadId last_thread;
    Sighting hint; /* from a mistake since the last visit; `tick` is 0 if there was none */
    const Site *hinted_site;
} Scouting;

Survey survey_new(void)
{
    return (Survey){g_array_new(FALSE, FALSE, sizeof(Sighting)),
                    g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref), 0};
}

void survey_clear(Survey *survey)
{
    g_array_unref(survey->sightings);
    g_ptr_array_unref(survey->findings);
}

static GArray *placed_findings(const Grid *grid)
{
    return runner_checks(grid->runners->pdata[0])->findings;
}

static void hear_mistake(void *context, const Mistake *mistake)
{
    Scouting *scouting = context;
    Warp *warp = mistake->warp;
    bool is_new = placed_findings(warp->runner->grid)->len > scouting->known->len;
    if (!is_new || scouting->hint.tick || !mistake->lanes)
        return;
    uint32_t lane = request_lane(mistake->request, first_lane(mistake->lanes));
    const Footing *footing = trail_footing(replay_trail(scouting->replay, warp), lane);
    if (!footing)
        return;
    scouting->hint = (Sighting){.thread = thread_id(warp, lane), .tick = footing->tick};
    scouting->hinted_site = footing->site;
}

/* Without a mistake to go by, it is the last visit's doing. */
static Sighting locate(const Scouting *scouting, const Finding *finding, const Site **site)
{
    Sighting sighting = {.thread = scouting->last_thread, .tick = scouting->last.tick};
    *site = scouting->last.site;
    if (scouting->hint.tick) {
        *site = scouting->hinted_site;
        return scouting->hint;
    }
    if (finding->access_count == 0)
        return sighting;
    const FindingAccess *access = &finding->accesses[finding->access_count - 1];
    sighting.thread.warp = (uint32_t)access->warp;
    sighting.thread.lane = (uint32_t)access->lane;
    Thread thread = thread_find(scouting->replay, sighting.thread);
    const Footing *footing =
        thread.warp ? trail_footing(replay_trail(thread.replay, thread.warp), thread.lane) : NULL;
    if (footing && sighting.thread.warp != scouting->last_thread.warp) {
        sighting.tick = footing->tick;
        *site = footing->site;
    }
    return sighting;
}

/* The checks may start a launch again, and then find the same. One warning for a line is enough. */
static bool is_known(const Survey *survey, const Finding *finding)
{
    for (guint i = 0; i < survey->sightings->len; i++) {
        const Finding *other = g_array_index(survey->sightings, Sighting, i).finding;
        bool is_like = finding->severity == SEVERITY_WARNING
                           ? other->kind == finding->kind
                           : g_str_equal(other->message, finding->message);
        if (other->line == finding->line && is_like)
            return true;
    }
    return false;
}

static void add_sighting(const Scouting *scouting, Finding finding)
{
    const Site *site;
    Sighting sighting = locate(scouting, &finding, &site);
    /* Unoptimised, the toolkit's functions have lines of their own. A race is on the line of its
     * read, which may be the earlier access. */
    if (finding.access_count < 2 || !symbols_has_file(scouting->replay->symbols, finding.file)) {
        finding.file = (char *)site->file;
        finding.line = site->line;
    }
    if (!finding.message || is_known(scouting->survey, &finding))
        return;
    Findings *owner = findings_new();
    findings_add(owner, &finding);
    g_ptr_array_add(scouting->survey->findings, owner);
    sighting.finding = owner->pdata[0];
    sighting.noticed = scouting->last.tick;
    g_array_append_val(scouting->survey->sightings, sighting);
}

/* The checks describe a race afresh when they meet a plainer case of it. */
static bool is_unchanged(const Finding *before, const Finding *now)
{
    const FindingAccess *was = &before->accesses[1], *is = &now->accesses[1];
    return before->message == now->message && before->line == now->line && was->warp == is->warp &&
           before->accesses[0].warp == now->accesses[0].warp;
}

static void collect(Scouting *scouting, const Grid *grid)
{
    const GArray *placed = placed_findings(grid);
    if (scouting->known->len != placed->len)
        g_array_set_size(scouting->known, placed->len);
    for (guint i = 0; i < placed->len; i++) {
        const Finding *finding = &g_array_index(placed, PlacedFinding, i).finding;
        Finding *known = &g_array_index(scouting->known, Finding, i);
        if (is_unchanged(known, finding))
            continue;
        *known = *finding;
        if (scouting->last.site)
            add_sighting(scouting, *finding);
    }
    scouting->hint.tick = 0;
}

static void remember(Scouting *scouting, const PointVisit *visit)
{
    scouting->last = *visit;
    scouting->last_thread = thread_id(visit->warp, first_lane(visit->lanes));
}

/* What was foreseen has its moment when its thread first comes to its line. */
static void meet_foreseen(Scouting *scouting, const PointVisit *visit)
{
    const Findings *foreseen = scouting->replay->image->foreseen;
    for (guint i = 0; i < foreseen->len; i++) {
        const Finding *finding = foreseen->pdata[i];
        const FindingAccess *access = finding->accesses;
        if (finding->line != visit->site->line || access->warp != (int)visit->warp->index ||
            !has_lane(visit->lanes, (uint32_t)access->lane) ||
            memcmp(&access->block, &visit->warp->block->position, sizeof(Dim3)) != 0 ||
            !g_str_equal(finding->file, visit->site->file))
            continue;
        add_sighting(scouting, *finding);
    }
}

static bool hear_visit(void *context, const PointVisit *visit)
{
    Scouting *scouting = context;
    if (visit->tick == 1)
        g_array_set_size(scouting->known, 0);
    else
        collect(scouting, visit->warp->runner->grid);
    remember(scouting, visit);
    meet_foreseen(scouting, visit);
    return visit->tick >= scouting->until ||
           (visit->tick % VISITS_PER_QUESTION == 0 && !patience_holds(scouting->patience));
}

static void hear_finish(void *context, const Grid *grid)
{
    Scouting *scouting = context;
    GArray *sightings = scouting->survey->sightings;
    collect(scouting, grid);
    for (guint i = sightings->len; grid->status != DEVICE_OK && i-- > 0;) {
        Sighting *sighting = &g_array_index(sightings, Sighting, i);
        sighting->is_fatal = sighting->finding->severity == SEVERITY_ERROR;
        if (sighting->is_fatal)
            return;
    }
}

bool survey_extend(Survey *survey, Replay *scout, const LaunchImage *image, uint64_t tick,
                   Patience patience, GError **error)
{
    if (survey->reached >= tick)
        return true;
    if (scout->image != image && !replay_load(scout, image, error))
        return false;
    g_autoptr(GArray) known = g_array_new(FALSE, TRUE, sizeof(Finding));
    Scouting scouting = {
        .known = known, .survey = survey, .replay = scout, .until = tick, .patience = patience};
    if (scout->paused) {
        collect(&scouting, scout->plan.attempt);
        remember(&scouting, &scout->now);
    }
    ReplayObserver observer = {
        .visit = hear_visit, .mistake = hear_mistake, .finish = hear_finish, .context = &scouting};
    uint64_t reached = replay_run(scout, &observer) ? scout->now.tick : UINT64_MAX;
    survey->reached = MAX(survey->reached, reached);
    if (reached == UINT64_MAX)
        replay_unload(scout);
    return true;
}
