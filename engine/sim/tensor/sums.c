#include "engine/sim/tensor/sums.h"

/* `mode` is the SumAction. */
static void announce_sum(Warp *warp, const Instruction *in, uint32_t mask)
{
    ANNOUNCE(warp->runner, sum,
             &(SumEvent){.warp = warp,
                         .in = in,
                         .action = in->mode,
                         .lanes = mask,
                         .to = &in->operands[0],
                         .to_count = in->mode == SUM_ASSIGNED,
                         .from = in->operands[1]});
}

static bool is_register_copy(const PtxInstruction *instruction)
{
    return instruction_is(instruction, PTX_MOV) && instruction->operand_count == 2 &&
           instruction->operands[0].kind == PTX_REGISTER &&
           instruction->operands[1].kind == PTX_REGISTER;
}

static bool is_product(const PtxInstruction *instruction)
{
    return instruction_has(instruction, OP_ASYNC_PRODUCT) && instruction->operand_count;
}

bool *find_product_registers(const PtxFunction *function)
{
    bool *holds = NULL;
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t at = 0; at < function->instructions->len; at++) {
            const PtxInstruction *instruction = instruction_at(function, at);
            const PtxOperand *operands = instruction->operands;
            if (holds && is_register_copy(instruction) && holds[operands[1].index]) {
                grew |= !holds[operands[0].index];
                holds[operands[0].index] = true;
            } else if (is_product(instruction)) {
                holds = holds ? holds : g_new0(bool, function->register_bits->len + 1);
                for (uint32_t i = 0; i < operands->count; i++) {
                    grew |= !holds[operands->items[i].index];
                    holds[operands->items[i].index] = true;
                }
            }
        }
    }
    return holds;
}

static void guard_register(void *context, uint32_t index, bool is_set)
{
    Decoder *d = context;
    PtxOperand mentioned = {.kind = PTX_REGISTER, .index = index};
    if (!d->product_registers[index] || register_width(d, &mentioned) != 32)
        return;
    Operand own = bind_source(d, &mentioned, 32), source = plane_operand(PLANE_SINK);
    bool copies = is_register_copy(d->ptx);
    if (is_set && copies && d->product_registers[d->ptx->operands[1].index])
        source = source_at(d, 1, 32);
    if (is_set)
        emit(d,
             (Instruction){.run = announce_sum, .mode = SUM_ASSIGNED, .operands = {own, source}});
    else if (!copies)
        emit(d, (Instruction){.run = announce_sum, .mode = SUM_USED, .operands = {0, own}});
}

/* The compiler copies sums between registers where ptxas will not, so a copy is no use of them. */
void guard_product_registers(Decoder *d)
{
    if (d->product_registers && !is_product(d->ptx))
        instruction_visit_registers(d->ptx, guard_register, d);
}
