#include "engine/sim/unset/choice.h"

#include "engine/sim/code/opcode.h"
#include "engine/sim/decode/facts.h"

typedef struct {
    const FunctionVariables *function;
    Choice *choice;
} Arms;

static void note_register(void *context, uint32_t index, bool is_set)
{
    const Arms *arms = context;
    uint32_t number = arms->function->first_register + index;
    if (is_set)
        g_array_append_val(arms->choice->registers, number);
}

/* With -G, a function that has local memory opens with:
 *
 *     mov.u64 %SPL, __local_depot;
 *     cvta.local.u64 %SP, %SPL; */
static bool note_store(const Arms *arms, const PtxInstruction *store)
{
    const Function *decoded = arms->function->decoded;
    const PtxInstruction *depot = instruction_at(decoded->ptx, 0), *pointer = depot + 1;
    const PtxOperand *address = store->operands;
    guint position;
    Opcode op;
    opcode_split(store->opcode, &op);
    if (depot->operand_count != 2 || !instruction_is(pointer, PTX_CVTA) || !op.types[0] ||
        store->operand_count < 2 || address->kind != PTX_REGISTER ||
        address->index != pointer->operands[0].index ||
        !g_ptr_array_find(decoded->ptx->variables, depot->operands[1].variable, &position))
        return false;
    FrameRange range = {decoded->variable_offsets[position] + (uint32_t)address->value,
                        opcode_take_vector(&op) * (uint32_t)op.types[0]->bits / 8};
    g_array_append_val(arms->choice->stores, range);
    return (uint64_t)range.offset + range.bytes <= decoded->frame_bytes;
}

static bool note_jump(const Arms *arms, const PtxInstruction *jump)
{
    const PtxFunction *function = arms->function->decoded->ptx;
    if (jump->operand_count == 0 || jump->operands[0].label < 0)
        return false;
    uint32_t position = g_array_index(function->labels, PtxLabel, jump->operands[0].label).position;
    const PtxInstruction *target = instruction_at(function, position);
    arms->choice->end = MAX(arms->choice->end, target);
    return target > jump;
}

static bool only_chooses(Arms *arms, const PtxInstruction *instruction)
{
    if (instruction_is(instruction, PTX_BRA))
        return note_jump(arms, instruction);
    if (instruction_is(instruction, PTX_ST))
        return note_store(arms, instruction);
    instruction_visit_registers(instruction, note_register, arms);
    return instruction_has(instruction, OP_QUIET);
}

Choice *choice_new(const FunctionVariables *function, const PtxInstruction *branch)
{
    Choice *choice = g_new(Choice, 1);
    *choice = (Choice){.branch = branch,
                       .end = branch + 1,
                       .registers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                       .stores = g_array_new(FALSE, FALSE, sizeof(FrameRange))};
    Arms arms = {function, choice};
    for (const PtxInstruction *at = branch; at < choice->end; at++) {
        if (!only_chooses(&arms, at)) {
            choice_free(choice);
            return NULL;
        }
    }
    return choice;
}

void choice_free(Choice *choice)
{
    g_array_unref(choice->registers);
    g_array_unref(choice->stores);
    g_free(choice);
}
