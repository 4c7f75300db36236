#include "engine/grade/why/steps.h"

#include <inttypes.h>

/* With as many coordinates as the shape has dimensions. */
static char *position_text(Dim3 shape, uint64_t index)
{
    Dim3 at = dim3_position(shape, index);
    return shape.z > 1   ? g_strdup_printf("(%u, %u, %u)", at.x, at.y, at.z)
           : shape.y > 1 ? g_strdup_printf("(%u, %u)", at.x, at.y)
                         : g_strdup_printf("%u", at.x);
}

/* Or the name of the call, in host code. */
static char *thread_name(const LineageSite *site, const LineageNode *node, bool with_block)
{
    if (!site->kernel)
        return g_strdup(site->call);
    g_autofree char *thread = position_text(site->block, node->thread),
                    *block = position_text(site->grid, node->block);
    return with_block ? g_strdup_printf("Thread %s of block %s", thread, block)
                      : g_strdup_printf("Thread %s", thread);
}

static void place_step(WhyStep *step, const LineageSite *site, const LineageNode *node)
{
    *step = (WhyStep){.file = g_strdup(site->file),
                      .line = site->line,
                      .called_from = site->called_from,
                      .kernel = g_strdup(site->kernel)};
    if (site->kernel) {
        step->block = dim3_position(site->grid, node->block);
        step->thread = dim3_position(site->block, node->thread);
    }
}

static bool is_atomic(const LineageNode *node)
{
    return node->kind == NODE_ATOMIC || node->kind == NODE_ATOMIC_ADD;
}

/* Copies only brought it home. */
static Label maker_of(const Lineage *lineage, Label label)
{
    for (;;) {
        const LineageNode *node = lineage_node(lineage, label);
        Label parent = node->kind == NODE_COPY ? lineage_parents(lineage, node)[0] : NO_LABEL;
        if (!label_is_node(parent) || lineage_node(lineage, parent)->kind == NODE_HOST)
            return label;
        label = parent;
    }
}

WhyStep *steps_describe_store(const Lineage *lineage, Label store, const char *element)
{
    const LineageNode *node = lineage_node(lineage, maker_of(lineage, store));
    const LineageSite *site = lineage_site(lineage, node);
    WhyStep *step = g_new(WhyStep, 1);
    place_step(step, site, node);
    if (node->kind == NODE_HOST) {
        step->text = g_strdup_printf("Your host code stored %s.", element);
        return step;
    }
    g_autofree char *thread = thread_name(site, node, true);
    step->text = g_strdup_printf(is_atomic(node) ? "%s was the last to update %s, on line %d."
                                                 : "%s stored %s on line %d.",
                                 thread, element, site->line);
    return step;
}

typedef struct {
    const Lineage *lineage;
    const GArray *route;
    guint at;
    const LineageNode *node;
    const LineageSite *site;
} Walk;

static Label previous_label(const Walk *walk)
{
    return g_array_index(walk->route, Label, walk->at - 1);
}

static char *shared_element_name(const LineageSite *site, uint32_t index)
{
    GString *name = g_string_new(NULL);
    for (uint32_t i = site->shape.rank; i-- > 0; index /= site->shape.extents[i]) {
        g_autofree char *subscript = g_strdup_printf("[%u]", index % site->shape.extents[i]);
        g_string_prepend(name, subscript);
    }
    return g_string_free(g_string_prepend(name, site->shared), FALSE);
}

static char *place_name(const Walk *walk)
{
    if (walk->site->area)
        return lineage_element_name(walk->site->area, walk->node->place);
    if (walk->site->shape.element_bytes > 0)
        return shared_element_name(walk->site, walk->node->place);
    if (walk->site->shared)
        return g_strdup_printf("element %u of shared %s", walk->node->place, walk->site->shared);
    return g_strdup("a table");
}

/* What the value on the route is multiplied by, if that is one element. */
static char *partner_name(const Walk *walk)
{
    const Label *parents = lineage_parents(walk->lineage, walk->node);
    Label other = parents[parents[0] == previous_label(walk)];
    Label source = lineage_sole_source(walk->lineage, other);
    return source == NO_LABEL ? NULL : lineage_source_name(walk->lineage, label_source(source));
}

static char *describe_factor(const Walk *walk)
{
    const Label *parents = lineage_parents(walk->lineage, walk->node);
    uint32_t depth = 0, line = walk->node->place;
    while (parents[depth] != previous_label(walk))
        depth++;
    return line <= INT32_MAX
               ? g_strdup_printf("The Tensor Core takes it as row %u, column %u of its A.", line,
                                 depth)
               : g_strdup_printf("The Tensor Core takes it as row %u, column %u of its B.", depth,
                                 ~line);
}

static char *describe_product(const Walk *walk, const char *who)
{
    const Label *parents = lineage_parents(walk->lineage, walk->node);
    if (parents[0] != previous_label(walk) && parents[1] != previous_label(walk))
        return NULL;
    g_autofree char *partner = partner_name(walk);
    return partner ? g_strdup_printf("%s multiplies that by %s.", who, partner) : NULL;
}

