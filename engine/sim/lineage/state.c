#include "engine/sim/lineage/state.h"

#include "engine/sim/decode/facts.h"
#include "engine/sim/machine/twin.h"

static void note_result(void *context, G_GNUC_UNUSED uint32_t index, bool is_set)
{
    ((Rule *)context)->has_result |= is_set;
}

static Rule rule_for(const DecodedKernel *kernel, const Instruction *in)
{
    CountedInstruction counted = g_array_index(kernel->counted, CountedInstruction, in->origin);
    Opcode op;
    opcode_split(counted.ptx->opcode, &op);
    Rule rule = {.ptx = counted.ptx,
                 .function = kernel_basic_block(kernel, counted.basic_block)->function,
                 .mnemonic = op.mnemonic,
                 .type = op.types[0] ?: type_named("b32"),
                 .adds = opcode_take(&op, "add"),
                 .replaces = opcode_take(&op, "exch")};
    rule.source_type = op.types[1] ?: rule.type;
    instruction_visit_registers(rule.ptx, note_result, &rule);
    for (Function *const *each = (Function **)kernel->functions->pdata;
         (*each)->ptx != rule.function; each++)
        rule.first_register += (*each)->ptx->register_bits->len;
    return rule;
}

Moment moment_of(Tracer *tracer, Warp *warp, const Instruction *in)
{
    Rule *rule = &tracer->rules[in->origin];
    if (!rule->ptx)
        *rule = rule_for(tracer->plan->kernel, in);
    WarpLabels *labels = warp->notes[tracer->slot];
    if (!labels) {
        labels = warp->notes[tracer->slot] = g_new0(WarpLabels, 1);
        labels->registers = g_new0(Label *, tracer->register_count + 1);
        g_ptr_array_add(tracer->warps, labels);
    }
    return (Moment){tracer, warp, labels, in, rule};
}

void tracer_free(void *context)
{
    Tracer *tracer = context;
    for (guint i = 0; i < tracer->warps->len; i++) {
        WarpLabels *labels = tracer->warps->pdata[i];
        for (uint32_t r = 0; r < tracer->register_count; r++)
            g_free(labels->registers[r]);
        g_free(labels->registers);
        g_free(labels->local);
        g_free(labels);
    }
    g_ptr_array_unref(tracer->warps);
    g_ptr_array_unref(tracer->shared);
    g_free(tracer->rules);
    g_free(tracer);
}

/* ---- Nodes ---- */

static SharedShape shape_of(const Tracer *tracer, const SharedVariable *variable)
{
    SharedShape shape = {0};
    if (!variable || variable->dynamic || !tracer->lineage->wants_shapes)
        return shape;
    const DwarfType *type = twin_variable_type(twin_of(tracer->plan->launch->module),
                                               variable->ptx->name, variable->ptx->bytes);
    for (; type && type->kind == DWARF_ARRAY && shape.rank < G_N_ELEMENTS(shape.extents);
         type = type->target)
        shape.extents[shape.rank++] = (uint32_t)MAX(type->count, 1);
    shape.element_bytes = type ? (uint32_t)type->bytes : 0;
    return shape;
}

void moment_use_memory(const Moment *at, const LineageArea *area, const SharedVariable *variable)
{
    const void *memory = area ? (const void *)area : variable;
    if (at->rule->site && at->rule->memory == memory)
        return;
    const GridPlan *plan = at->tracer->plan;
    SourceLine place = kernel_line(plan->kernel, at->in->line);
    g_autofree char *shared = variable ? variable_source_name(variable->ptx->name) : NULL;
    LineageSite site = {.kernel = g_intern_string(plan->launch->kernel->name),
                        .file = g_intern_string(place.file),
                        .line = place.line,
                        .called_from = place.called_from,
                        .launch = at->tracer->launch,
                        .grid = plan->launch->grid,
                        .block = plan->launch->block,
                        .area = area,
                        .shared = g_intern_string(shared),
                        .shape = shape_of(at->tracer, variable)};
    at->rule->site = lineage_add_site(at->tracer->lineage, &site);
    at->rule->memory = memory;
}

LineageNode moment_node(const Moment *at, NodeKind kind, uint32_t lane)
{
    if (!at->rule->site)
        moment_use_memory(at, NULL, NULL);
    const Block *block = at->warp->block;
    Dim3 grid = at->tracer->plan->launch->grid;
    return (LineageNode){.kind = (uint8_t)kind,
                         .site = at->rule->site,
                         .block = (block->position.z * grid.y + block->position.y) * grid.x +
                                  block->position.x,
                         .thread = (uint16_t)(at->warp->index * WARP_SIZE + lane)};
}

