#include "engine/sim/machine/audience.h"

#include "engine/sim/machine/access.h"

uint32_t plan_listen(GridPlan *plan, const Listener *listener)
{
    g_assert(plan->listener_count < MAX_LISTENERS);
    plan->listeners[plan->listener_count] = *listener;
    return plan->listener_count++;
}

void audience_announce_instruction(Warp *warp, const Instruction *in, uint32_t lanes,
                                   uint32_t slots)
{
    Runner *runner = warp->runner;
    InstructionEvent event = {warp, in, instruction_ptx(runner->kernel, in), lanes};
    FOR_ACTIVE_LANES (slot, slots)
        plan_of(warp)->listeners[slot].instruction(runner->notes[slot], &event);
}

static uint32_t slots_wanting(const GridPlan *plan, const Instruction *in)
{
    uint32_t slots = 0;
    for (uint32_t slot = 0; slot < plan->listener_count; slot++) {
        const Listener *listener = &plan->listeners[slot];
        if (listener->instruction &&
            (!listener->wants_instruction ||
             listener->wants_instruction(listener->context, in, instruction_ptx(plan->kernel, in))))
            slots |= 1U << slot;
    }
    return slots;
}

static bool anyone_hears_instructions(const GridPlan *plan)
{
    for (uint32_t slot = 0; slot < plan->listener_count; slot++)
        if (plan->listeners[slot].instruction)
            return true;
    return false;
}

SlotMask *audience_choose_instructions(const GridPlan *plan)
{
    if (!anyone_hears_instructions(plan))
        return NULL;
    const Instruction *code = kernel_code(plan->kernel);
    SlotMask *wanted = g_new0(SlotMask, plan->kernel->code->len);
    for (guint pc = plan->kernel->code->len; pc-- > 0;) {
        if (!code[pc].begins_batch)
            wanted[pc] = (SlotMask)slots_wanting(plan, &code[pc]);
        for (uint32_t i = 1; code[pc].begins_batch && i <= code[pc].mode; i++)
            wanted[pc] |= wanted[pc + i];
    }
    return wanted;
}

void audience_join(Runner *runner)
{
    const GridPlan *plan = runner->grid->plan;
    for (uint32_t slot = 0; slot < plan->listener_count; slot++) {
        const Listener *listener = &plan->listeners[slot];
        runner->notes[slot] =
            listener->join ? listener->join(listener->context, runner) : listener->context;
    }
}

void audience_leave(Runner *runner)
{
    const GridPlan *plan = runner->grid->plan;
    for (uint32_t slot = 0; slot < plan->listener_count; slot++)
        if (plan->listeners[slot].leave)
            plan->listeners[slot].leave(runner->notes[slot]);
}

uint32_t audience_of_block(const Runner *runner, const Block *block)
{
    const GridPlan *plan = runner->grid->plan;
    uint32_t slots = 0;
    for (uint32_t slot = 0; slot < plan->listener_count; slot++) {
        const Listener *listener = &plan->listeners[slot];
        if (!listener->follows || listener->follows(listener->context, block))
            slots |= 1U << slot;
    }
    return slots;
}

/* Listeners hear each event in the order of their slots. */
#define AS_ADMISSION(name, Event)                         \
    if (listener->name) {                                 \
        __auto_type seat = &audience->name[0];            \
        while (seat->hear)                                \
            seat++;                                       \
        *seat = (typeof(*seat)){listener->name, context}; \
    }

// NOLINTNEXTLINE(readability-function-cognitive-complexity): it is one step for each event
static void admit(Audience *audience, const Listener *listener, void *context)
{
    EVENTS(AS_ADMISSION)
}

void audience_turn_to(Runner *runner, const Block *block)
{
    Audience *audience = &runner->audience;
    if (audience->slots == block->followers)
        return;
    *audience = (Audience){.slots = block->followers};
    FOR_ACTIVE_LANES (slot, block->followers) {
        const Listener *listener = &runner->grid->plan->listeners[slot];
        admit(audience, listener, runner->notes[slot]);
        if (listener->shared_access && !listener->shared_batch)
            audience->unbatched |= 1U << slot;
    }
}

void audience_announce_batch(Runner *runner, const BatchEvent *batch)
{
    ANNOUNCE(runner, shared_batch, batch);
    FOR_ACTIVE_LANES (slot, runner->audience.unbatched)
        batch_unfold(batch, runner->grid->plan->listeners[slot].shared_access, runner->notes[slot]);
}

void batch_unfold(const BatchEvent *batch, void (*hear)(void *context, const AccessEvent *event),
                  void *context)
{
    Warp *warp = batch->warp;
    for (const Instruction *load = batch->loads; load < batch->loads + batch->count; load++) {
        Request request = {.in = load,
                           .detail = &load->memory,
                           .address = planes_of(warp, load->operands[1]),
                           .mask = batch->pattern->key.mask,
                           .words = planes_of(warp, load->operands[0])};
        uint32_t distance = (uint32_t)(load->memory.offset - batch->loads->memory.offset);
        hear(context, &(AccessEvent){.warp = warp,
                                     .request = &request,
                                     .space = PTX_SPACE_SHARED,
                                     .pattern = batch->pattern,
                                     .address = batch->address + distance});
    }
}
