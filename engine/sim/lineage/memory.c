/* Loads, stores, atomics and copies. Each run of bytes with one label is one value, and gets one
 * node. A thread's own stack passes labels on as they are. */
#include "engine/sim/lineage/state.h"

#include "engine/sim/machine/access.h"

static Stretch in_shared(const Moment *at, Block *block, uint32_t address, uint32_t bytes)
{
    Tracer *tracer = at->tracer;
    void **labels = &block->notes[tracer->slot];
    if (!*labels && (*labels = lineage_allocate(tracer->lineage, block->shared.bytes)))
        g_ptr_array_add(tracer->shared, *labels);
    if (!*labels || (uint64_t)address + bytes > block->shared.bytes)
        return (Stretch){0};
    const SharedVariable *variable = shared_variable_near(tracer->plan->kernel, address);
    moment_use_memory(at, NULL, variable);
    return (Stretch){(Label *)*labels + address,
                     .offset = address - (variable ? variable->address : 0)};
}

static Stretch in_stack(const Moment *at, uint32_t lane, uint32_t address, uint32_t bytes)
{
    uint64_t stack_bytes = at->tracer->plan->kernel->stack_bytes;
    Label **labels = &at->labels->local;
    if (!*labels)
        *labels = lineage_allocate(at->tracer->lineage, WARP_SIZE * stack_bytes);
    if (!*labels || (uint64_t)address + bytes > stack_bytes)
        return (Stretch){0};
    return (Stretch){*labels + lane * stack_bytes + address, .is_private = true};
}

static Stretch in_global(const Moment *at, uint64_t address, uint32_t bytes)
{
    Lineage *lineage = at->tracer->lineage;
    LineageArea *area = lineage_find_area(lineage, address);
    const Allocation *allocation =
        area ? NULL : memory_holding(&at->tracer->plan->simulator->memory, address, bytes);
    if (allocation)
        area = lineage_add_area(lineage, (LineageArea){allocation->base, allocation->bytes,
                                                       (uint32_t)allocation->element_bytes,
                                                       .name = allocation->name});
    if (!area || address - area->address + bytes > area->bytes)
        return (Stretch){0};
    moment_use_memory(at, area, NULL);
    uint64_t offset = address - area->address;
    return (Stretch){area->labels + offset, offset, .area = area};
}

Stretch stretch_at(const Moment *at, PtxSpace space, uint64_t address, uint32_t bytes,
                   uint32_t lane)
{
    uint64_t window = space == PTX_SPACE_GENERIC ? address >> 32 : 0;
    if (space == PTX_SPACE_SHARED || window == WINDOW_SHARED)
        return in_shared(at, at->warp->block, (uint32_t)address, bytes);
    if (space == PTX_SPACE_LOCAL || window == WINDOW_LOCAL)
        return in_stack(at, lane, (uint32_t)address, bytes);
    if (space == PTX_SPACE_PARAM || window == WINDOW_PARAM)
        return (Stretch){.is_private = true};
    return in_global(at, address, bytes);
}

/* Memory that has no type is taken to hold elements as large as this value. */
static LineageNode node_in(const Moment *at, NodeKind kind, uint32_t lane, Stretch memory,
                           uint32_t value_bytes)
{
    LineageNode node = moment_node(at, kind, lane);
    bool has_type = memory.area && (memory.area->is_source || memory.area->element_bytes > 1);
    uint32_t element_bytes = has_type
                                 ? memory.area->element_bytes
                                 : lineage_site(at->tracer->lineage, &node)->shape.element_bytes;
    node.place = (uint32_t)(memory.offset / (element_bytes ?: value_bytes));
    return node;
}

/* Two elements of a vector may be one value. */
static uint32_t value_length(const Moment *at, const Label *labels, uint32_t bytes)
{
    bool is_typed = at->rule->mnemonic == PTX_LD || at->rule->mnemonic == PTX_ST;
    return (uint32_t)labels_run_length(
        labels, is_typed ? MIN(bytes, (uint32_t)at->rule->type->bits / 8) : bytes);
}

void stretch_load(const Moment *at, Stretch from, uint32_t lane, Label index, Label *to,
                  uint32_t bytes)
{
    static const Label unlabelled[MAX_VALUE_BYTES];
    const Label *labels = from.labels ?: unlabelled;
    for (uint32_t done = 0, length; done < bytes; done += length, from.offset += length) {
        length = value_length(at, labels + done, bytes - done);
        Label parents[] = {labels[done], index}, label = labels[done];
        if (index != NO_LABEL || (label != NO_LABEL && !from.is_private))
            label = lineage_add(at->tracer->lineage, node_in(at, NODE_LOAD, lane, from, length),
                                parents, 1 + (index != NO_LABEL));
        labels_set(to + done, length, label);
    }
}

/* Even a constant gets a node in an area, to say who stored it. */
void stretch_store(const Moment *at, Stretch to, uint32_t lane, Label index, const Label *from,
                   uint32_t bytes)
{
    Label steering = to.is_private ? NO_LABEL : at->labels->steering[lane];
    for (uint32_t done = 0, length; to.labels && done < bytes;
         done += length, to.offset += length) {
        length = value_length(at, from + done, bytes - done);
        Label parents[] = {from[done], index, steering}, label = from[done];
        bool has_parent = (label | index | steering) != NO_LABEL;
        if (!to.is_private && (has_parent || to.area))
            label = lineage_add(at->tracer->lineage, node_in(at, NODE_STORE, lane, to, length),
                                parents, G_N_ELEMENTS(parents));
        labels_set(to.labels + done, length, label);
    }
}

