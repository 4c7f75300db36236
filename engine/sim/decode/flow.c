#include "engine/sim/decode/flow.h"

#include "engine/sim/code/instructions.h"

#define NONE UINT32_MAX

/* What ordering needs to know about a basic block. */
typedef struct {
    uint32_t rank;  /* in reverse postorder; NONE when it cannot be reached */
    uint32_t loop;  /* the header of the innermost loop around it, not counting its own */
    uint32_t latch; /* of the loop that it heads */
    GArray *predecessors;
    GArray *members; /* the nodes whose `loop` it is, by rank */
} Node;

static GArray *indices_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

static uint32_t index_at(const GArray *indices, guint position)
{
    return g_array_index(indices, uint32_t, position);
}

static bool ends_basic_block(const PtxInstruction *instruction)
{
    return instruction_has(instruction, OP_JUMPS | OP_CALLS);
}

static uint32_t add_basic_block(Flow *flow, uint32_t start, uint32_t end)
{
    BasicBlock basic_block = {.start = start, .end = end, .successors = indices_new()};
    g_array_append_val(flow->basic_blocks, basic_block);
    return flow->basic_blocks->len - 1;
}

static void add_target(const PtxFunction *function, const uint32_t *basic_block_at,
                       BasicBlock *basic_block, const PtxOperand *target)
{
    if (target->label >= 0)
        g_array_append_val(
            basic_block->successors,
            basic_block_at[g_array_index(function->labels, PtxLabel, target->label).position]);
}

static void link_basic_block(const PtxFunction *function, const uint32_t *basic_block_at,
                             BasicBlock *basic_block)
{
    const PtxInstruction *last = instruction_at(function, basic_block->end - 1);
    if (instruction_is(last, PTX_BRA) && last->operand_count == 1)
        add_target(function, basic_block_at, basic_block, last->operands);
    if (instruction_is(last, PTX_BRX) && last->operand_count == 2 && last->operands[1].label >= 0) {
        PtxOperand table =
            g_array_index(function->labels, PtxLabel, last->operands[1].label).targets;
        for (uint32_t i = 0; i < table.count; i++)
            add_target(function, basic_block_at, basic_block, &table.items[i]);
    }
    basic_block->falls_through = last->guard >= 0 || !instruction_has(last, OP_JUMPS);
    if (basic_block->falls_through)
        g_array_append_val(basic_block->successors, basic_block_at[basic_block->end]);
}

/* The last basic block is empty: running off the function's end returns. */
static void split_basic_blocks(Flow *flow, const PtxFunction *function)
{
    uint32_t count = function->instructions->len;
    g_autofree bool *is_label = g_new0(bool, count + 1);
    g_autofree uint32_t *basic_block_at = g_new(uint32_t, count + 1);
    for (guint i = 0; i < function->labels->len; i++)
        is_label[g_array_index(function->labels, PtxLabel, i).position] = true;
    for (uint32_t start = 0, end = 1; end <= count; end++) {
        if (end < count && !is_label[end] && !ends_basic_block(instruction_at(function, end - 1)))
            continue;
        basic_block_at[start] = add_basic_block(flow, start, end);
        start = end;
    }
    basic_block_at[count] = add_basic_block(flow, count, count);
    for (uint32_t i = 0; i < basic_block_at[count]; i++)
        link_basic_block(function, basic_block_at, flow_basic_block(flow, i));
}

