/* Hands each machine instruction on a warp's legs the next operation that its partner recorded. */
#include "engine/sim/model/follow/itinerary.h"

#include "engine/sim/model/follow/legs.h"

#include <string.h>

#define END_OF_QUEUE UINT32_MAX

typedef struct {
    const MachineKernel *kernel;
    BlockItinerary *block;
    Itinerary *itinerary;
    Operation *operations;
    uint32_t *heads; /* per queue: see queue_of */
    uint32_t *next;  /* per operation: the next in its queue */

    /* Operations of earlier steps were merged away. Those from `due_end` on belong to later legs,
     * though ptxas may have moved up those before `moved_end`. */
    uint32_t stale_end, due_end, moved_end;
    bool diverges; /* see Visit; for the next one */
} Dealer;

/* Each access has a queue, and so has each role whose instructions keep their order. */
static uint32_t queue_of(Role role, uint32_t origin)
{
    return role >= FIRST_ORDERED_ROLE ? role : ROLE_COUNT + origin;
}

static void form_queues(Dealer *dealer, uint32_t count)
{
    for (uint32_t index = count; index-- > 0;) {
        const Operation *operation = &dealer->operations[index];
        if (operation->role == ROLE_PLAIN)
            continue;
        uint32_t *head = &dealer->heads[queue_of(operation->role, operation->origin)];
        dealer->next[index] = *head;
        *head = index;
    }
}

/* The next in the queue, if its step comes before `end`. */
static Operation *take_next(Dealer *dealer, Role role, uint32_t origin, uint32_t end)
{
    uint32_t *head = &dealer->heads[queue_of(role, origin)];
    while (role < FIRST_ORDERED_ROLE && *head != END_OF_QUEUE &&
           dealer->operations[*head].step < dealer->stale_end)
        *head = dealer->next[*head];
    if (*head == END_OF_QUEUE || dealer->operations[*head].step >= end)
        return NULL;
    Operation *operation = &dealer->operations[*head];
    *head = dealer->next[*head];
    return operation;
}

static Operation *deal(Dealer *dealer, const SassInstruction *in, uint32_t partner)
{
    Operation *operation =
        take_next(dealer, in->role, partner, in->predicated ? dealer->due_end : dealer->moved_end);
    bool contributes = in->role == ROLE_MBARRIER_ARRIVE || in->role == ROLE_BULK_COPY;
    if (contributes && operation && operation->phase != NO_PHASE)
        dealer->block->contributions[operation->phase]++;
    return operation;
}

static void add_visit(Dealer *dealer, const Stretch *stretch)
{
    Itinerary *itinerary = dealer->itinerary;
    GArray *visits = itinerary->visits;
    Visit *last = visits->len ? &g_array_index(visits, Visit, visits->len - 1) : NULL;
    if (last && last->end == stretch->start && !dealer->diverges)
        last->end = stretch->end;
    else
        g_array_append_val(visits, ((Visit){stretch->start, stretch->end, dealer->diverges}));
    dealer->diverges = false;
    itinerary->instructions += stretch->end - stretch->start;
}

static void add_helper(Dealer *dealer, const Stretch *caller)
{
    const GArray *helper = caller->helper ? caller->helper->stretches : NULL;
    for (guint i = 0; helper && i < helper->len; i++)
        add_visit(dealer, roads_stretch(dealer->kernel->roads, g_array_index(helper, uint32_t, i)));
}

static bool has_partners(const MachineKernel *kernel, const Stretch *stretch)
{
    for (uint32_t at = stretch->start; at < stretch->end; at++)
        if (kernel->provenance[at].partner != NO_ORIGIN)
            return true;
    return false;
}

/* Routes go round slow paths, so one that was taken is put in where it branches off. */
static void add_slow_path(Dealer *dealer, const Stretch *from)
{
    const MachineKernel *kernel = dealer->kernel;
    for (guint i = 0; from->successors->len > 1 && i < from->successors->len; i++) {
        const Stretch *call =
            roads_stretch(kernel->roads, g_array_index(from->successors, uint32_t, i));
        uint32_t origin = kernel->provenance[call->end - 1].origin;
        if (!call->helper || has_partners(kernel, call) || origin == NO_ORIGIN ||
            kernel->roles[origin] != ROLE_CALL ||
            !take_next(dealer, ROLE_CALL, origin, dealer->due_end))
            continue;
        dealer->diverges = true;
        add_visit(dealer, call);
        add_helper(dealer, call);
    }
}