static Label join_labels(const Moment *at, uint32_t lane, const Label *labels, uint32_t bytes)
{
    LabelSet set;
    set.count = 0;
    for (uint32_t byte = 0; byte < bytes; byte++)
        label_set_add(&set, labels[byte]);
    return label_set_join(at, lane, &set);
}

static void stretch_update(const Moment *at, Stretch memory, uint32_t lane, Label index,
                           Label operand, uint32_t bytes)
{
    if (!memory.labels)
        return;
    Label old = at->rule->replaces ? NO_LABEL : join_labels(at, lane, memory.labels, bytes);
    Label parents[] = {operand, index, at->labels->steering[lane], old};
    NodeKind kind = at->rule->adds ? NODE_ATOMIC_ADD : NODE_ATOMIC;
    labels_set(memory.labels, bytes,
               lineage_add(at->tracer->lineage, node_in(at, kind, lane, memory, bytes), parents,
                           G_N_ELEMENTS(parents)));
}

static Label index_of(const Moment *at, uint32_t operand, uint32_t lane)
{
    LabelSet set;
    set.count = 0;
    operand_collect(at, &at->rule->ptx->operands[operand], lane, &set);
    return label_set_make(at, NODE_INDEX, lane, &set);
}

static void trace_atomic(const Moment *at, Stretch memory, uint32_t lane, uint32_t bytes)
{
    const PtxInstruction *ptx = at->rule->ptx;
    uint32_t address = at->rule->mnemonic == PTX_ATOM;
    Label index = index_of(at, address, lane), old[MAX_VALUE_BYTES];
    LabelSet operands;
    operands.count = 0;
    for (uint32_t i = address + 1; i < ptx->operand_count; i++)
        operand_collect(at, &ptx->operands[i], lane, &operands);
    Label operand = label_set_join(at, lane, &operands);
    if (at->in->memory.flags & ACCESS_OBSERVES) {
        stretch_load(at, memory, lane, index, old, bytes);
        operand_fill(at, &ptx->operands[0], lane, join_labels(at, lane, old, bytes));
    }
    stretch_update(at, memory, lane, index, operand, bytes);
}

/* A copy reads and then writes 16 bytes a lane, and may take the global side in pieces. */
static void trace_copy(const Moment *at, const Request *request, Stretch memory, uint32_t lane)
{
    const MemoryDetail *detail = request->detail;
    bool is_shared = detail->space == PTX_SPACE_SHARED;
    int64_t piece = is_shared ? 0 : detail->offset - at->in->memory.offset;
    g_assert(piece >= 0 && piece + detail->width <= COPY_BYTES);
    Label *labels = at->labels->in_transit[lane] + piece;
    uint32_t thread = request_lane(request, lane);
    if (detail->flags & ACCESS_ATOMIC)
        stretch_update(at, memory, thread, NO_LABEL, join_labels(at, thread, labels, detail->width),
                       detail->width);
    else if (detail->flags & ACCESS_WRITES)
        stretch_store(at, memory, thread, NO_LABEL, labels, detail->width);
    else
        stretch_load(at, memory, thread, NO_LABEL, labels, detail->width);
    /* What the next copy leaves unread is filled with a constant. */
    if (detail->flags & ACCESS_WRITES)
        labels_set(labels, detail->width, NO_LABEL);
}

static void trace_lane(const Moment *at, const Request *request, Stretch memory, uint32_t lane)
{
    const MemoryDetail *detail = request->detail;
    const PtxOperand *operands = at->rule->ptx->operands;
    Label labels[MAX_VALUE_BYTES];
    if (at->rule->mnemonic == PTX_CP) {
        trace_copy(at, request, memory, lane);
    } else if (detail->flags & ACCESS_ATOMIC) {
        trace_atomic(at, memory, lane, detail->width);
    } else if (detail->flags & ACCESS_WRITES) {
        value_read(at, (ValueShape){&operands[1], detail->width, detail->element_bytes}, lane,
                   labels);
        stretch_store(at, memory, lane, index_of(at, 0, lane), labels, detail->width);
    } else {
        stretch_load(at, memory, lane, index_of(at, 1, lane), labels, detail->width);
        value_write(at, (ValueShape){&operands[0], detail->width, detail->element_bytes}, lane,
                    labels);
    }
}

/* The requests of Tensor Core instructions are followed by element instead: see tensor.c. */
static bool is_followed(const Moment *at)
{
    Mnemonic mnemonic = at->rule->mnemonic;
    return !at->tracer->lineage->is_full &&
           (mnemonic == PTX_LD || mnemonic == PTX_LDU || mnemonic == PTX_ST ||
            mnemonic == PTX_ATOM || mnemonic == PTX_RED || mnemonic == PTX_CP);
}

void trace_access(void *context, const AccessEvent *event)
{
    const Request *request = event->request;
    Moment at = moment_of(context, event->warp, request->in);
    FOR_ACTIVE_LANES (lane, is_followed(&at) ? event->pattern->key.mask : 0)
        trace_lane(&at, request,
                   stretch_at(&at, event->space, access_lane_address(event, lane),
                              request->detail->width, lane),
                   lane);
}

void trace_remote_access(void *context, const RemoteAccessEvent *event)
{
    const Request *request = event->request;
    Moment at = moment_of(context, event->warp, request->in);
    if (is_followed(&at))
        trace_lane(&at, request,
                   in_shared(&at, event->owner, event->address, request->detail->width),
                   event->lane);
}

void trace_frame_copy(void *context, const FrameCopyEvent *event)
{
    Moment at = moment_of(context, event->warp, event->in);
    Stretch to = in_stack(&at, event->lane, event->to, event->bytes),
            from = in_stack(&at, event->lane, event->from, event->bytes);
    if (to.labels && from.labels)
        memmove(to.labels, from.labels, event->bytes * sizeof(Label));
}
