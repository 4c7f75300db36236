/* The tree of variables. Each thing that can be opened is a branch. */
#include "engine/debug/values/names.h"
#include "ui/dap/adapter.h"

#include <inttypes.h>

enum { MOST_UNPAGED = 1024, LONGEST_SUMMARY = 200 };

typedef enum {
    BRANCH_LOCALS,
    BRANCH_WARP,  /* the variables again, each a BRANCH_LANES */
    BRANCH_LANES, /* `text` in each lane */
    BRANCH_VALUE, /* the parts of `value`, which is `text` */
} BranchKind;

typedef struct {
    BranchKind kind;
    Frame frame;
    Value value;
    char *text;
} Branch;

static void branch_clear(void *branch)
{
    g_free(((Branch *)branch)->text);
}

void variables_forget(Adapter *adapter)
{
    g_clear_pointer(&adapter->branches, g_array_unref);
}

static json_int_t add_branch(Adapter *adapter, BranchKind kind, const Frame *frame, Value value,
                             const char *text)
{
    if (!adapter->branches) {
        adapter->branches = g_array_new(FALSE, FALSE, sizeof(Branch));
        g_array_set_clear_func(adapter->branches, branch_clear);
    }
    g_array_append_vals(adapter->branches, &(Branch){kind, *frame, value, g_strdup(text)}, 1);
    return adapter->branches->len;
}

static const Branch *branch_at(const Adapter *adapter, const json_t *arguments)
{
    json_int_t reference = number_at(arguments, "variablesReference");
    return adapter->branches && reference > 0 && reference <= adapter->branches->len
               ? &g_array_index(adapter->branches, Branch, reference - 1)
               : NULL;
}

/* A pointer opens as the rest of the array that it points into. */
static uint64_t element_count(Thread thread, Value value, Value *first)
{
    Number pointer;
    *first = value;
    first->type = value.type->target;
    if (value.type->kind == DWARF_ARRAY)
        return value.type->count;
    if (value.type->kind != DWARF_POINTER || value_fetch(thread, value, &pointer) != CONTENTS_KNOWN)
        return 0;
    *first = value_at(value.type->target, pointer.bits);
    return value_extent(thread, first->type, first->address);
}

static json_t *summary(const char *text)
{
    g_autofree char *cut =
        strlen(text) > LONGEST_SUMMARY ? g_strdup_printf("%.*s...", LONGEST_SUMMARY, text) : NULL;
    return json_text(cut ?: text);
}

/* `key` is where the protocol wants the value's text. */
static json_t *describe_value(Adapter *adapter, const Frame *frame, Value value, const char *text,
                              const char *key)
{
    Value first;
    uint64_t count = element_count(frame->thread, value, &first);
    bool opens = count > 0 || (value.type->kind == DWARF_STRUCT && !type_is_scalar(value.type));
    g_autofree char *shown = value_to_text(frame->thread, value, 0);
    json_t *description = json_pack(
        "{so so sI}", key, summary(shown), "type", json_text(value.type->name),
        "variablesReference", opens ? add_branch(adapter, BRANCH_VALUE, frame, value, text) : 0);
    if (count > 0)
        json_object_set_new(description, "indexedVariables",
                            json_integer((json_int_t)MIN(count, G_MAXINT)));
    return description;
}

static void add_value(Adapter *adapter, json_t *list, const Frame *frame, Value value,
                      const char *name, const char *text)
{
    json_t *variable = describe_value(adapter, frame, value, text, "value");
    json_object_set_new(variable, "name", json_text(name));
    json_object_set_new(variable, "evaluateName", json_text(text));
    json_array_append_new(list, variable);
}

static void add_row(json_t *list, const char *name, const char *text, json_int_t reference)
{
    json_array_append_new(list, json_pack("{so so sI}", "name", json_text(name), "value",
                                          summary(text), "variablesReference", reference));
}

static void add_locals(Adapter *adapter, const Frame *frame, json_t *list)
{
    g_autoptr(GPtrArray) variables = names_in_frame(frame);
    Value value;
    for (const char *const *name = (const char *const[]){"threadIdx", "blockIdx", NULL}; *name;
         name++)
        if (names_builtin(frame->thread, *name, &value))
            add_value(adapter, list, frame, value, *name, *name);
    for (guint i = 0; i < variables->len; i++) {
        const DwarfVariable *variable = variables->pdata[i];
        if (names_value(frame, variable, &value))
            add_value(adapter, list, frame, value, variable->name, variable->name);
    }
}

/* "-" for a lane that has none. */
static char *text_in_lane(const Adapter *adapter, const Frame *frame, uint32_t lane,
                          const char *text)
{
    Frame own;
    Value value;
    return frame_in_lane(frame, lane, &own) &&
                   evaluate_text(&own, &adapter->session.debugger->names, text, &value, NULL)
               ? value_to_text(own.thread, value, 0)
               : g_strdup("-");
}

static void add_warp(Adapter *adapter, const Frame *frame, json_t *list)
{
    g_autoptr(GPtrArray) variables = names_in_frame(frame);
    for (guint i = 0; i < variables->len; i++) {
        const DwarfVariable *variable = variables->pdata[i];
        if (!type_is_scalar(variable->type) || variable->type->kind == DWARF_POINTER)
            continue;
        g_autoptr(GString) row = g_string_new(NULL);
        g_autofree char *own = text_in_lane(adapter, frame, frame->thread.lane, variable->name);
        bool is_uniform = true;
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
            g_autofree char *text = text_in_lane(adapter, frame, lane, variable->name);
            g_string_append_printf(row, lane ? " %s" : "%s", text);
            is_uniform &= g_str_equal(text, own);
        }
        if (is_uniform)
            g_string_printf(row, "%s in every lane", own);
        add_row(list, variable->name, row->str,
                add_branch(adapter, BRANCH_LANES, frame, (Value){0}, variable->name));
    }
}

