/* Decodes a kernel: lays it out, then each function basic block by basic block. */
#include "engine/sim/load/kernel.h"

#include "engine/sim/decode/batch.h"
#include "engine/sim/decode/layout.h"
#include "engine/sim/decode/merge.h"
#include "engine/sim/ops/ops.h"
#include "engine/sim/tensor/sums.h"

#define AS_ROW(id, spelling, decode, properties) [PTX_##id] = (decode),
static DecodeFunction *const decode_functions[MNEMONIC_COUNT] = {INSTRUCTIONS(AS_ROW)};

static void run_unsupported(Warp *warp, const Instruction *in, uint32_t mask)
{
    mistake_halt(
        warp, DEVICE_ILLEGAL_INSTRUCTION,
        (Mistake){.kind = MISTAKE_UNSUPPORTED, .in = in, .lanes = mask, .text = in->extra});
}

static void run_too_new(Warp *warp, const Instruction *in, uint32_t mask)
{
    mistake_halt(warp, DEVICE_ILLEGAL_INSTRUCTION,
                 (Mistake){.kind = MISTAKE_TOO_NEW,
                           .in = in,
                           .lanes = mask,
                           .text = in->extra,
                           .expected = in->mode});
}

/* An instruction without a line of its own, such as one that the compiler moved, stays with the
 * line before it. */
static void follow_line(Decoder *d, const PtxInstruction *instruction)
{
    GArray *lines = d->kernel->lines;
    SourceLine place = module_source_line(d->module, instruction->location);
    if (place.line == 0 && lines->len > 0)
        return;
    for (d->line = lines->len; d->line-- > 0;) {
        SourceLine known = g_array_index(lines, SourceLine, d->line);
        if (known.line == place.line && known.file == place.file &&
            known.called_from == place.called_from)
            return;
    }
    d->line = lines->len;
    g_array_append_val(lines, place);
}

/* Names what is missing: for a call that is the function. */
static const char *name_for_refusal(const PtxInstruction *instruction)
{
    const PtxOperand *target = call_target(instruction);
    return target && target->kind == PTX_NAME ? target->name : instruction->opcode;
}

/* The steps from `first_step` on are those of the PTX instruction just decoded. */
static void record_origin(Decoder *d, guint first_step)
{
    for (guint pc = first_step; pc < d->kernel->code->len; pc++) {
        Instruction *step = &g_array_index(d->kernel->code, Instruction, pc);
        step->origin = d->kernel->counted->len;
        step->begins_ptx = pc == first_step;
    }
    g_array_append_val(d->kernel->counted, d->counted);
}

static void decode_instruction(Decoder *d)
{
    d->ptx = instruction_at(d->function->ptx, d->at);
    d->decoded[d->at] = true;
    follow_line(d, d->ptx);
    opcode_split(d->ptx->opcode, &d->op);
    d->type = d->op.types[0] ? d->op.types[0] : type_named("b32");
    d->scratch_used = 0;
    d->capability = 0;
    d->failed = false;
    d->counted = (CountedInstruction){
        .ptx = d->ptx, .basic_block = d->first_basic_block + d->basic_block, .line = d->line};
    PtxOperand guard = {
        .kind = PTX_REGISTER, .index = (uint32_t)d->ptx->guard, .negated = d->ptx->guard_negated};
    guint first_step = d->kernel->code->len;
    Operand condition = d->guard = d->ptx->guard < 0 ? PREDICATE_TRUE : bind_source(d, &guard, 1);

    d->starts_round = stalls_follow(d);
    guard_product_registers(d);
    guint start = d->kernel->code->len;
    DecodeFunction *decode = decode_functions[d->op.mnemonic];
    if (decode)
        decode(d);
    bool too_new = d->capability > d->module->simulator->device.model.capability;
    if (!decode || d->failed || !opcode_is_spent(&d->op) || too_new) {
        g_array_set_size(d->kernel->code, start);
        d->guard = condition;
        emit(d, (Instruction){.run = too_new ? run_too_new : run_unsupported,
                              .mode = (uint32_t)d->capability,
                              .is_refused = true,
                              .extra = name_for_refusal(d->ptx)});
    }
    record_origin(d, first_step);
}

static bool is_plain_load(const Decoder *d, const Instruction *in)
{
    return in->run == d->kernel->access->load && !in->memory.flags &&
           ABS(in->memory.offset) < INT32_MAX / 2;
}

/* Decodes the loads that join the current one, behind an instruction that runs them together. */
static void decode_batch(Decoder *d, const uint32_t *members, uint32_t count)
{
    GArray *code = d->kernel->code;
    guint header = code->len;
    d->guard = PREDICATE_TRUE;
    emit(d,
         (Instruction){.run = d->kernel->access->load_batch, .mode = count, .begins_batch = true});
    for (uint32_t i = 0; i < count; i++) {
        d->at = members[i];
        decode_instruction(d);
    }
    d->at = members[0];
    Instruction *batch = &g_array_index(code, Instruction, header);
    bool holds = code->len == header + 1 + count;
    for (uint32_t i = 1; holds && i <= count; i++) {
        holds = is_plain_load(d, &batch[i]);
        int32_t distance = holds ? (int32_t)(batch[i].memory.offset - batch[1].memory.offset) : 0;
        batch->batch.lowest = MIN(batch->batch.lowest, distance);
        batch->batch.highest = MAX(batch->batch.highest, distance);
    }
    batch->line = d->line = batch[1].line;
    if (!holds)
        g_array_remove_index(code, header);
}