/* The reachable basic blocks in reverse postorder. */
static GArray *rank_basic_blocks(const Flow *flow, Node *nodes)
{
    GArray *ranked = indices_new();
    g_autofree uint32_t *stack = g_new0(uint32_t, flow->basic_blocks->len);
    g_autofree uint32_t *next_edge = g_new0(uint32_t, flow->basic_blocks->len);
    nodes[0].rank = 0;
    for (uint32_t depth = 1; depth > 0;) {
        uint32_t at = stack[depth - 1];
        const GArray *successors = flow_basic_block(flow, at)->successors;
        if (next_edge[at] == successors->len) {
            g_array_prepend_val(ranked, at);
            depth--;
            continue;
        }
        uint32_t to = index_at(successors, next_edge[at]++);
        g_array_append_val(nodes[to].predecessors, at);
        if (nodes[to].rank == NONE) {
            nodes[to].rank = 0;
            stack[depth++] = to;
        }
    }
    for (uint32_t rank = 0; rank < ranked->len; rank++)
        nodes[index_at(ranked, rank)].rank = rank;
    return ranked;
}

/* Walks back from the jumps to `header`. Inner loops are known by now and count as one node. */
static void find_loop(Node *nodes, uint32_t header)
{
    g_autoptr(GArray) pending = g_array_copy(nodes[header].predecessors);
    for (guint i = 0; i < pending->len; i++) {
        uint32_t at = index_at(pending, i);
        while (nodes[at].loop != NONE)
            at = nodes[at].loop;
        if (nodes[at].rank <= nodes[header].rank)
            continue;
        nodes[at].loop = header;
        g_array_append_vals(pending, nodes[at].predecessors->data, nodes[at].predecessors->len);
    }
}

static void route_through_latches(Flow *flow, Node *nodes, uint32_t from)
{
    GArray *successors = flow_basic_block(flow, from)->successors;
    for (guint i = 0; i < successors->len; i++) {
        uint32_t header = index_at(successors, i), end = flow_basic_block(flow, from)->end;
        if (nodes[header].rank > nodes[from].rank)
            continue;
        flow_basic_block(flow, from)->loops_to_itself |= header == from;
        if (nodes[header].latch == NONE) {
            nodes[header].latch = add_basic_block(flow, end, end);
            BasicBlock *latch = flow_basic_block(flow, nodes[header].latch);
            latch->is_latch = latch->falls_through = true;
            g_array_append_val(latch->successors, header);
        }
        g_array_index(successors, uint32_t, i) = nodes[header].latch;
    }
}

static void place(Flow *flow, const Node *nodes, uint32_t index)
{
    g_array_append_val(flow->order, index);
    for (guint i = 0; i < nodes[index].members->len; i++)
        place(flow, nodes, index_at(nodes[index].members, i));
    if (nodes[index].latch != NONE)
        g_array_append_val(flow->order, nodes[index].latch);
}

Flow flow_of(const PtxFunction *function)
{
    Flow flow = {g_array_new(FALSE, FALSE, sizeof(BasicBlock)), indices_new()};
    split_basic_blocks(&flow, function);
    guint count = flow.basic_blocks->len;
    g_autofree Node *nodes = g_new(Node, count);
    for (guint i = 0; i < count; i++)
        nodes[i] = (Node){NONE, NONE, NONE, indices_new(), indices_new()};

    g_autoptr(GArray) ranked = rank_basic_blocks(&flow, nodes);
    for (guint i = ranked->len; i-- > 0;) {
        find_loop(nodes, index_at(ranked, i));
        route_through_latches(&flow, nodes, index_at(ranked, i));
    }
    for (guint i = 0; i < ranked->len; i++) {
        uint32_t index = index_at(ranked, i);
        if (nodes[index].loop != NONE)
            g_array_append_val(nodes[nodes[index].loop].members, index);
    }
    for (guint i = 0; i < ranked->len; i++)
        if (nodes[index_at(ranked, i)].loop == NONE)
            place(&flow, nodes, index_at(ranked, i));

    for (guint i = 0; i < count; i++) {
        g_array_unref(nodes[i].predecessors);
        g_array_unref(nodes[i].members);
    }
    return flow;
}

void flow_clear(Flow *flow)
{
    for (guint i = 0; i < flow->basic_blocks->len; i++)
        g_array_unref(flow_basic_block(flow, i)->successors);
    g_array_unref(flow->basic_blocks);
    g_array_unref(flow->order);
}
