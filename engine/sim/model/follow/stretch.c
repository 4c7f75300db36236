/* Divides a kernel's machine code into stretches, and joins them up. */
#include "engine/sim/model/follow/roads.h"

/* A routine that can be avoided is a slow path, for denormals and the like. */
enum { HELPER_RELUCTANCE = 40 };

static bool ends_stretch(const SassInstruction *in)
{
    return in->role == ROLE_BRANCH || in->role == ROLE_CALL || in->role == ROLE_RETURN ||
           in->role == ROLE_EXIT;
}

static void divide(Roads *roads)
{
    const SassKernel *sass = roads->kernel->sass;
    g_autofree bool *is_target = g_new0(bool, sass->code->len);
    for (guint i = 0; i < sass->targets->len; i++)
        is_target[g_array_index(sass->targets, uint32_t, i)] = true;
    for (uint32_t index = 0; index < sass->code->len; index++) {
        if (index == 0 || is_target[index] || ends_stretch(sass_at(sass, index - 1))) {
            Stretch stretch = {.start = index,
                               .successors = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                               .sightings = g_array_new(FALSE, FALSE, sizeof(Sighting))};
            g_array_append_val(roads->stretches, stretch);
        }
        roads->stretch_of[index] = roads->stretches->len - 1;
        Stretch *last = stretch_at(roads, roads->stretches->len - 1);
        last->end = index + 1;
        last->length++;
    }
}

static const SassInstruction *last_of(const Roads *roads, const Stretch *stretch)
{
    return sass_at(roads->kernel->sass, stretch->end - 1);
}

/* ptxas loops until every lane's compare-and-swap has held, or its bulk copy has started. Such a
 * loop is all one instruction of PTX, and no way to the next. */
static bool repeats_for_lanes(const Roads *roads, const Stretch *stretch)
{
    const SassKernel *sass = roads->kernel->sass;
    const SassInstruction *last = last_of(roads, stretch);
    if (last->target_count != 1 || sass_target(sass, last, 0) != stretch->start)
        return false;
    for (uint32_t at = stretch->start; at < stretch->end; at++)
        if (sass_at(sass, at)->retries)
            return true;
    return g_str_equal(last->opcode, "BRA.U.ANY");
}

static void join(Roads *roads, uint32_t index, GArray *return_sites)
{
    Stretch *stretch = stretch_at(roads, index);
    const SassInstruction *last = last_of(roads, stretch);
    bool enters_function = last->role == ROLE_CALL && last->target_count && !last->calls_helper;
    bool leaves = enters_function || (ends_stretch(last) && last->role != ROLE_CALL);
    uint32_t next = index + 1;
    stretch->exits = last->role == ROLE_EXIT;
    stretch->returns = last->role == ROLE_RETURN;
    if (next < roads->stretches->len && (!leaves || last->predicated))
        g_array_append_val(stretch->successors, next);
    if (next < roads->stretches->len && enters_function)
        g_array_append_val(return_sites, next);
    for (uint32_t i = 0; leaves && i < last->target_count && !repeats_for_lanes(roads, stretch);
         i++)
        g_array_append_val(stretch->successors,
                           roads->stretch_of[sass_target(roads->kernel->sass, last, i)]);
}

static void mark_helper(Roads *roads, uint32_t entry)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(pending, entry);
    for (guint i = 0; i < pending->len; i++) {
        Stretch *stretch = stretch_at(roads, g_array_index(pending, uint32_t, i));
        if (!stretch->in_helper)
            g_array_append_vals(pending, stretch->successors->data, stretch->successors->len);
        stretch->in_helper = true;
    }
}

/* A helper's way is the same from every call, so it hangs on the call and is no part of the graph.
 */
static void attach_helper(Roads *roads, Stretch *stretch)
{
    const SassInstruction *call = last_of(roads, stretch);
    if (call->role != ROLE_CALL || !call->calls_helper)
        return;
    uint32_t entry = roads->stretch_of[sass_target(roads->kernel->sass, call, 0)];
    mark_helper(roads, entry);
    stretch->helper = call->predicated ? NULL : roads_through_helper(roads, entry);
    if (stretch->helper)
        stretch->length += stretch->helper->cost + HELPER_RELUCTANCE;
}

static void stretch_clear(void *pointer)
{
    Stretch *stretch = pointer;
    g_array_unref(stretch->successors);
    g_array_unref(stretch->sightings);
}

Roads *roads_new(const MachineKernel *kernel)
{
    Roads *roads = g_new(Roads, 1);
    *roads = (Roads){
        .kernel = kernel,
        .stretches = g_array_new(FALSE, FALSE, sizeof(Stretch)),
        .stretch_of = g_new(uint32_t, kernel->sass->code->len),
        .routes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    g_array_set_clear_func(roads->stretches, stretch_clear);
    divide(roads);
    g_autoptr(GArray) return_sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t index = 0; index < roads->stretches->len; index++)
        join(roads, index, return_sites);
    for (uint32_t index = 0; index < roads->stretches->len; index++)
        attach_helper(roads, stretch_at(roads, index));
    /* A function may return to any caller: the next landmark tells which. */
    for (uint32_t index = 0; index < roads->stretches->len; index++) {
        Stretch *stretch = stretch_at(roads, index);
        if (stretch->returns && !stretch->in_helper)
            g_array_append_vals(stretch->successors, return_sites->data, return_sites->len);
    }
    return roads;
}

void roads_free(Roads *roads)
{
    g_hash_table_unref(roads->routes);
    g_array_unref(roads->stretches);
    g_free(roads->stretch_of);
    g_free(roads);
}

Sighting *sighting_find(const GArray *sightings, uint32_t basic_block)
{
    for (guint i = 0; i < sightings->len; i++)
        if (g_array_index(sightings, Sighting, i).basic_block == basic_block)
            return &g_array_index(sightings, Sighting, i);
    return NULL;
}

void sighting_add(GArray *sightings, Sighting sighting)
{
    Sighting *known = sighting_find(sightings, sighting.basic_block);
    if (!known) {
        g_array_append_val(sightings, sighting);
        return;
    }
    known->copies += sighting.copies;
    known->unpredicated += sighting.unpredicated;
}

static void count_whole_copies(const MachineKernel *kernel, Sighting *sighting)
{
    const Landmark *landmark = &kernel->landmarks[sighting->basic_block];
    uint32_t per_copy =
        landmark->certainty == LANDMARK_BRANCH ? sighting->copies : landmark->per_copy;
    sighting->copies = MAX(sighting->copies / per_copy, 1);
    sighting->unpredicated /= per_copy;
}

void roads_place_landmarks(Roads *roads)
{
    const MachineKernel *kernel = roads->kernel;
    for (uint32_t index = 0; index < roads->stretches->len; index++) {
        Stretch *stretch = stretch_at(roads, index);
        for (uint32_t at = stretch->start; at < stretch->end; at++) {
            const Provenance *provenance = &kernel->provenance[at];
            if (provenance->is_landmark)
                sighting_add(stretch->sightings,
                             (Sighting){machine_counted(kernel, provenance->origin)->basic_block, 1,
                                        !sass_at(kernel->sass, at)->predicated});
        }
        for (guint i = 0; i < stretch->sightings->len; i++)
            count_whole_copies(kernel, &g_array_index(stretch->sightings, Sighting, i));
    }
}

const Stretch *roads_stretch_of(const Roads *roads, uint32_t instruction)
{
    return stretch_at(roads, roads->stretch_of[instruction]);
}

const Stretch *roads_stretch(const Roads *roads, uint32_t index)
{
    return stretch_at(roads, index);
}