void label_set_add(LabelSet *set, Label label)
{
    for (uint32_t i = set->count; i-- > 0;)
        if (set->items[i] == label)
            return;
    if (label != NO_LABEL && set->count < MAX_PARENTS)
        set->items[set->count++] = label;
}

Label label_set_make(const Moment *at, NodeKind kind, uint32_t lane, const LabelSet *set)
{
    return set->count == 0 ? NO_LABEL
                           : lineage_add(at->tracer->lineage, moment_node(at, kind, lane),
                                         set->items, set->count);
}

Label label_set_join(const Moment *at, uint32_t lane, const LabelSet *set)
{
    return set->count == 1 ? set->items[0] : label_set_make(at, NODE_COMPUTE, lane, set);
}

/* ---- Registers ---- */

const PtxOperand *operand_item(const PtxOperand *operand, uint32_t index)
{
    if (operand->kind != PTX_LIST)
        return index == 0 ? operand : NULL;
    return index < operand->count ? &operand->items[index] : NULL;
}

uint32_t register_bytes(const Moment *at, const PtxOperand *operand)
{
    if (!operand || operand->kind != PTX_REGISTER)
        return 0;
    return (at->rule->function->register_bits->data[operand->index] + 7U) / 8;
}

static Label **labels_of(const Moment *at, const PtxOperand *operand)
{
    return &at->labels->registers[at->rule->first_register + operand->index];
}

bool operand_has_labels(const Moment *at, const PtxOperand *operand)
{
    for (uint32_t i = 0; operand->kind == PTX_LIST && i < operand->count; i++)
        if (operand_has_labels(at, &operand->items[i]))
            return true;
    return operand->kind == PTX_REGISTER && *labels_of(at, operand);
}

Label register_label(const Moment *at, const PtxOperand *operand, uint32_t lane, uint32_t byte)
{
    uint32_t bytes = register_bytes(at, operand);
    const Label *labels = byte < bytes ? *labels_of(at, operand) : NULL;
    return labels ? labels[lane * bytes + byte] : NO_LABEL;
}

void register_set_label(const Moment *at, const PtxOperand *operand, uint32_t lane, uint32_t byte,
                        Label label)
{
    uint32_t bytes = register_bytes(at, operand);
    if (byte >= bytes)
        return;
    Label **labels = labels_of(at, operand);
    if (!*labels && label != NO_LABEL)
        *labels = lineage_allocate(at->tracer->lineage, (uint64_t)WARP_SIZE * bytes);
    if (*labels)
        (*labels)[lane * bytes + byte] = label;
}

void operand_fill(const Moment *at, const PtxOperand *operand, uint32_t lane, Label label)
{
    for (uint32_t i = 0; operand->kind == PTX_LIST && i < operand->count; i++)
        operand_fill(at, &operand->items[i], lane, label);
    for (uint32_t byte = 0, bytes = register_bytes(at, operand); byte < bytes; byte++)
        register_set_label(at, operand, lane, byte, label);
}

void operand_collect(const Moment *at, const PtxOperand *operand, uint32_t lane, LabelSet *set)
{
    for (uint32_t i = 0; operand->kind == PTX_LIST && i < operand->count; i++)
        operand_collect(at, &operand->items[i], lane, set);
    for (uint32_t byte = 0, bytes = register_bytes(at, operand); byte < bytes; byte++)
        label_set_add(set, register_label(at, operand, lane, byte));
}

void value_read(const Moment *at, ValueShape shape, uint32_t lane, Label *labels)
{
    for (uint32_t byte = 0; byte < shape.bytes; byte++)
        labels[byte] = register_label(at, operand_item(shape.list, byte / shape.item_bytes), lane,
                                      byte % shape.item_bytes);
}

void value_write(const Moment *at, ValueShape shape, uint32_t lane, const Label *labels)
{
    for (uint32_t first = 0; first < shape.bytes; first += shape.item_bytes) {
        const PtxOperand *item = operand_item(shape.list, first / shape.item_bytes);
        Label sign =
            at->rule->type->kind == KIND_SIGNED ? labels[first + shape.item_bytes - 1] : NO_LABEL;
        for (uint32_t byte = 0, bytes = register_bytes(at, item); byte < bytes; byte++)
            register_set_label(at, item, lane, byte,
                               byte < shape.item_bytes ? labels[first + byte] : sign);
    }
}
