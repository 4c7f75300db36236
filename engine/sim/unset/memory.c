/* How taints go through shared memory, stacks and calls. Global memory takes none: a store to it is
 * where an unset value becomes a result. */
#include "engine/sim/ops/ops.h"
#include "engine/sim/unset/tracker.h"

/* What is unset, in bytes, costs about as much to mark as this much to run. */
enum { DECLARED_BYTES_PER_WORK = 16 };

static size_t stack_start(const Step *step, uint32_t lane)
{
    return (size_t)lane * step->tracker->kernel->stack_bytes;
}

static const PtxOperand *element_of(const PtxOperand *data, uint32_t index)
{
    return data->count > 0 ? &data->items[index] : data;
}

static uint32_t element_count(const PtxOperand *data)
{
    return MAX(data->count, 1);
}

/* One lane's part in an access to memory that keeps taints. */
typedef struct {
    MemoryTaint *memory;
    size_t at;
    uint32_t lane, width;
} LaneAccess;

static void load(const Step *step, LaneAccess access)
{
    const PtxOperand *data = &step->rule->ptx->operands[0];
    const Type *type = step->rule->op.types[0];
    uint32_t bytes = (uint32_t)type->bits / 8;
    for (uint32_t i = 0; i < element_count(data); i++) {
        Taint taint = memory_taint_load(access.memory, access.at + (size_t)i * bytes, bytes);
        if (taint.bits)
            operand_taint_set(step, element_of(data, i), access.lane, taint_extended(taint, type));
    }
}

static void store(const Step *step, LaneAccess access)
{
    const PtxOperand *data = &step->rule->ptx->operands[1];
    uint32_t bytes = access.width / element_count(data);
    for (uint32_t i = 0; i < element_count(data); i++)
        memory_taint_store(access.memory, access.at + (size_t)i * bytes, bytes,
                           operand_taint(step, element_of(data, i), access.lane));
}

/* The event does not say which registers these bytes come from, so all of them must be unset. */
static void store_matrix(const Step *step, LaneAccess access)
{
    const PtxOperand *data = &step->rule->ptx->operands[1];
    Taint taint = operand_taint(step, data, access.lane);
    for (uint32_t i = 0; i < element_count(data); i++)
        taint.bits &= operand_taint(step, element_of(data, i), access.lane).bits;
    taint.bits = taint.bits ? UINT8_MAX : 0;
    for (uint32_t i = 0; i < access.width; i++)
        memory_taint_store(access.memory, access.at + i, 1, taint);
}

static void follow_access(const Step *step, const AccessEvent *event)
{
    BlockTaints *block = step->warp->block->notes[TRACKER_SLOT];
    bool is_shared = event->space == PTX_SPACE_SHARED;
    const Rule *rule = step->rule;
    bool has_narrow_elements = rule->op.types[0] && rule->op.types[0]->bits <= 64;
    bool writes = event->request->detail->flags & ACCESS_WRITES;
    uint32_t tainted = writes ? tainted_lanes(step, rule->sources) : 0;
    FOR_ACTIVE_LANES (lane, step->lanes) {
        LaneAccess access = {is_shared ? &block->shared : &step->taints->stacks,
                             (uint32_t)access_lane_address(event, lane), lane,
                             event->pattern->key.width};
        access.at += is_shared ? 0 : stack_start(step, lane);
        if (rule->kind == RULE_LOAD && has_narrow_elements)
            load(step, access);
        else if (has_lane(tainted, lane) && rule->kind == RULE_STORE && has_narrow_elements)
            store(step, access);
        else if (has_lane(tainted, lane) && rule->kind == RULE_MATRIX_STORE)
            store_matrix(step, access);
        else if (writes && rule->kind != RULE_ATOMIC)
            memory_taint_clear(access.memory, access.at, access.width);
    }
}

/* A struct may be copied whole with some members unset, as its padding always is. A copy that goes
 * a byte at a time is a loop, whose end is not known. */
