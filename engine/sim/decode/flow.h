/* A function's basic blocks, in the order that makes diverged lanes meet again: each one after
 * all that lead to it, and those of a loop together. Every way back to the top of a loop passes
 * through an empty one at its bottom, the latch, where lanes that took `continue` wait. */
#pragma once

#include "engine/ptx/ptx.h"

typedef struct {
    uint32_t start, end; /* its PTX instructions */
    GArray *successors;  /* uint32_t: the targets of its last instruction, then the next one */
    bool falls_through;  /* whether that next one is there */
    bool is_latch, loops_to_itself;
} BasicBlock;

typedef struct {
    GArray *basic_blocks; /* BasicBlock; the first is the entry */
    GArray *order;        /* uint32_t: those that can be reached */
} Flow;

Flow flow_of(const PtxFunction *function);
void flow_clear(Flow *flow);

static inline BasicBlock *flow_basic_block(const Flow *flow, uint32_t index)
{
    return &g_array_index(flow->basic_blocks, BasicBlock, index);
}

static inline const PtxInstruction *instruction_at(const PtxFunction *function, uint32_t index)
{
    return &g_array_index(function->instructions, PtxInstruction, index);
}
