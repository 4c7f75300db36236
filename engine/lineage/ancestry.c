#include "engine/lineage/ancestry.h"

#include <stdlib.h>

typedef struct {
    const Lineage *lineage;
    Ancestry *ancestry;
    uint8_t *uses; /* these two as in Ancestry, but of each node */
    float *weights;
    bool is_sum;
} Sweep;

static void reach(Sweep *sweep, Label label, SourceUse use, float weight)
{
    if (label == NO_LABEL)
        return;
    bool is_source = label_is_source(label);
    uint8_t *known = is_source ? &sweep->ancestry->uses[label_source(label)] : &sweep->uses[label];
    *known = MAX(*known, use);
    *(is_source ? &sweep->ancestry->weights[label_source(label)] : &sweep->weights[label]) +=
        weight;
}

/* False unless they are two different sources, or functions of those. */
static bool note_pair(Sweep *sweep, Label left, Label right)
{
    Label a = lineage_sole_source(sweep->lineage, left),
          b = lineage_sole_source(sweep->lineage, right);
    SourcePair pair = {label_source(MIN(a, b)), label_source(MAX(a, b))};
    if (a != NO_LABEL && b != NO_LABEL)
        g_array_append_val(sweep->ancestry->pairs, pair);
    return a != NO_LABEL && b != NO_LABEL && a != b;
}

static void note_tensor_pairs(Sweep *sweep, const Label *factors)
{
    const Lineage *lineage = sweep->lineage;
    const LineageNode *row = lineage_node(lineage, factors[0]),
                      *column = lineage_node(lineage, factors[1]);
    g_assert(row->parent_count == column->parent_count);
    for (uint32_t term = 0; term < row->parent_count; term++)
        note_pair(sweep, lineage_parents(lineage, row)[term],
                  lineage_parents(lineage, column)[term]);
}

static void note_operation(Sweep *sweep, Label label)
{
    const LineageNode *node = lineage_node(sweep->lineage, label);
    const Label *parents = lineage_parents(sweep->lineage, node);
    Ancestry *ancestry = sweep->ancestry;
    switch ((NodeKind)node->kind) {
    case NODE_MULTIPLY: sweep->is_sum &= note_pair(sweep, parents[0], parents[1]); break;
    case NODE_TENSOR: note_tensor_pairs(sweep, parents); break;
    case NODE_TRUNCATE:
        ancestry->truncation = ancestry->truncation ?: label;
        sweep->is_sum = false;
        break;
    case NODE_NARROW: ancestry->narrowing = ancestry->narrowing ?: label; break;
    case NODE_HOST: ancestry->is_partial = true; break;
    case NODE_ATOMIC:
    case NODE_COMPUTE:
    case NODE_INDEX: sweep->is_sum = false; break;
    default: break;
    }
}

static float factor_of(const LineageNode *node, uint32_t parent)
{
    if (node->kind == NODE_SCALE && parent == 0)
        return node->factor;
    return node->kind == NODE_SUBTRACT && parent == 1 ? -1 : 1;
}

static void visit(Sweep *sweep, Label label)
{
    const LineageNode *node = lineage_node(sweep->lineage, label);
    bool feeds = sweep->uses[label] == USE_FEEDS && node->kind != NODE_STEER;
    if (feeds)
        note_operation(sweep, label);
    for (uint32_t i = 0; i < node->parent_count; i++)
        reach(sweep, lineage_parents(sweep->lineage, node)[i], feeds ? USE_FEEDS : USE_STEERS,
              feeds ? sweep->weights[label] * factor_of(node, i) : 0);
}

static int compare_pairs(const void *left, const void *right)
{
    const SourcePair *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->second > b->second) - (a->second < b->second);
}

static void sort_distinct(GArray *pairs)
{
    g_array_sort(pairs, compare_pairs);
    SourcePair *all = (SourcePair *)(void *)pairs->data;
    guint kept = 0;
    for (guint i = 0; i < pairs->len; i++)
        if (kept == 0 || compare_pairs(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    g_array_set_size(pairs, kept);
}

Ancestry ancestry_of(const Lineage *lineage, Label value)
{
    g_assert(!lineage->is_full);
    Ancestry ancestry = {.uses = g_new0(uint8_t, lineage->source_count + 1),
                         .weights = g_new0(float, lineage->source_count + 1),
                         .pairs = g_array_new(FALSE, FALSE, sizeof(SourcePair))};
    Label last = label_is_node(value) ? value : NO_LABEL;
    g_autofree uint8_t *uses = g_new0(uint8_t, last + 1);
    g_autofree float *weights = g_new0(float, last + 1);
    Sweep sweep = {lineage, &ancestry, uses, weights, .is_sum = true};
    reach(&sweep, value, USE_FEEDS, 1);
    for (Label label = last; label != NO_LABEL; label--)
        if (uses[label] != USE_NONE)
            visit(&sweep, label);
    sort_distinct(ancestry.pairs);
    if (!sweep.is_sum)
        g_clear_pointer(&ancestry.weights, g_free);
    return ancestry;
}

void ancestry_clear(Ancestry *ancestry)
{
    g_clear_pointer(&ancestry->uses, g_free);
    g_clear_pointer(&ancestry->weights, g_free);
    g_clear_pointer(&ancestry->pairs, g_array_unref);
}

bool ancestry_has_pair(const Ancestry *ancestry, SourcePair pair)
{
    return g_array_binary_search(ancestry->pairs, &pair, compare_pairs, NULL);
}
