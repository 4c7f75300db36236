#include "engine/sim/check/aliases.h"

#include "engine/sim/check/diagnose.h"
#include "engine/sim/machine/audience.h"

/* Who has written one byte. Variables past the mask's width are not followed. */
typedef struct {
    uint32_t writers; /* a mask of the kernel's shared variables */
    uint32_t last, line;
} Owners;

enum { MAX_VARIABLES = 32 };

typedef struct {
    uint32_t slot;
    GPtrArray *blocks; /* for each, the Owners of its dynamic bytes */
} Aliases;

static const SharedVariable *variable_at(const DecodedKernel *kernel, uint32_t index)
{
    return &g_array_index(kernel->shared, SharedVariable, index);
}

static void hear_block_start(void *context, const BlockEvent *event)
{
    Aliases *aliases = context;
    size_t bytes =
        (plan_of(event->block->warps)->launch->dynamic_shared_bytes + 1) * sizeof(Owners);
    void **owners = &event->block->notes[aliases->slot];
    if (!*owners)
        g_ptr_array_add(aliases->blocks, *owners = g_malloc(bytes));
    memset(*owners, 0, bytes);
}

static void report(const AccessEvent *event, uint32_t lane, const Owners *owners)
{
    Warp *warp = event->warp;
    const DecodedKernel *kernel = warp->runner->kernel;
    Finding *finding =
        diagnose_begin(warp, event->request->in->line, FINDING_ALIAS, SEVERITY_WARNING, 1);
    if (!finding)
        return;
    g_auto(Place) place = place_of_access(event, lane);
    g_autofree char *thread = diagnose_lane_name(warp, lane);
    g_autofree char *other = variable_source_name(variable_at(kernel, owners->last)->ptx->name);
    g_autofree char *line = diagnose_line_name(kernel, owners->line);
    finding->variable = g_strdup(place.element);
    diagnose_describe(
        finding,
        "A kernel has one stretch of dynamic shared memory, whatever it is called. "
        "Declare one extern array, and make the second a pointer to the end of the first.",
        "%s read %s, which a store to %s on %s has overwritten: %s and %s start at the "
        "same address.",
        thread, place.phrase, other, line, place.array, other);
}

static void hear_access(void *context, const AccessEvent *event)
{
    const DecodedKernel *kernel = event->warp->runner->kernel;
    const MemoryDetail *detail = event->request->detail;
    uint32_t variable = (uint32_t)detail->variable;
    if (variable >= MAX_VARIABLES || !variable_at(kernel, variable)->dynamic)
        return;
    Owners *all = event->warp->block->notes[((Aliases *)context)->slot];
    FOR_ACTIVE_LANES (lane, event->pattern->key.mask) {
        Owners *owners = &all[(uint32_t)access_lane_address(event, lane) - kernel->dynamic_start];
        if (access_reads(detail) && has_lane(owners->writers, variable) && owners->last != variable)
            report(event, lane, owners);
        for (uint32_t i = 0; (detail->flags & ACCESS_WRITES) && i < detail->width; i++)
            owners[i] =
                (Owners){owners[i].writers | 1U << variable, variable, event->request->in->line};
    }
}

static void *join(void *context, G_GNUC_UNUSED Runner *runner)
{
    Aliases *own = g_memdup2(context, sizeof *own);
    own->blocks = g_ptr_array_new_with_free_func(g_free);
    return own;
}

static void leave(void *joined)
{
    g_ptr_array_unref(((Aliases *)joined)->blocks);
    g_free(joined);
}

void aliases_attach(GridPlan *plan)
{
    uint32_t arrays = 0;
    for (guint i = 0; i < plan->kernel->shared->len; i++)
        arrays += variable_at(plan->kernel, i)->dynamic;
    if (arrays < 2)
        return;
    Aliases *aliases = g_new0(Aliases, 1);
    aliases->slot = plan_listen(plan, &(Listener){.context = aliases,
                                                  .block_start = hear_block_start,
                                                  .shared_access = hear_access,
                                                  .join = join,
                                                  .leave = leave,
                                                  .free = g_free});
}
