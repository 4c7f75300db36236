#include "engine/sim/model/follow/legs.h"

/* A count of a loop's remaining rounds gives up after this many steps. */
enum { LOOKAHEAD_STEPS = 4096 };

enum { NO_LEG = -1 };

typedef struct {
    const MachineKernel *kernel;
    const Step *steps;
    uint32_t step_count;
    GArray *legs;
    GArray *credits; /* uint32_t, for each sighting of each leg */
    bool
        *passed_early; /* per basic block: its landmark has been passed, and it has not run since */
    uint32_t lanes;    /* on the latest leg */

    /* The leg that each lane is on. Those in `together` are on `common_leg` instead. */
    int lane_legs[WARP_SIZE];
    uint32_t together;
    int common_leg;
} Walker;

static const Leg *leg_at(const Walker *walker, int index)
{
    return &g_array_index(walker->legs, Leg, index);
}

static uint32_t end_of(const Walker *walker, int leg)
{
    if (leg == NO_LEG)
        return BEFORE_ENTRY;
    const GArray *stretches = leg_at(walker, leg)->route->stretches;
    return g_array_index(stretches, uint32_t, stretches->len - 1);
}

/* The latest leg that any of the lanes is on. */
static int gather_lanes(Walker *walker, uint32_t lanes)
{
    if (lanes == walker->together)
        return walker->common_leg;
    FOR_ACTIVE_LANES (lane, walker->together)
        walker->lane_legs[lane] = walker->common_leg;
    walker->together = lanes;
    walker->common_leg = NO_LEG;
    FOR_ACTIVE_LANES (lane, lanes)
        walker->common_leg = MAX(walker->common_leg, walker->lane_legs[lane]);
    return walker->common_leg;
}

/* Whether the leg has passed a copy of the landmark that no earlier step accounts for. */
static bool claim(Walker *walker, int index, uint32_t basic_block)
{
    if (index == NO_LEG)
        return false;
    const Leg *leg = leg_at(walker, index);
    const GArray *sightings = leg->route->sightings;
    for (guint i = 0; i < sightings->len; i++) {
        uint32_t *credit = &g_array_index(walker->credits, uint32_t, leg->credits + i);
        if (g_array_index(sightings, Sighting, i).basic_block == basic_block && *credit > 0) {
            --*credit;
            walker->passed_early[basic_block] = false;
            walker->common_leg = index;
            return true;
        }
    }
    return false;
}

/* How often, up to `enough`, the step's basic block runs from here until its loop ends. */
static uint32_t rounds_left(const Walker *walker, uint32_t from, uint32_t enough)
{
    const DecodedKernel *ptx = walker->kernel->ptx;
    uint32_t basic_block = walker->steps[from].basic_block, rounds = 0;
    const Landmark *landmark = &walker->kernel->landmarks[basic_block];
    const PtxFunction *function = kernel_basic_block(ptx, basic_block)->function;
    uint32_t end = MIN(walker->step_count, from + LOOKAHEAD_STEPS);
    for (uint32_t at = from; at < end && rounds < enough; at++) {
        const DecodedBasicBlock *next = kernel_basic_block(ptx, walker->steps[at].basic_block);
        bool is_outside = next->pc < landmark->loop || next->pc > landmark->loop_end;
        if (at > from && next->function == function && is_outside)
            break;
        rounds += walker->steps[at].basic_block == basic_block;
    }
    return rounds;
}

/* The most unrolled way that enough rounds are left for. */
static const Route *choose_route(const Walker *walker, const GPtrArray *routes, uint32_t step)
{
    const Route *chosen = routes->pdata[0];
    uint32_t rounds = chosen->commitment > 1 ? rounds_left(walker, step, chosen->commitment) : 1;
    for (guint i = 1; i < routes->len && chosen->commitment > rounds; i++) {
        const Route *route = routes->pdata[i];
        if (route->commitment < chosen->commitment)
            chosen = route;
    }
    return chosen;
}

static int take_route(Walker *walker, const Route *route, int from, uint32_t step)
{
    Leg leg = {.route = route,
               .step = step,
               .step_before = from == NO_LEG ? 0 : leg_at(walker, from)->step,
               .credits = walker->credits->len};
    g_array_append_val(walker->legs, leg);
    for (guint i = 0; i < route->sightings->len; i++) {
        const Sighting *sighting = &g_array_index(route->sightings, Sighting, i);
        g_array_append_val(walker->credits, sighting->copies);
        walker->passed_early[sighting->basic_block] =
            sighting->unpredicated > 0 &&
            walker->kernel->landmarks[sighting->basic_block].certainty < LANDMARK_CERTAIN;
    }
    return (int)walker->legs->len - 1;
}

static void follow_step(Walker *walker, uint32_t index)
{
    Step step = walker->steps[index];
    if (!walker->kernel->landmarks[step.basic_block].certainty)
        return;
    int own = gather_lanes(walker, step.lanes), latest = (int)walker->legs->len - 1;
    /* Where ptxas predicated both sides of a branch, the other side's lanes have taken the leg. */
    if (claim(walker, latest, step.basic_block) ||
        (own != latest && claim(walker, own, step.basic_block)))
        return;
    /* ptxas moved it up, as it does with the counter of an outer loop. */
    if (walker->passed_early[step.basic_block]) {
        walker->passed_early[step.basic_block] = false;
        return;
    }
    const GPtrArray *routes =
        roads_to_landmark(walker->kernel->roads, end_of(walker, own), step.basic_block);
    if (routes->len == 0)
        return;
    const Route *route = choose_route(walker, routes, index);
    int taken = take_route(walker, route, own, index);
    claim(walker, taken, step.basic_block);
    if (sighting_find(route->sightings, step.basic_block)->unpredicated == 0)
        return;
    g_array_index(walker->legs, Leg, taken).leaves_lanes = walker->lanes & ~step.lanes;
    walker->lanes = step.lanes;
}

GArray *legs_of(const MachineKernel *kernel, const WarpRecord *record)
{
    g_autoptr(GArray) credits = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *passed_early = g_new0(bool, kernel->ptx->basic_blocks->len);
    Walker walker = {.kernel = kernel,
                     .steps = (const Step *)(void *)record->steps->data,
                     .step_count = record->steps->len,
                     .legs = g_array_new(FALSE, FALSE, sizeof(Leg)),
                     .credits = credits,
                     .passed_early = passed_early,
                     .together = ALL_LANES,
                     .common_leg = NO_LEG};
    for (uint32_t index = 0; index < walker.step_count; index++)
        follow_step(&walker, index);
    int last = (int)walker.legs->len - 1;
    const Route *way_out =
        record->cut_short ? NULL : roads_to_exit(kernel->roads, end_of(&walker, last));
    if (way_out)
        take_route(&walker, way_out, last, walker.step_count);
    return walker.legs;
}
