#include "engine/sim/decode/unrolling.h"

#include "engine/sim/code/instructions.h"

/* From the code that ptxas 13.0 makes of tiled matrix products. */
enum { LARGEST_BODY = 64, UNROLL_FACTOR = 4 };
enum { LONGEST_CHAIN = 4 };

/* A register that is set once before the loop and gains a constant in it. */
typedef struct {
    const PtxOperand *initial; /* NULL if it is not a plain copy */
    int known_bits;
    int64_t step;
} Counter;

static bool find_counter(const Facts *facts, const BasicBlock *basic_block,
                         const PtxOperand *operand, Counter *counter)
{
    const RegisterFacts *known =
        operand->kind == PTX_REGISTER ? &facts->registers[operand->index] : NULL;
    if (!known || known->definitions != 2 || known->first >= basic_block->start ||
        known->definition < basic_block->start || known->definition >= basic_block->end)
        return false;
    const PtxInstruction *before = instruction_at(facts->function, known->first);
    const PtxInstruction *add = instruction_at(facts->function, known->definition);
    if (!instruction_is(add, PTX_ADD) || add->operand_count != 3 ||
        add->operands[2].kind != PTX_INTEGER || add->operands[1].kind != PTX_REGISTER ||
        add->operands[1].index != operand->index)
        return false;
    bool copies = instruction_is(before, PTX_MOV) && before->operand_count == 2;
    *counter = (Counter){copies ? &before->operands[1] : NULL,
                         facts_result(facts, before).known_bits, (int32_t)add->operands[2].value};
    return counter->step != 0;
}

bool loop_is_unrolled(const Facts *facts, const BasicBlock *basic_block)
{
    const PtxInstruction *last =
        basic_block->loops_to_itself ? instruction_at(facts->function, basic_block->end - 1) : NULL;
    if (!last || last->guard < 0 || basic_block->end - basic_block->start > LARGEST_BODY)
        return false;
    const PtxInstruction *test =
        instruction_at(facts->function, facts->registers[last->guard].definition);
    Counter counter;
    if (!instruction_is(test, PTX_SETP) || test->operand_count != 3 ||
        test->operands[2].kind != PTX_INTEGER ||
        !find_counter(facts, basic_block, &test->operands[1], &counter) || !counter.initial ||
        counter.initial->kind != PTX_INTEGER)
        return false;
    int64_t distance = (int64_t)(int32_t)test->operands[2].value - (int32_t)counter.initial->value;
    return distance / counter.step % UNROLL_FACTOR == 0;
}

static Induction follow(const Facts *facts, const BasicBlock *basic_block,
                        const PtxOperand *operand, int depth)
{
    Counter counter;
    if (find_counter(facts, basic_block, operand, &counter))
        return (Induction){counter.step, counter.known_bits};
    Induction still = {0, facts_about(facts, operand).known_bits};
    const RegisterFacts *known =
        operand->kind == PTX_REGISTER ? &facts->registers[operand->index] : NULL;
    if (!known || known->definitions != 1 || known->definition < basic_block->start || depth == 0)
        return still;
    const PtxInstruction *set = instruction_at(facts->function, known->definition);
    if (set->operand_count != 3 || !(instruction_is(set, PTX_ADD) || instruction_is(set, PTX_SHL)))
        return still;
    Induction a = follow(facts, basic_block, &set->operands[1], depth - 1);
    if (instruction_is(set, PTX_ADD)) {
        Induction b = follow(facts, basic_block, &set->operands[2], depth - 1);
        return (Induction){a.step + b.step, MIN(a.known_bits, b.known_bits)};
    }
    int64_t shift = set->operands[2].kind == PTX_INTEGER ? set->operands[2].value : 0;
    return shift > 0 && shift <= 4 ? (Induction){a.step * (1 << shift), a.known_bits + (int)shift}
                                   : still;
}

Induction loop_induction(const Facts *facts, const BasicBlock *basic_block,
                         const PtxOperand *address)
{
    return follow(facts, basic_block, address, LONGEST_CHAIN);
}
