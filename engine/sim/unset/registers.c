/* How taints go from register to register. Instructions that only move bits keep them exact, since
 * a word may be filled a field at a time. */
#include "engine/sim/machine/gather.h"
#include "engine/sim/ops/ops.h"
#include "engine/sim/unset/tracker.h"

uint32_t tainted_lanes(const Step *step, const GArray *registers)
{
    uint32_t lanes = 0;
    for (guint i = 0; i < registers->len; i++)
        lanes |= step->taints->registers[rule_register(registers, i)].tainted;
    return lanes & step->lanes;
}

Taint joined_taint(const Step *step, const GArray *registers, uint32_t lane)
{
    Taint taint = {0};
    for (guint i = 0; i < registers->len; i++)
        taint = taint_join(
            taint, register_taint(&step->taints->registers[rule_register(registers, i)], lane));
    return taint;
}

static RegisterTaint *register_of(const Step *step, const PtxOperand *operand)
{
    return &step->taints->registers[step->rule->function->first_register + operand->index];
}

Taint operand_taint(const Step *step, const PtxOperand *operand, uint32_t lane)
{
    if (operand->kind == PTX_REGISTER)
        return register_taint(register_of(step, operand), lane);
    Taint taint = {0};
    for (uint32_t i = 0; i < operand->count; i++)
        taint = taint_join(taint, operand_taint(step, &operand->items[i], lane));
    return taint;
}

void operand_taint_set(const Step *step, const PtxOperand *operand, uint32_t lane, Taint taint)
{
    if (operand->kind != PTX_REGISTER)
        return;
    taint.bits &= low_bits(step->rule->function->decoded->ptx->register_bits->data[operand->index]);
    register_taint_set(register_of(step, operand), lane, taint);
}

Taint taint_extended(Taint taint, const Type *type)
{
    taint.bits = (uint64_t)integer_value(taint.bits, type);
    return taint;
}

static const PtxOperand *operand_of(const Step *step, uint32_t index)
{
    g_assert(index < step->rule->ptx->operand_count);
    return &step->rule->ptx->operands[index];
}

static Taint source_taint(const Step *step, uint32_t index, uint32_t lane)
{
    return operand_taint(step, operand_of(step, index), lane);
}

static uint64_t source_value(const Step *step, uint32_t index, int bits, uint32_t lane)
{
    Operand operand = step->in->operands[index];
    if (bits == 1)
        return has_lane(predicate_of(step->warp, operand), lane);
    const Plane *planes = planes_of(step->warp, operand);
    return bits > 32 ? wide_value(planes, lane) : planes->lane[lane] & low_bits(bits);
}

/* The taint of anything that is worked out from a value with this one. */
static Taint spoilt(const Step *step, uint32_t lane, Taint taint)
{
    taint.bits = taint.bits ? UINT64_MAX : 0;
    return taint_used(step, lane, taint);
}

static void set_results(const Step *step, uint32_t lane, Taint taint)
{
    const PtxOperand *results = operand_of(step, 0);
    operand_taint_set(step, results, lane, taint);
    for (uint32_t i = 0; i < results->count; i++)
        operand_taint_set(step, &results->items[i], lane, taint);
}

static void clear_results(const Step *step, uint32_t lanes)
{
    for (guint i = 0; i < step->rule->results->len; i++)
        register_taint_clear(&step->taints->registers[rule_register(step->rule->results, i)],
                             lanes);
}

static void move(const Step *step, uint32_t lane)
{
    const PtxOperand *to = operand_of(step, 0), *from = operand_of(step, 1);
    int item_bits = step->rule->op.types[0]->bits / (int)MAX(MAX(to->count, from->count), 1);
    Taint whole = operand_taint(step, from, lane);
    /* Nobody is told which half of a 128-bit register is unset. */
    if (step->rule->op.types[0]->bits > 64) {
        set_results(step, lane, (Taint){0});
        return;
    }
    if (from->count > 0)
        whole.bits = 0;
    for (uint32_t i = 0; i < from->count; i++)
        whole.bits |= operand_taint(step, &from->items[i], lane).bits << i * (uint32_t)item_bits;
    operand_taint_set(step, to, lane, whole);
    for (uint32_t i = 0; i < to->count; i++)
        operand_taint_set(
            step, &to->items[i], lane,
            (Taint){whole.bits >> i * (uint32_t)item_bits & low_bits(item_bits), whole.source});
}

static Taint resized(const Step *step, uint32_t lane)
{
    const Type *const *types = step->rule->op.types;
    return taint_extended(taint_extended(source_taint(step, 1, lane), types[1]), types[0]);
}

