/* A client sends all the breakpoints of one file or kind at once, perhaps before the launch. */
#include "ui/dap/adapter.h"

#define FUNCTIONS "(functions)"
#define DATA "(data)"

static Trap *make_trap(Adapter *adapter, const char *group, const json_t *wish, GError **error)
{
    Debugger *debugger = adapter->session.debugger;
    const char *condition = text_at(wish, "condition"),
               *access = text_at(wish, "accessType") ?: "write";
    condition = condition && *condition ? condition : NULL;
    if (g_str_equal(group, FUNCTIONS))
        return debugger_break(debugger, text_at(wish, "name") ?: "", condition, error);
    if (g_str_equal(group, DATA))
        return debugger_watch(debugger,
                              g_str_equal(access, "write")  ? TRAP_WRITE
                              : g_str_equal(access, "read") ? TRAP_READ
                                                            : TRAP_ACCESS,
                              text_at(wish, "dataId") ?: "", condition, error);
    g_autofree char *where =
        g_strdup_printf("%s:%" JSON_INTEGER_FORMAT, group,
                        CLAMP(number_at(wish, "line"), 0, G_MAXINT) + 1 - adapter->first_line);
    return debugger_break(debugger, where, condition, error);
}

/* Gives the protocol's Breakpoint. */
static json_t *apply(Adapter *adapter, const char *group, json_t *wish)
{
    g_autoptr(GError) error = NULL;
    const Trap *trap = adapter->session.debugger ? make_trap(adapter, group, wish, &error) : NULL;
    json_t *state = json_pack("{sI sb}", "id", number_at(wish, "id"), "verified", trap != NULL);
    json_object_set_new(wish, "trap", json_integer(trap ? trap->number : 0));
    if (trap && trap->kind == TRAP_BREAK)
        json_object_set_new(state, "line", json_integer(adapter_line(adapter, trap->line)));
    else if (json_object_get(wish, "line"))
        json_object_set(state, "line", json_object_get(wish, "line"));
    if (!trap)
        json_object_set_new(
            state, "message",
            json_text(error ? error->message : "The code has not been compiled yet."));
    return state;
}

static json_t *replace_group(Adapter *adapter, const char *group, const json_t *arguments)
{
    Debugger *debugger = adapter->session.debugger;
    json_t *wish, *wishes = json_array(), *states = json_array();
    const json_t *old = json_object_get(adapter->wishes, group),
                 *new = json_object_get(arguments, "breakpoints");
    for (size_t i = 0; debugger && (wish = json_array_get(old, i)); i++)
        g_ptr_array_remove(debugger->traps.list,
                           traps_find(&debugger->traps, (int)number_at(wish, "trap")));
    for (size_t i = 0; (wish = json_array_get(new, i)); i++) {
        json_object_set_new(wish, "id", json_integer(++adapter->last_id));
        json_array_append(wishes, wish);
        json_array_append_new(states, apply(adapter, group, wish));
    }
    json_object_set_new(adapter->wishes, group, wishes);
    return json_pack("{so}", "breakpoints", states);
}

json_t *set_line_breakpoints(Adapter *adapter, const json_t *arguments, GError **error)
{
    const json_t *source = json_object_get(arguments, "source");
    const char *path = text_at(source, "path") ?: text_at(source, "name");
    if (path)
        return replace_group(adapter, path, arguments);
    error_set(error, ERROR_USAGE, "The breakpoints' source has no path.");
    return NULL;
}

json_t *set_function_breakpoints(Adapter *adapter, const json_t *arguments,
                                 G_GNUC_UNUSED GError **error)
{
    return replace_group(adapter, FUNCTIONS, arguments);
}

json_t *set_data_breakpoints(Adapter *adapter, const json_t *arguments,
                             G_GNUC_UNUSED GError **error)
{
    return replace_group(adapter, DATA, arguments);
}

void breakpoints_apply_all(Adapter *adapter)
{
    json_t *wish;
    for (void *at = json_object_iter(adapter->wishes); at;
         at = json_object_iter_next(adapter->wishes, at))
        for (size_t i = 0; (wish = json_array_get(json_object_iter_value(at), i)); i++)
            wire_announce(&adapter->wire, "breakpoint",
                          json_pack("{ss so}", "reason", "changed", "breakpoint",
                                    apply(adapter, json_object_iter_key(at), wish)));
}

json_int_t breakpoint_id(const Adapter *adapter, int trap)
{
    json_t *wish;
    for (void *at = json_object_iter(adapter->wishes); at;
         at = json_object_iter_next(adapter->wishes, at))
        for (size_t i = 0; (wish = json_array_get(json_object_iter_value(at), i)); i++)
            if (number_at(wish, "trap") == trap)
                return number_at(wish, "id");
    return 0;
}
