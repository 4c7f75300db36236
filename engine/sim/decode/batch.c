#include "engine/sim/decode/batch.h"

#include "engine/sim/code/opcode.h"

enum { FURTHEST = 512 };

/* ld.shared of one word, with no other modifier. */
static bool loads_one_shared_word(const PtxInstruction *load)
{
    if (!instruction_is(load, PTX_LD))
        return false;
    Opcode opcode;
    opcode_split(load->opcode, &opcode);
    return opcode_take(&opcode, "shared") && opcode_is_spent(&opcode) && opcode.type_count == 1 &&
           opcode.types[0]->bits == 32;
}

static bool is_movable_load(const Facts *facts, const PtxInstruction *load)
{
    if (load->guard >= 0 || load->operand_count != 2 || load->operands[0].kind != PTX_REGISTER ||
        load->operands[1].kind != PTX_REGISTER || !load->operands[1].bracketed ||
        !loads_one_shared_word(load))
        return false;
    const RegisterFacts *result = &facts->registers[load->operands[0].index];
    return result->temporary && result->definitions == 1;
}

typedef struct {
    uint32_t base;
    bool is_set;
} Watch;

static void watch_base(void *context, uint32_t index, bool is_set)
{
    Watch *watch = context;
    watch->is_set |= is_set && index == watch->base;
}

/* Anything that may write shared memory, or wait for a thread that does. */
static bool is_obstacle(const PtxInstruction *instruction)
{
    return !instruction_has(instruction, OP_QUIET) || instruction_has(instruction, OP_STRONG);
}

static uint32_t counted_width(Merge merge)
{
    return merge.merged ? merge.width : sizeof(uint32_t);
}

uint32_t batch_collect(const Facts *facts, const Merge *merged, const bool *taken, uint32_t first,
                       uint32_t basic_block_end, uint32_t members[MAX_BATCH])
{
    const PtxInstruction *leader = instruction_at(facts->function, first);
    uint32_t count = 0;
    if (!is_movable_load(facts, leader))
        return 0;
    Watch watch = {leader->operands[1].index, false};
    for (uint32_t at = first;
         at < MIN(basic_block_end, first + FURTHEST) && count < MAX_BATCH && !watch.is_set; at++) {
        const PtxInstruction *next = instruction_at(facts->function, at);
        if (is_obstacle(next))
            break;
        uint32_t width = counted_width(merged[at]);
        if (!taken[at] && is_movable_load(facts, next) && next->operands[1].index == watch.base &&
            next->operands[1].value % 4 == 0 &&
            (width == 0 || width == counted_width(merged[first])))
            members[count++] = at;
        instruction_visit_registers(next, watch_base, &watch);
    }
    return count > 0 && members[0] == first ? count : 0;
}