static Taint selected(const Step *step, uint32_t lane)
{
    Taint choice = source_taint(step, 3, lane);
    return choice.bits ? spoilt(step, lane, choice)
                       : source_taint(step, source_value(step, 3, 1, lane) ? 1 : 2, lane);
}

static Taint shifted(const Step *step, uint32_t lane)
{
    const Type *type = step->rule->op.types[0];
    Taint value = source_taint(step, 1, lane), amount = source_taint(step, 2, lane);
    if (amount.bits)
        return spoilt(step, lane, amount);
    uint64_t places = source_value(step, 2, 32, lane);
    if (step->rule->op.mnemonic == PTX_SHR && type->kind == KIND_SIGNED)
        value.bits = (uint64_t)(integer_value(value.bits, type) >> MIN(places, 63));
    else if (places >= 64)
        value.bits = 0;
    else
        value.bits =
            step->rule->op.mnemonic == PTX_SHL ? value.bits << places : value.bits >> places;
    return taint_used(step, lane, value);
}

/* A set 0 decides an AND, and a set 1 an OR, whatever the other bit is. */
static Taint combined(const Step *step, uint32_t lane)
{
    Mnemonic mnemonic = step->rule->op.mnemonic;
    if (mnemonic == PTX_SHL || mnemonic == PTX_SHR)
        return shifted(step, lane);
    Taint result = {0};
    uint64_t decided = 0;
    for (uint32_t index = 1; index <= 2; index++) {
        Taint taint = source_taint(step, index, lane);
        uint64_t value = source_value(step, index, step->rule->op.types[0]->bits, lane);
        if (mnemonic != PTX_XOR)
            decided |= (mnemonic == PTX_AND ? ~value : value) & ~taint.bits;
        result = taint_join(result, taint);
    }
    result.bits &= ~decided;
    return taint_used(step, lane, result);
}

/* The instruction's own function moves the unset bits just as it does the data. */
static Taint rearranged(const Step *step, uint32_t lane)
{
    uint64_t x[MAX_OPERANDS - 1] = {0};
    Taint result = {0};
    for (uint32_t index = 1; index < step->rule->ptx->operand_count; index++) {
        Taint taint = source_taint(step, index, lane);
        bool is_data = index <= step->rule->data_operands;
        if (!is_data && taint.bits)
            return spoilt(step, lane, taint);
        x[index - 1] =
            is_data ? taint.bits : source_value(step, index, step->in->operand_bits[index], lane);
        result = taint_join(result, taint);
    }
    result.bits = step->in->scalar(step->in, x);
    return result;
}

/* Each half of a pair goes its own way. A conversion makes one of two values, the upper first. */
static Taint paired(const Step *step, uint32_t lane)
{
    int half_bits = step->rule->op.types[0]->bits / 2;
    uint64_t lower = low_bits(half_bits), upper = lower << half_bits;
    Taint all = joined_taint(step, step->rule->sources, lane);
    bool packs = step->rule->op.mnemonic == PTX_CVT && step->rule->ptx->operand_count == 3;
    if (packs)
        all.bits = (source_taint(step, 1, lane).bits ? upper : 0) |
                   (source_taint(step, 2, lane).bits ? lower : 0);
    all.bits = (all.bits & lower ? lower : 0) | (all.bits & ~lower ? upper : 0);
    return taint_used(step, lane, all);
}

static Taint result_taint(const Step *step, uint32_t lane)
{
    switch (step->rule->kind) {
    case RULE_RESIZE: return resized(step, lane);
    case RULE_SELECT: return selected(step, lane);
    case RULE_BITWISE: return combined(step, lane);
    case RULE_PAIR: return paired(step, lane);
    case RULE_FIELD: return rearranged(step, lane);
    default: return spoilt(step, lane, joined_taint(step, step->rule->sources, lane));
    }
}

/* Where paths join, the compiler copies a variable from a register that only some of them set. */
static void move_fresh(const Step *step, uint32_t lanes)
{
    const PtxOperand *to = operand_of(step, 0);
    int variable = step->rule->function->variable_of_register[to->index];
    if (variable == NOT_OWN)
        register_of(step, to)->fresh |= lanes;
    else
        FOR_ACTIVE_LANES (lane, lanes)
            operand_taint_set(step, to, lane,
                              (Taint){UINT64_MAX, {.variable = (uint16_t)variable}});
}

static uint32_t fresh_lanes(const Step *step)
{
    bool is_plain_move = step->rule->kind == RULE_MOVE &&
                         operand_of(step, 0)->kind == PTX_REGISTER &&
                         operand_of(step, 1)->kind == PTX_REGISTER;
    return is_plain_move ? register_of(step, operand_of(step, 1))->fresh & step->lanes : 0;
}