static bool is_spare_member(const Step *step, uint32_t lane, Taint taint)
{
    const OwnVariable *variable = own_variable(step->tracker->variables, taint.source.variable);
    const Rule *rule = step->rule;
    if (taint.source.use != NOT_USED || !variable->has_members || rule->kind != RULE_STORE)
        return false;
    return has_lane(step->taints->copied_set, lane) || rule->op.types[0]->bits == 8 ||
           rule->copy_place == COPY_FIRST || rule->copy_place == COPY_MIDDLE;
}

static void note_set_members(const Step *step)
{
    const Rule *rule = step->rule;
    const PtxOperand *data = &rule->ptx->operands[1];
    if (rule->copy_place == COPY_ALONE || rule->copy_place == COPY_FIRST)
        step->taints->copied_set &= ~step->lanes;
    uint64_t all = low_bits(rule->op.types[0]->bits);
    uint32_t tainted = tainted_lanes(step, rule->sources);
    step->taints->copied_set |= step->lanes & ~tainted;
    FOR_ACTIVE_LANES (lane, tainted)
        for (uint32_t i = 0; i < element_count(data); i++)
            if ((operand_taint(step, element_of(data, i), lane).bits & all) != all)
                step->taints->copied_set |= 1U << lane;
}

static void check_result(const Step *step, const AccessEvent *event)
{
    const Rule *rule = step->rule;
    if (rule->kind == RULE_STORE)
        note_set_members(step);
    FOR_ACTIVE_LANES (lane, tainted_lanes(step, rule->sources)) {
        Taint taint = joined_taint(step, rule->sources, lane);
        if (rule->kind == RULE_STORE)
            taint.bits &= low_bits(rule->op.types[0]->bits);
        if (!taint.bits || is_spare_member(step, lane, taint))
            continue;
        verdict_report(step, lane, taint.source, SINK_STORE, event);
        return;
    }
}

void memory_hear_access(void *context, const AccessEvent *event)
{
    Step step = tracker_step(context, event->warp, event->request->in, event->pattern->key.mask);
    uint8_t flags = event->request->detail->flags;
    bool keeps_taints = event->space == PTX_SPACE_SHARED || event->space == PTX_SPACE_LOCAL;
    if (keeps_taints)
        follow_access(&step, event);
    bool is_result = (event->space == PTX_SPACE_GLOBAL && (flags & ACCESS_WRITES)) ||
                     (event->space == PTX_SPACE_SHARED && (flags & ACCESS_ATOMIC));
    if (is_result && !(flags & ACCESS_BULK))
        check_result(&step, event);
}

static size_t frame_start(const Step *step, uint32_t lane)
{
    return (size_t)(current_frame(step->warp, lane) - step->warp->local);
}

static void declare(const Step *step, size_t frame, uint16_t index)
{
    const OwnVariable *variable = own_variable(step->tracker->variables, index);
    memory_taint_declare(&step->taints->stacks, frame + variable->frame_offset, variable->bytes,
                         index);
}

/* The registers of a function that calls itself are not followed from one call to the next. */
static void reset_registers(const Step *step, const FunctionVariables *function, uint32_t lanes)
{
    RegisterTaint *registers = step->taints->registers + function->first_register;
    bool starts_fresh = function->has_register_variables && !function->decoded->recursive;
    for (guint i = 0; i < function->decoded->ptx->register_bits->len; i++) {
        register_taint_clear(&registers[i], lanes);
        registers[i].fresh |= starts_fresh ? lanes : 0;
    }
}

static void open_frame(const Step *step, const FunctionVariables *function, size_t frame)
{
    memory_taint_clear(&step->taints->stacks, frame, function->decoded->frame_bytes);
    for (guint i = 0; i < function->in_frame->len; i++)
        declare(step, frame, g_array_index(function->in_frame, uint16_t, i));
}

static void charge_frames(const Step *step, const FunctionVariables *function)
{
    step->tracker->work += function->decoded->frame_bytes / DECLARED_BYTES_PER_WORK;
}