static void decode_next(Decoder *d, const BasicBlock *basic_block)
{
    uint32_t members[MAX_BATCH];
    uint32_t count =
        d->decoded[d->at] || d->kernel->reads_clock
            ? 0
            : batch_collect(&d->facts, d->merged, d->decoded, d->at, basic_block->end, members);
    if (count > 0)
        decode_batch(d, members, count);
    else if (!d->decoded[d->at])
        decode_instruction(d);
    release_temporaries(d);
}

/* Lanes that jump to a kernel's bare `ret` exit at once, as under the hardware's predicated exit,
 * and so keep nobody waiting. */
static bool only_exits(const Decoder *d, const BasicBlock *basic_block)
{
    return d->function->ptx->is_kernel && d->basic_block != 0 &&
           basic_block->end == basic_block->start + 1 && !basic_block->falls_through &&
           instruction_has(instruction_at(d->function->ptx, basic_block->start), OP_RETURNS);
}

static void decode_basic_block(Decoder *d)
{
    const BasicBlock *basic_block = flow_basic_block(&d->flow, d->basic_block);
    GArray *code = d->kernel->code;
    guint start = code->len;
    *kernel_basic_block(d->kernel, d->first_basic_block + d->basic_block) =
        (DecodedBasicBlock){.pc = only_exits(d, basic_block) ? EXIT_PC : start,
                            .function = d->function->ptx,
                            .ptx = basic_block->end > basic_block->start
                                       ? instruction_at(d->function->ptx, basic_block->start)
                                       : NULL,
                            .size = basic_block->end - basic_block->start};
    if (only_exits(d, basic_block))
        return;
    for (d->at = basic_block->start; d->at < basic_block->end; d->at++)
        decode_next(d, basic_block);
    if (code->len == start || !g_array_index(code, Instruction, code->len - 1).ends_basic_block)
        emit_fall_through(d);
}

static void decode_function(Decoder *d, Function *function)
{
    DecodedKernel *kernel = d->kernel;
    d->function = function;
    d->flow = flow_of(function->ptx);
    d->facts = facts_of(kernel, function->ptx, &d->flow);
    d->stalls = stalls_of(function->ptx);
    d->merged = merge_shared_accesses(&d->facts, &d->flow);
    d->decoded = g_new0(bool, function->ptx->instructions->len + 1);
    d->factors = g_new0(Operand, function->ptx->register_bits->len + 1);
    /* Unoptimised code puts a wgmma's sums back in their array at once, which is no use of them. */
    d->product_registers =
        d->module->program->debugged ? NULL : find_product_registers(function->ptx);
    d->homes = g_new0(Operand, function->ptx->register_bits->len + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(d->free_homes); i++)
        d->free_homes[i] = g_array_new(FALSE, FALSE, sizeof(Operand));
    d->first_basic_block = kernel->basic_blocks->len;
    g_array_set_size(kernel->basic_blocks, d->first_basic_block + d->flow.basic_blocks->len);

    function->entry = kernel->code->len;
    function->first_plane = kernel->plane_count;
    function->first_predicate = kernel->predicate_count;
    for (guint i = 0; i < d->flow.order->len; i++) {
        d->basic_block = g_array_index(d->flow.order, uint32_t, i);
        decode_basic_block(d);
    }
    function->plane_count = kernel->plane_count - function->first_plane;
    function->predicate_count = kernel->predicate_count - function->first_predicate;
    uint32_t kept = function->ptx->kept_registers;
    function->kept = decoder_allocate(d, (kept + 1) * sizeof(Operand));
    memcpy(function->kept, d->homes + function->ptx->register_bits->len - kept,
           kept * sizeof(Operand));

    for (size_t i = 0; i < G_N_ELEMENTS(d->free_homes); i++)
        g_array_unref(d->free_homes[i]);
    g_free(d->product_registers);
    g_free(d->homes);
    g_free(d->factors);
    g_free(d->decoded);
    g_free(d->merged);
    stalls_clear(&d->stalls);
    facts_clear(&d->facts);
    flow_clear(&d->flow);
}

static Plane *spread_constants(const GArray *values)
{
    Plane *planes = g_aligned_alloc0(2 * values->len + 1, sizeof(Plane), _Alignof(Plane));
    for (size_t i = 0; i < values->len; i++)
        FOR_LANES (lane)
            set_wide_value(&planes[2 * i], lane, g_array_index(values, uint64_t, i));
    return planes;
}

static DecodedKernel *kernel_decode(DeviceModule *module, int gpu, const PtxFunction *entry)
{
    g_autoptr(GHashTable) forms = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) indices =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) constants = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    VectorUnit unit = vector_unit();
    for (const Form *form = unit.forms; form->name; form++)
        g_hash_table_insert(forms, (void *)form->name, (void *)form);

    DecodedKernel *kernel = kernel_new(unit.access);
    Decoder d = {.module = module,
                 .gpu = gpu,
                 .kernel = kernel,
                 .forms = forms,
                 .constants = constants,
                 .constant_indices = indices,
                 .offsets = offsets};
    layout_kernel(&d, entry);
    for (guint i = 0; i < kernel->functions->len; i++)
        decode_function(&d, kernel->functions->pdata[i]);
    if (kernel->lines->len == 0)
        g_array_set_size(kernel->lines, 1);
    layout_stack(kernel);
    kernel->constants = spread_constants(constants);
    return kernel;
}

const DecodedKernel *module_kernel(DeviceModule *module, int gpu, const char *symbol)
{
    PtxFunction *entry = ptx_find_function(module->ptx, symbol);
    if (!entry || !entry->is_kernel || !entry->has_body)
        return NULL;
    GHashTable *kernels = module_instance(module, gpu)->kernels;
    if (!g_hash_table_contains(kernels, entry))
        g_hash_table_insert(kernels, entry, kernel_decode(module, gpu, entry));
    return g_hash_table_lookup(kernels, entry);
}
