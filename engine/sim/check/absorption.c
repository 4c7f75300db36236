/* Such atomics wait for their block's turn, so one thread at a time comes here, in a fixed order.
 * Only the word of each request's first lane is looked at. */
#include "engine/sim/check/absorption.h"

#include "engine/sim/check/diagnose.h"
#include "engine/sim/machine/audience.h"
#include "engine/sim/ops/number.h"
#include "engine/sim/ops/ops.h"

#include <inttypes.h>
#include <math.h>

/* Any sum loses a few tiny terms. */
static const double NOTABLE_SHARE = 0.01;
enum { MAX_TOTALS = 1 << 16 };

typedef struct {
    uint64_t address, additions;
    double lost, total;
} Loss;

typedef struct {
    Findings *findings;
    GHashTable *losses; /* Loss, by its address */

    /* The first that became notable. */
    const Loss *notable;
    char *element;
    SourceLine source;
} Absorption;

static Loss *loss_at(Absorption *absorption, uint64_t address)
{
    Loss *loss = g_hash_table_lookup(absorption->losses, &address);
    if (!loss && g_hash_table_size(absorption->losses) < MAX_TOTALS) {
        loss = g_new0(Loss, 1);
        loss->address = address;
        g_hash_table_add(absorption->losses, loss);
    }
    return loss;
}

static void note_notable(Absorption *absorption, const Loss *loss, const AccessEvent *event)
{
    uint32_t lane = first_lane(event->pattern->key.mask);
    g_auto(Place) place = place_of_access(event, lane);
    absorption->notable = loss;
    absorption->element = g_strdup(place.element);
    absorption->source = diagnose_trace_back(event->warp, lane, event->request->in);
}

static void hear_access(void *context, const AccessEvent *event)
{
    const Request *request = event->request;
    const Instruction *in = request->in;
    if (!(request->detail->flags & ACCESS_ATOMIC) || !atomic_adds_floats(in))
        return;
    Absorption *absorption = context;
    const Allocation *allocation = event->touched->allocation;
    const Pattern *pattern = event->pattern;
    uint64_t x[2] = {0, request_operand(request, 0, first_lane(pattern->key.mask))};
    memcpy(&x[0], allocation->data + (event->address - allocation->base), request->detail->width);
    Loss *loss = x[0] && in->scalar(in, x) == x[0] ? loss_at(absorption, event->address) : NULL;
    if (!loss)
        return;
    loss->total = number_unpack(in->type, x[0], 0, in->mode);
    FOR_ACTIVE_LANES (lane, pattern->key.mask & lanes_matching(&pattern->offsets, 0, UINT32_MAX)) {
        x[1] = request_operand(request, 0, lane);
        double addend = number_unpack(in->type, x[1], 0, in->mode);
        if (addend != 0 && in->scalar(in, x) == x[0]) {
            loss->additions++;
            loss->lost += addend;
        }
    }
    if (!absorption->notable && fabs(loss->lost) > NOTABLE_SHARE * fabs(loss->total))
        note_notable(absorption, loss, event);
}

static void restart(void *context)
{
    Absorption *absorption = context;
    g_hash_table_remove_all(absorption->losses);
    g_clear_pointer(&absorption->element, g_free);
    absorption->notable = NULL;
}

static void finish(void *context, G_GNUC_UNUSED const Grid *grid)
{
    const Absorption *absorption = context;
    const Loss *loss = absorption->notable;
    if (!loss)
        return;
    g_autofree char *message = g_strdup_printf(
        "%" PRIu64 " additions to %s changed nothing: at %.9g it is too large for terms so small, "
        "which came to %.9g.",
        loss->additions, absorption->element, loss->total, loss->lost);
    diagnose_add(
        absorption->findings,
        (Finding){.kind = FINDING_LOST_PRECISION,
                  .severity = SEVERITY_WARNING,
                  .message = message,
                  .variable = absorption->element,
                  .advice = "A float holds about 7 digits, and a half 3. Add up within each "
                            "block first, keep the total in a wider type, or count in an integer."},
        absorption->source);
}

static void absorption_free(void *context)
{
    restart(context);
    g_hash_table_unref(((Absorption *)context)->losses);
    g_free(context);
}

static bool adds_floats(const DecodedKernel *kernel)
{
    for (guint pc = 0; !kernel->atomics_commute && pc < kernel->code->len; pc++)
        if (atomic_adds_floats(&kernel_code(kernel)[pc]))
            return true;
    return false;
}

void absorption_attach(GridPlan *plan, Findings *findings)
{
    if (!findings || !adds_floats(plan->kernel))
        return;
    Absorption *absorption = g_new(Absorption, 1);
    *absorption =
        (Absorption){.findings = findings,
                     .losses = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    plan_listen(plan, &(Listener){.context = absorption,
                                  .global_access = hear_access,
                                  .restart = restart,
                                  .finish = finish,
                                  .free = absorption_free});
}
