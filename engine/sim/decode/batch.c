#include "engine/sim/decode/batch.h"

#include "engine/sim/code/opcode.h"

enum { FURTHEST = 512 };

static bool is_movable_load(const Facts *facts, const PtxInstruction *load)
{
    if (!g_str_has_prefix(load->opcode, "ld.shared.") ||
        !opcode_is(load->opcode + strlen("ld.shared."), "f32 u32 s32 b32") || load->guard >= 0 ||
        load->operand_count != 2 || load->operands[0].kind != PTX_REGISTER ||
        load->operands[1].kind != PTX_REGISTER)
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
    return !opcode_is(instruction->opcode,
                      "ld mov add sub mul mad fma div neg abs min max cvt cvta and or xor "
                      "not shl shr setp selp rsqrt sqrt rcp ex2") ||
           strstr(instruction->opcode, ".volatile") || strstr(instruction->opcode, ".acquire") ||
           strstr(instruction->opcode, ".relaxed");
}

static uint32_t counted_width(Merge merge)
{
    return merge.merged ? merge.width : sizeof(uint32_t);
}

uint32_t batch_collect(const Facts *facts, const Merge *merged, const bool *taken, uint32_t first,
                       uint32_t block_end, uint32_t members[MAX_BATCH])
{
    const PtxInstruction *leader = instruction_at(facts->function, first);
    uint32_t count = 0;
    if (!is_movable_load(facts, leader))
        return 0;
    Watch watch = {leader->operands[1].index, false};
    for (uint32_t at = first;
         at < MIN(block_end, first + FURTHEST) && count < MAX_BATCH && !watch.is_set; at++) {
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
