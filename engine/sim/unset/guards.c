/* Instructions whose guard is unset. */
#include "engine/sim/ops/ops.h"
#include "engine/sim/unset/tracker.h"

static void spoil_chosen(const Step *step, uint32_t lane)
{
    const Choice *choice = step->taints->choices[lane];
    Taint taint = step->taints->choice_taints[lane];
    const GByteArray *widths = step->rule->function->decoded->ptx->register_bits;
    for (guint i = 0; i < choice->registers->len; i++) {
        uint32_t number = rule_register(choice->registers, i);
        int bits = widths->data[number - step->rule->function->first_register];
        register_taint_set(&step->taints->registers[number], lane,
                           (Taint){low_bits(bits), taint.source});
    }
    size_t frame = (size_t)(current_frame(step->warp, lane) - step->warp->local);
    for (guint i = 0; i < choice->stores->len; i++) {
        FrameRange range = g_array_index(choice->stores, FrameRange, i);
        for (uint32_t byte = 0; byte < range.bytes; byte++)
            memory_taint_store(&step->taints->stacks, frame + range.offset + byte, 1,
                               (Taint){UINT8_MAX, taint.source});
    }
}

/* Whichever arm a lane took, all that either sets is unset where they meet. */
static void end_choices(const Step *step)
{
    FOR_ACTIVE_LANES (lane, step->taints->choosing & step->warp->active) {
        const Choice *choice = step->taints->choices[lane];
        if (step->rule->ptx > choice->branch && step->rule->ptx < choice->end)
            continue;
        spoil_chosen(step, lane);
        step->taints->choosing &= ~(1U << lane);
    }
}

void guards_follow(const Step *step)
{
    const Rule *rule = step->rule;
    WarpTaints *taints = step->taints;
    end_choices(step);
    if (rule->ptx->guard < 0)
        return;
    const RegisterTaint *guard =
        &taints->registers[rule->function->first_register + (uint32_t)rule->ptx->guard];
    uint32_t lanes = guard->tainted & step->warp->active & ~taints->choosing;
    if (rule->choice) {
        taints->choosing |= lanes;
        FOR_ACTIVE_LANES (lane, lanes) {
            taints->choices[lane] = rule->choice;
            taints->choice_taints[lane] = guard->lanes[lane];
        }
    } else if (lanes && step_is_in_own_line(step)) {
        /* The toolkit's functions branch only to give a result, which the data spoils anyway. */
        verdict_report(step, first_lane(lanes), guard->lanes[first_lane(lanes)].source, SINK_BRANCH,
                       NULL);
    }
}
