/* The instructions that end a basic block, calls aside. */
#include "engine/sim/machine/polling.h"
#include "engine/sim/ops/ops.h"

void continue_at_basic_block(Warp *warp, uint32_t basic_block, uint32_t mask)
{
    if (!mask)
        return;
    uint32_t pc = kernel_basic_block(warp->runner->kernel, basic_block)->pc;
    if (pc == EXIT_PC)
        warp_exit(warp, mask);
    else
        warp_continue_at(warp, pc, mask);
}

static void count_branch(Warp *warp, const Instruction *in, bool diverges)
{
    BasicBlockCounts *counts = &warp->runner->basic_blocks[in->jump.basic_block];
    counts->branches++;
    counts->divergent_branches += diverges;
}

static void run_jump(Warp *warp, const Instruction *in, uint32_t mask)
{
    if (warp_finish_basic_block(warp, in))
        continue_at_basic_block(warp, in->jump.target, mask);
}

static void run_branch(Warp *warp, const Instruction *in, uint32_t mask)
{
    if (!warp_finish_basic_block(warp, in))
        return;
    uint32_t taken = mask & predicate_of(warp, in->operands[0]);
    count_branch(warp, in, taken && taken != mask);
    continue_at_basic_block(warp, in->jump.target, taken);
    continue_at_basic_block(warp, in->jump.next, mask & ~taken);
}

/* `extra` lists `mode` basic blocks. */
static void run_switch(Warp *warp, const Instruction *in, uint32_t mask)
{
    if (!warp_finish_basic_block(warp, in))
        return;
    const uint32_t *targets = in->extra;
    const Plane *indices = planes_of(warp, in->operands[1]);
    uint32_t taken = mask & predicate_of(warp, in->operands[0]);
    count_branch(warp, in,
                 (mask & ~lanes_matching(indices, indices->lane[first_lane(mask)], UINT32_MAX)) !=
                     0);
    for (uint32_t left = taken, same; left; left &= ~same) {
        uint32_t index = indices->lane[first_lane(left)];
        same = left & lanes_matching(indices, index, UINT32_MAX);
        continue_at_basic_block(warp, targets[MIN(index, in->mode - 1)], same);
    }
    continue_at_basic_block(warp, in->jump.next, mask & ~taken);
}

static void run_latch(Warp *warp, const Instruction *in, uint32_t mask)
{
    if (!warp_finish_basic_block(warp, in))
        return;
    if (!warp_should_yield(warp)) {
        continue_at_basic_block(warp, in->jump.target, mask);
        return;
    }
    uint32_t top = kernel_basic_block(warp->runner->kernel, in->jump.target)->pc;
    warp_park(warp, warp->runner->code + top, mask, PATH_YIELDED, 0);
}

static void run_exit(Warp *warp, const Instruction *in, uint32_t mask)
{
    if (!warp_finish_basic_block(warp, in))
        return;
    uint32_t leaving = mask & predicate_of(warp, in->operands[0]);
    if (leaving)
        warp_exit(warp, leaving);
    continue_at_basic_block(warp, in->jump.next, mask & ~leaving);
}

void emit_basic_block_end(Decoder *d, Instruction in)
{
    const BasicBlock *basic_block = flow_basic_block(&d->flow, d->basic_block);
    const GArray *successors = basic_block->successors;
    stalls_end_basic_block(d);
    in.ends_basic_block = true;
    in.operands[0] = d->guard;
    in.jump = (JumpDetail){.basic_block = d->first_basic_block + d->basic_block,
                           .size = basic_block->end - basic_block->start};
    if (successors->len > 0) {
        in.jump.target = d->first_basic_block + g_array_index(successors, uint32_t, 0);
        in.jump.next =
            d->first_basic_block + g_array_index(successors, uint32_t, successors->len - 1);
    }
    d->guard = PREDICATE_TRUE;
    emit(d, in);
}

static Handler *returner(const Decoder *d)
{
    return d->function->ptx->is_kernel ? run_exit : run_return;
}

/* Also what follows a jump that could not be decoded, for the lanes that its guard spares. */
void emit_fall_through(Decoder *d)
{
    const BasicBlock *basic_block = flow_basic_block(&d->flow, d->basic_block);
    d->guard = PREDICATE_TRUE;
    emit_basic_block_end(d, (Instruction){.run = basic_block->is_latch        ? run_latch
                                                 : basic_block->falls_through ? run_jump
                                                                              : returner(d),
                                          .extra = d->function});
    Instruction *jump = &g_array_index(d->kernel->code, Instruction, d->kernel->code->len - 1);
    jump->jump.target = jump->jump.next;
}

void decode_branch(Decoder *d)
{
    const BasicBlock *basic_block = flow_basic_block(&d->flow, d->basic_block);
    uint32_t count = basic_block->successors->len - basic_block->falls_through;
    opcode_take(&d->op, "uni");
    d->failed |= count == 0;
    if (!opcode_take(&d->op, "idx")) {
        emit_basic_block_end(
            d, (Instruction){.run = basic_block->falls_through ? run_branch : run_jump});
        return;
    }
    uint32_t *targets = decoder_allocate(d, count * sizeof *targets);
    for (uint32_t i = 0; i < count; i++)
        targets[i] = d->first_basic_block + g_array_index(basic_block->successors, uint32_t, i);
    emit_basic_block_end(d, (Instruction){.run = run_switch,
                                          .mode = count,
                                          .extra = targets,
                                          .operands = {0, source_at(d, 0, 32)}});
}

void decode_exit(Decoder *d)
{
    opcode_take(&d->op, "uni");
    emit_basic_block_end(d,
                         (Instruction){.run = d->op.mnemonic == PTX_EXIT ? run_exit : returner(d),
                                       .extra = d->function});
}

static void run_trap(Warp *warp, const Instruction *in, uint32_t mask)
{
    mistake_halt(warp, DEVICE_LAUNCH_FAILURE,
                 (Mistake){.kind = MISTAKE_TRAP, .in = in, .lanes = mask});
}

void decode_trap(Decoder *d)
{
    emit(d, (Instruction){.run = run_trap});
}
