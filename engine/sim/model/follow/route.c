/* Finds the cheapest ways between stretches. Passing another basic block's landmark costs more than
 * any detour, since the warp would have been heard to run that block. */
#include "engine/sim/model/follow/roads.h"

enum { PASSING_LANDMARK = 200, PASSING_CERTAIN_LANDMARK = 1 << 16 };

/* Goals besides a basic block's landmark. */
#define GOAL_EXIT (UINT32_MAX - 1)
#define GOAL_RETURN (UINT32_MAX - 2)
#define UNREACHED UINT64_MAX

typedef struct {
    const Roads *roads;
    uint32_t goal;
    /* What it costs to pass through a stretch, and whether the search ends there. */
    uint64_t (*toll)(const Roads *roads, const Stretch *stretch, uint32_t goal);
    bool (*is_goal)(const Stretch *stretch, uint32_t goal);
    uint64_t slack; /* ways that cost this much more than the best are of no interest */

    uint64_t *costs;    /* per stretch: of reaching its start */
    uint32_t *previous; /* per stretch */
    uint64_t best;
} Search;

static void search_clear(Search *search)
{
    g_free(search->costs);
    g_free(search->previous);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static void search_from(Search *search, const uint32_t *starts, guint start_count)
{
    guint count = search->roads->stretches->len;
    search->costs = g_new(uint64_t, count);
    search->previous = g_new(uint32_t, count);
    search->best = UNREACHED;
    for (guint i = 0; i < count; i++)
        search->costs[i] = UNREACHED;
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(queue, starts, start_count);
    for (guint i = 0; i < start_count; i++) {
        search->costs[starts[i]] = 0;
        search->previous[starts[i]] = BEFORE_ENTRY;
    }
    for (guint head = 0; head < queue->len; head++) {
        uint32_t index = g_array_index(queue, uint32_t, head);
        const Stretch *stretch = stretch_at(search->roads, index);
        if (search->is_goal(stretch, search->goal)) {
            search->best = MIN(search->best, search->costs[index]);
            continue;
        }
        uint64_t cost = search->costs[index] + search->toll(search->roads, stretch, search->goal);
        if (cost > search->best && cost - search->best >= search->slack)
            continue;
        for (guint i = 0; i < stretch->successors->len; i++) {
            uint32_t next = g_array_index(stretch->successors, uint32_t, i);
            if (cost >= search->costs[next])
                continue;
            search->costs[next] = cost;
            search->previous[next] = index;
            g_array_append_val(queue, next);
        }
    }
}

static bool reaches_goal(const Stretch *stretch, uint32_t goal)
{
    if (goal == GOAL_EXIT)
        return stretch->exits;
    return goal == GOAL_RETURN ? stretch->returns : sighting_find(stretch->sightings, goal) != NULL;
}

static uint64_t travel_toll(const Roads *roads, const Stretch *stretch, G_GNUC_UNUSED uint32_t goal)
{
    uint64_t toll = stretch->length;
    for (guint i = 0; i < stretch->sightings->len; i++) {
        const Sighting *passed = &g_array_index(stretch->sightings, Sighting, i);
        bool is_certain =
            passed->unpredicated > 0 &&
            roads->kernel->landmarks[passed->basic_block].certainty == LANDMARK_CERTAIN;
        toll += is_certain ? PASSING_CERTAIN_LANDMARK : PASSING_LANDMARK;
    }
    return toll;
}

static uint64_t copies_toll(G_GNUC_UNUSED const Roads *roads, const Stretch *stretch, uint32_t goal)
{
    const Sighting *sighting = sighting_find(stretch->sightings, goal);
    return sighting ? sighting->unpredicated : 0;
}

static bool is_bare_exit(const Stretch *stretch, uint32_t goal)
{
    return stretch->exits && !sighting_find(stretch->sightings, goal);
}

/* The fewest copies of the landmark on any way from the start of a stretch to an exit. */
static uint32_t commitment_of(const Roads *roads, uint32_t index, uint32_t basic_block)
{
    g_auto(Search) search = {
        .roads = roads, .goal = basic_block, .toll = copies_toll, .is_goal = is_bare_exit};
    search_from(&search, &index, 1);
    uint64_t fewest = search.best;
    for (guint i = 0; i < roads->stretches->len; i++) {
        const Stretch *stretch = stretch_at(roads, i);
        if (stretch->exits && search.costs[i] != UNREACHED)
            fewest = MIN(fewest, search.costs[i] + copies_toll(roads, stretch, basic_block));
    }
    return fewest == UNREACHED ? 1 : (uint32_t)MAX(fewest, 1);
}

static Route *route_ending_at(const Search *search, uint32_t last)
{
    Route *route = g_new(Route, 1);
    *route = (Route){.stretches = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     .sightings = g_array_new(FALSE, FALSE, sizeof(Sighting)),
                     .commitment = 1,
                     .cost = (uint32_t)MIN(search->costs[last], UINT32_MAX / 2) +
                             stretch_at(search->roads, last)->length};
    for (uint32_t index = last; index != BEFORE_ENTRY; index = search->previous[index]) {
        const GArray *sightings = stretch_at(search->roads, index)->sightings;
        g_array_prepend_val(route->stretches, index);
        for (guint i = 0; i < sightings->len; i++)
            sighting_add(route->sightings, g_array_index(sightings, Sighting, i));
    }
    return route;
}

static void route_free(void *pointer)
{
    Route *route = pointer;
    g_array_unref(route->stretches);
    g_array_unref(route->sightings);
    g_free(route);
}

static int compare_routes(const void *first, const void *second)
{
    const Route *a = *(const Route *const *)first, *b = *(const Route *const *)second;
    if (a->commitment != b->commitment)
        return a->commitment > b->commitment ? -1 : 1;
    return (a->cost > b->cost) - (a->cost < b->cost);
}

static uint32_t last_stretch(const Route *route)
{
    return g_array_index(route->stretches, uint32_t, route->stretches->len - 1);
}

static GPtrArray *find_routes(const Roads *roads, const uint32_t *starts, guint count,
                              uint32_t goal)
{
    g_auto(Search) search = {.roads = roads,
                             .goal = goal,
                             .toll = travel_toll,
                             .is_goal = reaches_goal,
                             .slack = PASSING_CERTAIN_LANDMARK};
    search_from(&search, starts, count);
    GPtrArray *routes = g_ptr_array_new_with_free_func(route_free);
    bool is_landmark = goal < GOAL_RETURN;
    uint64_t certain_passed = search.best / PASSING_CERTAIN_LANDMARK;
    /* A doubtful landmark behind a certain one was moved there by the compiler. */
    if (is_landmark && certain_passed && roads->kernel->landmarks[goal].certainty < LANDMARK_FLOAT)
        return routes;
    for (uint32_t index = 0; index < roads->stretches->len; index++)
        if (search.costs[index] != UNREACHED && reaches_goal(stretch_at(roads, index), goal) &&
            search.costs[index] / PASSING_CERTAIN_LANDMARK == certain_passed)
            g_ptr_array_add(routes, route_ending_at(&search, index));
    for (guint i = 0; is_landmark && routes->len > 1 && i < routes->len; i++) {
        Route *route = routes->pdata[i];
        route->commitment = commitment_of(roads, last_stretch(route), goal);
    }
    g_ptr_array_sort(routes, compare_routes);
    return routes;
}

static const GPtrArray *routes_between(Roads *roads, uint32_t from, uint32_t goal)
{
    /* The table hashes only the lower half, so that has something of both. */
    void *key = GSIZE_TO_POINTER((uint64_t)(from ^ goal * 40503U) | (uint64_t)goal << 32);
    GPtrArray *routes = g_hash_table_lookup(roads->routes, key);
    if (routes)
        return routes;
    if (goal == GOAL_RETURN || from == BEFORE_ENTRY) {
        uint32_t start = goal == GOAL_RETURN ? from : 0;
        routes = find_routes(roads, &start, 1, goal);
    } else {
        const GArray *next = stretch_at(roads, from)->successors;
        routes = find_routes(roads, (const uint32_t *)(void *)next->data, next->len, goal);
    }
    g_hash_table_insert(roads->routes, key, routes);
    return routes;
}

static const Route *cheapest(const GPtrArray *routes)
{
    return routes->len ? routes->pdata[0] : NULL;
}

const GPtrArray *roads_to_landmark(Roads *roads, uint32_t from, uint32_t basic_block)
{
    return routes_between(roads, from, basic_block);
}

const Route *roads_to_exit(Roads *roads, uint32_t from)
{
    if (from != BEFORE_ENTRY && stretch_at(roads, from)->exits)
        return NULL;
    return cheapest(routes_between(roads, from, GOAL_EXIT));
}

const Route *roads_through_helper(Roads *roads, uint32_t entry)
{
    return cheapest(routes_between(roads, entry, GOAL_RETURN));
}