static void add_lanes(const Adapter *adapter, const Branch *branch, json_t *list)
{
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        Thread thread = thread_in_lane(branch->frame.thread, lane);
        g_autofree char *name = g_strdup_printf("lane %u", lane);
        g_autofree char *text = text_in_lane(adapter, &branch->frame, lane, branch->text);
        g_autofree char *doing = thread_describe_state(thread);
        g_autofree char *shown =
            g_strdup_printf(thread_state(thread) == LANE_ACTIVE ? "%s" : "%s (%s)", text, doing);
        add_row(list, name, shown, 0);
    }
}

static char *part_text(const char *whole, const char *part)
{
    bool is_plain = g_regex_match_simple("^[\\w.\\[\\]]+$", whole, 0, 0);
    return g_strdup_printf(is_plain ? "%s%s%s" : "(%s)%s%s", whole, *part == '[' ? "" : ".", part);
}

static void add_members(Adapter *adapter, const Branch *branch, Value whole, json_t *list)
{
    for (guint i = 0; whole.type->kind == DWARF_STRUCT && i < whole.type->members->len; i++) {
        const DwarfMember *member = dwarf_member_at(whole.type, i);
        Value part = value_member(branch->frame.thread, whole, member);
        g_autofree char *text = member->name ? part_text(branch->text, member->name) : NULL;
        if (text)
            add_value(adapter, list, &branch->frame, part, member->name, text);
        else
            add_members(adapter, branch, part, list);
    }
}

static void add_parts(Adapter *adapter, const Branch *branch, const json_t *arguments, json_t *list)
{
    Value first;
    uint64_t all = element_count(branch->frame.thread, branch->value, &first);
    uint64_t start = (uint64_t)MAX(number_at(arguments, "start"), 0);
    uint64_t count =
        (uint64_t)CLAMP(number_at(arguments, "count"), 0, 16 * MOST_UNPAGED) ?: MOST_UNPAGED;
    const char *filter = text_at(arguments, "filter") ?: "";
    for (uint64_t i = start; i < MIN(start + count, all) && !g_str_equal(filter, "named"); i++) {
        g_autofree char *name = g_strdup_printf("[%" PRIu64 "]", i),
                        *text = part_text(branch->text, name);
        add_value(adapter, list, &branch->frame,
                  value_part(first, first.type, i * first.type->bytes), name, text);
    }
    add_members(adapter, branch, branch->value, list);
}

json_t *list_scopes(Adapter *adapter, const json_t *arguments, GError **error)
{
    Frame frame;
    if (!adapter_frame(adapter, number_at(arguments, "frameId"), &frame, error))
        return NULL;
    json_int_t locals = add_branch(adapter, BRANCH_LOCALS, &frame, (Value){0}, NULL);
    json_int_t warp = add_branch(adapter, BRANCH_WARP, &frame, (Value){0}, NULL);
    return json_pack("{s[{ss ss sI sb} {ss sI sb}]}", "scopes", "name", "Locals",
                     "presentationHint", "locals", "variablesReference", locals, "expensive", false,
                     "name", "All lanes", "variablesReference", warp, "expensive", false);
}

json_t *list_variables(Adapter *adapter, const json_t *arguments, GError **error)
{
    if (!branch_at(adapter, arguments)) {
        error_set(error, ERROR_USAGE, "Those variables are from before the last move.");
        return NULL;
    }
    Branch branch = *branch_at(adapter, arguments); /* the list of them is about to grow */
    json_t *list = json_array();
    switch (branch.kind) {
    case BRANCH_LOCALS: add_locals(adapter, &branch.frame, list); break;
    case BRANCH_WARP: add_warp(adapter, &branch.frame, list); break;
    case BRANCH_LANES: add_lanes(adapter, &branch, list); break;
    default: add_parts(adapter, &branch, arguments, list);
    }
    return json_pack("{so}", "variables", list);
}

json_t *evaluate_expression(Adapter *adapter, const json_t *arguments, GError **error)
{
    const char *text = text_at(arguments, "expression") ?: "";
    Frame frame;
    Value value;
    return adapter_frame(adapter, number_at(arguments, "frameId"), &frame, error) &&
                   evaluate_text(&frame, &adapter->session.debugger->names, text, &value, error)
               ? describe_value(adapter, &frame, value, text, "result")
               : NULL;
}

json_t *describe_data_breakpoint(Adapter *adapter, const json_t *arguments,
                                 G_GNUC_UNUSED GError **error)
{
    const Branch *parent = branch_at(adapter, arguments);
    const char *name = text_at(arguments, "name") ?: "";
    g_autofree char *text =
        parent && parent->kind == BRANCH_VALUE ? part_text(parent->text, name) : g_strdup(name);
    Value value;
    g_autoptr(GError) problem = NULL;
    if (!debugger_evaluate(adapter->session.debugger, text, &value, &problem))
        return json_pack("{sn so}", "dataId", "description", json_text(problem->message));
    return json_pack("{so so s[sss]}", "dataId", json_text(text), "description", json_text(text),
                     "accessTypes", "write", "read", "readWrite");
}
