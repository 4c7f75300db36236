#include "engine/sim/model/clock.h"

#include "engine/sim/machine/audience.h"
#include "engine/sim/model/lone.h"
#include "engine/sim/model/rehearsal.h"

/* Past the rehearsal's last reading, a warp keeps the pace of so many readings before that. */
enum { PACE_READINGS = 64 };

typedef struct {
    GridPlan *plan;
    Rehearsal *rehearsal;
    uint32_t slot;
} Clock;

/* A warp's note is how often it has read the clock. */
static void hear_block_start(void *context, const BlockEvent *event)
{
    const Clock *clock = context;
    for (uint32_t warp = 0; warp < clock->plan->warp_count; warp++)
        event->block->warps[warp].notes[clock->slot] = NULL;
}

static void hear_clock(void *context, const ClockEvent *event)
{
    const Clock *clock = context;
    void **note = &event->warp->notes[clock->slot];
    uint64_t reading = GPOINTER_TO_SIZE(*note);
    *note = GSIZE_TO_POINTER(reading + 1);
    const GArray *readings = rehearsal_readings(clock->rehearsal, event->warp);
    const uint64_t *cycles = (const uint64_t *)(void *)readings->data;
    if (reading < readings->len) {
        *event->cycles = cycles[reading];
    } else if (readings->len > 1) {
        guint last = readings->len - 1, span = MIN(last, PACE_READINGS);
        *event->cycles =
            cycles[last] + (reading - last) * MAX(cycles[last] - cycles[last - span], span) / span;
    } else {
        *event->cycles = (readings->len ? cycles[0] : 0) + lone_issue_cycles(event);
    }
}

static void clock_free(void *context)
{
    rehearsal_free(((Clock *)context)->rehearsal);
    g_free(context);
}

void clock_attach(GridPlan *plan)
{
    if (!plan->kernel->reads_clock)
        return;
    Rehearsal *rehearsal = rehearsal_new(plan);
    if (!rehearsal) {
        lone_attach(plan);
        return;
    }
    Clock *clock = g_new(Clock, 1);
    *clock = (Clock){plan, rehearsal, 0};
    clock->slot = plan_listen(plan, &(Listener){.context = clock,
                                                .block_start = hear_block_start,
                                                .clock = hear_clock,
                                                .free = clock_free});
}