/* Spare rows of a factor may be left unset, so only one that is unset throughout spoils the sums.
 */
static Taint factor_taint(const Step *step, uint32_t index)
{
    const PtxOperand *factor = operand_of(step, index);
    for (uint32_t i = 0; i < factor->count; i++)
        if (factor->items[i].kind != PTX_REGISTER ||
            (step->lanes & ~register_of(step, &factor->items[i])->tainted))
            return (Taint){0};
    return operand_taint(step, factor, first_lane(step->lanes));
}

static void multiply(const Step *step, const PtxOperand *sums)
{
    Taint factors = taint_join(factor_taint(step, 1), factor_taint(step, 2));
    const PtxOperand *results = operand_of(step, 0);
    FOR_ACTIVE_LANES (lane, step->lanes) {
        for (uint32_t i = 0; i < results->count; i++) {
            const PtxOperand *sum = sums && sums->count == results->count ? &sums->items[i] : sums;
            Taint before = sum ? operand_taint(step, sum, lane) : (Taint){0};
            operand_taint_set(step, &results->items[i], lane,
                              spoilt(step, lane, taint_join(before, factors)));
        }
    }
}

static void await_exchange(const Step *step)
{
    const Plane *members = planes_of(step->warp, step->in->operands[MEMBER_MASK]);
    FOR_ACTIVE_LANES (lane, step->lanes) {
        step->taints->exchanges[lane] = step->rule;
        step->taints->partners[lane] = step->rule->kind == RULE_SHUFFLE
                                           ? 1U << shuffle_source_lane(step->warp, step->in, lane)
                                           : members->lane[lane];
    }
}

static bool is_exchange(const Rule *rule)
{
    return rule->kind == RULE_SHUFFLE || rule->kind == RULE_BALLOT || rule->kind == RULE_COLLECTIVE;
}

void registers_follow(const Step *step)
{
    enum { SUMS_OF_PRODUCT = 3, KEEPS_SUMS = 3 };
    const Rule *rule = step->rule;
    if (is_exchange(rule)) {
        await_exchange(step);
        return;
    }
    uint32_t tainted = tainted_lanes(step, rule->sources), fresh = fresh_lanes(step);
    if (tainted && rule->kind == RULE_PRODUCT) {
        multiply(step, operand_of(step, SUMS_OF_PRODUCT));
    } else if (tainted && rule->kind == RULE_GROUP_PRODUCT) {
        bool keeps_sums = predicate_of(step->warp, step->in->operands[KEEPS_SUMS]);
        multiply(step, keeps_sums ? operand_of(step, 0) : NULL);
    } else if (rule->results->len > 0) {
        FOR_ACTIVE_LANES (lane, tainted)
            if (rule->kind == RULE_MOVE)
                move(step, lane);
            else
                set_results(step, lane, result_taint(step, lane));
        clear_results(step, step->lanes & ~tainted);
        if (fresh)
            move_fresh(step, fresh);
    }
}

static void receive(const Step *step, uint32_t lane, const Taint *offers, uint32_t senders)
{
    Taint taint = senders ? offers[first_lane(senders)] : (Taint){0};
    clear_results(step, 1U << lane);
    if (step->rule->kind == RULE_COLLECTIVE) {
        set_results(step, lane, spoilt(step, lane, taint));
    } else if (step->rule->kind == RULE_BALLOT) {
        set_results(step, lane, taint_used(step, lane, (Taint){senders, taint.source}));
    } else {
        /* A second result only says whether the lane was in range. */
        const PtxOperand *results = operand_of(step, 0);
        operand_taint_set(step, results->count > 0 ? results->items : results, lane, taint);
    }
}

void registers_hear_exchange(void *context, const WarpEvent *event)
{
    Step step = tracker_step(context, event->warp, event->in, event->lanes);
    if (!is_exchange(step.rule))
        return;
    Taint offers[WARP_SIZE], choices[WARP_SIZE];
    uint32_t tainted = 0;
    FOR_ACTIVE_LANES (lane, event->lanes) {
        step.rule = step.taints->exchanges[lane];
        offers[lane] = source_taint(&step, 1, lane);
        choices[lane] = step.rule->kind == RULE_SHUFFLE ? source_taint(&step, 2, lane) : (Taint){0};
        tainted |= (uint32_t)(offers[lane].bits != 0) << lane;
    }
    FOR_ACTIVE_LANES (lane, event->lanes) {
        step.rule = step.taints->exchanges[lane];
        receive(&step, lane, offers, tainted & step.taints->partners[lane]);
        if (choices[lane].bits)
            set_results(&step, lane, spoilt(&step, lane, choices[lane]));
    }
}
