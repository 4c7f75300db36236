#include "engine/lineage/route.h"

typedef struct {
    const Lineage *lineage;
    Label source;
    uint32_t *lengths; /* of the route to each node; 0 where there is none */
} Spread;

static uint32_t length_to(const Spread *spread, Label label)
{
    return label_is_source(label) ? label == spread->source : spread->lengths[label];
}

static Label nearest_parent(const Spread *spread, Label label)
{
    const LineageNode *node = lineage_node(spread->lineage, label);
    Label best = NO_LABEL;
    for (uint32_t i = 0; node->kind != NODE_STEER && i < node->parent_count; i++) {
        Label parent = lineage_parents(spread->lineage, node)[i];
        uint32_t length = length_to(spread, parent);
        if (length > 0 && (best == NO_LABEL || length < length_to(spread, best)))
            best = parent;
    }
    return best;
}

static Spread spread_from(const Lineage *lineage, uint32_t source)
{
    g_assert(!lineage->is_full);
    Spread spread = {lineage, LABEL_SOURCE | source, g_new0(uint32_t, lineage->nodes->len)};
    for (Label label = 1; label < lineage->nodes->len; label++) {
        Label parent = nearest_parent(&spread, label);
        if (parent != NO_LABEL)
            spread.lengths[label] = length_to(&spread, parent) + 1;
    }
    return spread;
}

/* Frees the spread. */
static GArray *finish_at(Spread *spread, Label end)
{
    GArray *route = g_array_new(FALSE, FALSE, sizeof(Label));
    g_array_set_size(route, length_to(spread, end));
    for (guint i = route->len; i-- > 0;) {
        g_array_index(route, Label, i) = end;
        end = i > 0 ? nearest_parent(spread, end) : NO_LABEL;
    }
    g_free(spread->lengths);
    return route;
}

GArray *route_between(const Lineage *lineage, uint32_t source, Label value)
{
    Spread spread = spread_from(lineage, source);
    return finish_at(&spread, value);
}

static Label first_result(const Spread *spread)
{
    const GPtrArray *areas = spread->lineage->areas;
    for (guint i = 0; i < areas->len; i++) {
        const LineageArea *area = areas->pdata[i];
        for (uint64_t byte = 0; area->is_source && byte < area->bytes; byte++)
            if (label_is_node(area->labels[byte]) && length_to(spread, area->labels[byte]) > 0)
                return area->labels[byte];
    }
    return NO_LABEL;
}

static Label furthest(const Spread *spread)
{
    Label best = spread->source;
    for (Label label = 1; label < spread->lineage->nodes->len; label++)
        if (spread->lengths[label] > length_to(spread, best))
            best = label;
    return best;
}

GArray *route_onwards(const Lineage *lineage, uint32_t source)
{
    Spread spread = spread_from(lineage, source);
    return finish_at(&spread, first_result(&spread) ?: furthest(&spread));
}