static void visit(Dealer *dealer, uint32_t index)
{
    const MachineKernel *kernel = dealer->kernel;
    const Stretch *stretch = roads_stretch(kernel->roads, index);
    uint32_t rounds = 1;
    add_visit(dealer, stretch);
    for (uint32_t at = stretch->start; at < stretch->end; at++) {
        if (kernel->provenance[at].partner == NO_ORIGIN)
            continue;
        const SassInstruction *in = sass_at(kernel->sass, at);
        Operation *operation = deal(dealer, in, kernel->provenance[at].partner);
        g_ptr_array_add(dealer->itinerary->operations, operation);
        if (in->retries && operation && operation->space == PTX_SPACE_SHARED)
            rounds = shape_wavefronts(operation->shape, in->width);
    }
    /* The SM finds out how often a compare-and-swap goes round. This is the least. */
    dealer->itinerary->instructions += (uint64_t)(rounds - 1) * (stretch->end - stretch->start);
    add_helper(dealer, stretch);
    add_slow_path(dealer, stretch);
}

static uint32_t step_of_leg(const GArray *legs, guint index)
{
    return index < legs->len ? g_array_index(legs, Leg, index).step : UINT32_MAX;
}

static void plan_warp(BlockItinerary *block, uint32_t warp, uint32_t *heads)
{
    const WarpRecord *record = &block->record->warps[warp];
    Itinerary *itinerary = &block->warps[warp];
    *itinerary = (Itinerary){.visits = g_array_new(FALSE, FALSE, sizeof(Visit)),
                             .operations = g_ptr_array_sized_new(record->operations->len),
                             .cut_short = record->cut_short};
    g_autofree uint32_t *next = g_new(uint32_t, record->operations->len);
    Dealer dealer = {.kernel = block->record->kernel,
                     .block = block,
                     .itinerary = itinerary,
                     .operations = (Operation *)(void *)record->operations->data,
                     .heads = heads,
                     .next = next};
    form_queues(&dealer, record->operations->len);
    g_autoptr(GArray) legs = legs_of(dealer.kernel, record);
    for (guint i = 0; i < legs->len; i++) {
        const Leg *leg = &g_array_index(legs, Leg, i);
        dealer.diverges = leg->leaves_lanes;
        dealer.stale_end = leg->step_before;
        dealer.due_end = step_of_leg(legs, i + 1);
        dealer.moved_end = step_of_leg(legs, i + 2);
        for (guint j = 0; j < leg->route->stretches->len; j++)
            visit(&dealer, g_array_index(leg->route->stretches, uint32_t, j));
    }
    block->instructions += itinerary->instructions;
}

BlockItinerary *block_itinerary_new(const BlockRecord *record)
{
    uint32_t phase_count = g_hash_table_size(record->phases);
    BlockItinerary *block = g_new(BlockItinerary, 1);
    *block = (BlockItinerary){.record = record,
                              .warps = g_new(Itinerary, record->warp_count),
                              .phase_count = phase_count,
                              .contributions = g_new0(uint32_t, phase_count)};
    size_t queue_count = ROLE_COUNT + record->kernel->ptx->counted->len;
    g_autofree uint32_t *heads = g_new(uint32_t, queue_count);
    for (uint32_t warp = 0; warp < record->warp_count; warp++) {
        memset(heads, 0xff, queue_count * sizeof *heads);
        plan_warp(block, warp, heads);
    }
    return block;
}

void block_itinerary_free(BlockItinerary *block)
{
    for (uint32_t warp = 0; warp < block->record->warp_count; warp++) {
        g_array_unref(block->warps[warp].visits);
        g_ptr_array_unref(block->warps[warp].operations);
    }
    g_free(block->warps);
    g_free(block->contributions);
    g_free(block);
}