/* NULL for arithmetic that says nothing more than its line does. */
static char *describe_node(const Walk *walk, const char *who)
{
    g_autofree char *place = place_name(walk);
    bool is_passed_on = lineage_parents(walk->lineage, walk->node)[0] == previous_label(walk);
    switch ((NodeKind)walk->node->kind) {
    case NODE_LOAD:
        return g_strdup_printf(
            !is_passed_on || walk->at == 1 ? "%s loads %s." : "%s loads that from %s.", who, place);
    case NODE_STORE:
        return g_strdup_printf(is_passed_on ? "%s stores that in %s." : "%s stores to %s.", who,
                               place);
    case NODE_COPY: return g_strdup_printf("%s puts that in %s.", who, place);
    case NODE_ATOMIC_ADD: return g_strdup_printf("%s adds to %s atomically.", who, place);
    case NODE_ATOMIC: return g_strdup_printf("%s updates %s atomically.", who, place);
    case NODE_SHUFFLE:
        return g_strdup_printf("%s gets that from lane %u by a shuffle.", who, walk->node->place);
    case NODE_MULTIPLY: return describe_product(walk, who);
    case NODE_SCALE:
        return is_passed_on
                   ? g_strdup_printf("%s multiplies that by %.4g.", who, walk->node->factor)
                   : NULL;
    case NODE_FACTORS: return describe_factor(walk);
    case NODE_TRUNCATE: return g_strdup_printf("%s converts that to an integer.", who);
    case NODE_NARROW: return g_strdup_printf("%s rounds that to a narrower type.", who);
    case NODE_INDEX: return g_strdup_printf("%s uses that as an index.", who);
    default: return NULL;
    }
}

/* Those who update a word later only carry the value along. */
static bool is_bystander(const Walk *walk)
{
    const Label *parents = lineage_parents(walk->lineage, walk->node);
    return is_atomic(walk->node) && parents[walk->node->parent_count - 1] == previous_label(walk);
}

static bool is_same_launch_and_block(const Walk *a, const Walk *b)
{
    if (a->node && (a->site->call || b->site->call))
        return a->node->site == b->node->site;
    return a->node && a->site->launch == b->site->launch && a->node->block == b->node->block;
}

static bool is_on_same_line(const LineageSite *a, const LineageSite *b)
{
    return a->line == b->line && a->called_from == b->called_from && a->file == b->file;
}

/* `spoken` is the last node that has had a sentence. */
static void add_sentence(GString *text, const Walk *walk, Walk *spoken)
{
    bool same_block = is_same_launch_and_block(spoken, walk);
    bool same_thread = same_block && spoken->node->thread == walk->node->thread &&
                       spoken->node->kind != NODE_FACTORS;
    g_autofree char *who =
        same_thread
            ? g_strdup("It")
            : thread_name(walk->site, walk->node, !same_block && dim3_volume(walk->site->grid) > 1);
    g_autofree char *sentence = describe_node(walk, who);
    g_string_append_printf(text, text->len ? " %s" : "%s", sentence);
    *spoken = *walk;
}

/* A loop may come back to a line many times. Its first and last deeds there are enough. */
static char *describe_line(const GArray *walks, Walk *spoken)
{
    enum { AT_EACH_END = 2 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < walks->len; i++) {
        const Walk *walk = &g_array_index(walks, Walk, i);
        if (i < AT_EACH_END || i + AT_EACH_END >= walks->len) {
            add_sentence(text, walk, spoken);
        } else if (i == AT_EACH_END) {
            g_string_append(text, " …");
            spoken->node = NULL;
        }
    }
    return text->len ? g_strdup(text->str) : NULL;
}

/* A thread that takes a word and puts it back has not moved it. */
static bool returns_to(const Walk *store, const Walk *load)
{
    return store->node->kind == NODE_STORE && load->node->kind == NODE_LOAD &&
           store->node->thread == load->node->thread && store->node->place == load->node->place &&
           store->site->area == load->site->area && store->site->shared == load->site->shared;
}

static void add_deed(GArray *walks, const Walk *walk)
{
    g_autofree char *sentence = describe_node(walk, "");
    if (walks->len > 0 && returns_to(walk, &g_array_index(walks, Walk, walks->len - 1)) &&
        walk->at > 2 && walk->at + 1 < walk->route->len)
        g_array_set_size(walks, walks->len - 1);
    else if (sentence)
        g_array_append_vals(walks, walk, 1);
}

static Walk walk_to(const Lineage *lineage, const GArray *route, guint at)
{
    const LineageNode *node = lineage_node(lineage, g_array_index(route, Label, at));
    return (Walk){lineage, route, at, node, lineage_site(lineage, node)};
}

void steps_describe_route(const Lineage *lineage, const GArray *route, WhyElement *element)
{
    Walk spoken = {0};
    for (guint at = 1; at < route->len;) {
        Walk first = walk_to(lineage, route, at);
        g_autoptr(GArray) walks = g_array_new(FALSE, FALSE, sizeof(Walk));
        bool is_carried = true;
        for (; at < route->len; at++) {
            Walk walk = walk_to(lineage, route, at);
            if (!is_on_same_line(first.site, walk.site))
                break;
            is_carried &= is_bystander(&walk);
            if (!is_bystander(&walk))
                add_deed(walks, &walk);
        }
        if (is_carried)
            continue;
        WhyStep *step = why_add_step(element);
        place_step(step, first.site, first.node);
        step->text = describe_line(walks, &spoken);
    }
}