void frames_begin(Tracker *tracker, Warp *warp)
{
    Step step = {.tracker = tracker, .warp = warp, .taints = warp->notes[TRACKER_SLOT]};
    const FunctionVariables *entry =
        own_variables_of(tracker->variables, kernel_entry(tracker->kernel)->ptx);
    step.taints->choosing = 0;
    reset_registers(&step, entry, ALL_LANES);
    charge_frames(&step, entry);
    FOR_ACTIVE_LANES (lane, warp->alive)
        open_frame(&step, entry, stack_start(&step, lane));
}

static size_t passed_bytes(FrameSlot slot, const GPtrArray *variables, guint index)
{
    return MIN(slot.bytes, ((const PtxVariable *)variables->pdata[index])->bytes);
}

static void enter(const Step *step, uint32_t lanes, const Function *callee)
{
    const Call *call = step->in->extra;
    const FunctionVariables *function = own_variables_of(step->tracker->variables, callee->ptx);
    reset_registers(step, function, lanes);
    charge_frames(step, function);
    FOR_ACTIVE_LANES (lane, lanes) {
        size_t from = frame_start(step, lane), frame = from + call->caller->frame_bytes;
        if (frame + callee->frame_bytes > stack_start(step, lane + 1))
            continue; /* the call is about to fail */
        open_frame(step, function, frame);
        for (guint i = 0; i < MIN(call->argument_count, callee->ptx->parameters->len); i++)
            memory_taint_copy(&step->taints->stacks, frame + callee->parameter_offsets[i],
                              from + call->arguments[i].offset,
                              passed_bytes(call->arguments[i], callee->ptx->parameters, i));
    }
}

static void leave(const Step *step, uint32_t lanes)
{
    const Function *callee = step->rule->function->decoded;
    if (callee->recursive)
        reset_registers(step, step->rule->function, lanes);
    FOR_ACTIVE_LANES (lane, lanes) {
        size_t frame = frame_start(step, lane);
        const Instruction *site =
            frame_call_site(step->warp, lane, frame - stack_start(step, lane));
        const Call *call = site ? site->extra : NULL;
        for (guint i = 0; call && i < MIN(call->result_count, callee->ptx->results->len); i++)
            memory_taint_copy(&step->taints->stacks,
                              frame - call->caller->frame_bytes + call->results[i].offset,
                              frame + callee->result_offsets[i],
                              passed_bytes(call->results[i], callee->ptx->results, i));
    }
}

/* A variable in a loop's body is unset again on each trip. */
static void declare_again(const Step *step)
{
    const Plane *address = planes_of(step->warp, step->in->operands[1]);
    uint32_t first = first_lane(step->lanes);
    if (address[1].lane[first] != WINDOW_LOCAL)
        return;
    size_t offset = stack_start(step, first) + address->lane[first] - frame_start(step, first);
    const GArray *candidates = step->rule->function->in_frame;
    for (guint i = 0; i < candidates->len; i++) {
        uint16_t index = g_array_index(candidates, uint16_t, i);
        const OwnVariable *variable = own_variable(step->tracker->variables, index);
        if (variable->frame_offset != offset)
            continue;
        step->tracker->work += variable->bytes / DECLARED_BYTES_PER_WORK;
        FOR_ACTIVE_LANES (lane, step->lanes)
            declare(step, frame_start(step, lane), index);
    }
}

void frames_follow(const Step *step)
{
    const Instruction *in = step->in;
    if (step->rule->kind == RULE_DECLARE) {
        declare_again(step);
        return;
    }
    /* Functions that the driver provides are carried out in place. */
    if (!in->ends_basic_block)
        return;
    uint32_t lanes = step->lanes & predicate_of(step->warp, in->operands[0]);
    const Function *callee = step->rule->kind == RULE_CALL ? ((Call *)in->extra)->callee : NULL;
    if (callee)
        enter(step, lanes, callee);
    else if (step->rule->kind == RULE_RETURN && !step->rule->function->decoded->ptx->is_kernel)
        leave(step, lanes);
    else if (step->rule->kind == RULE_CALL)
        FOR_ACTIVE_LANES (lane, lanes)
            if ((callee = call_callee(step->warp, in, lane)))
                enter(step, 1U << lane, callee);
}
