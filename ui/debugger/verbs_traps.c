/* The commands for breakpoints and watchpoints. */
#include "ui/debugger/verbs.h"

#include <inttypes.h>

/* What comes before "if", and the condition or NULL. */
static GStrv split_condition(const char *text)
{
    g_autoptr(GRegex) keyword = g_regex_new("(?:^|\\s+)if\\b\\s*", 0, 0, NULL);
    return *text ? g_regex_split_full(keyword, text, -1, 0, 0, 2, NULL)
                 : g_strdupv((char *[]){"", NULL});
}

static bool set_break(const Order *order, GError **error)
{
    g_auto(GStrv) parts = split_condition(order->arguments);
    Frame frame;
    if (!*parts[0] && !debugger_frame(order->debugger, &frame, error))
        return false;
    g_autofree char *where =
        *parts[0] ? g_strdup(parts[0]) : g_strdup_printf("%s:%d", frame.file, frame.line);
    Trap *trap = debugger_break(order->debugger, where, parts[1], error);
    if (!trap)
        return false;
    trap->is_temporary = order->variant;
    g_autofree char *file = g_path_get_basename(trap->file);
    order_say(order, STYLE_PLAIN, "%s %d at %s:%d",
              trap->is_temporary ? "Temporary breakpoint" : "Breakpoint", trap->number, file,
              trap->line);
    return true;
}

static bool set_watch(const Order *order, GError **error)
{
    /* A place in memory is always watched by its address, so gdb's -l changes nothing. */
    g_auto(GStrv) flagged = g_regex_split_simple("^-l(?:ocation)?\\s+", order->arguments, 0, 0);
    g_auto(GStrv) parts = split_condition(flagged[1] ?: flagged[0]);
    const Trap *trap = debugger_watch(order->debugger, order->variant, parts[0], parts[1], error);
    if (!trap)
        return false;
    g_autofree char *thread = thread_name(&order->debugger->replay->launch, trap->owner);
    order_say(order, STYLE_PLAIN,
              trap->is_on_memory ? "Watchpoint %d: %s" : "Watchpoint %d: %s, in %s", trap->number,
              trap->text, thread);
    return true;
}

static Trap *trap_numbered(const Order *order, const char *word, GError **error)
{
    int64_t number = 0;
    g_ascii_string_to_signed(word, 10, 1, G_MAXINT, &number, NULL);
    Trap *trap = traps_find(&order->debugger->traps, (int)number);
    if (!trap)
        error_set(error, ERROR_USAGE, "There is no breakpoint or watchpoint %s.", word);
    return trap;
}

static bool set_condition(const Order *order, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(order->arguments, " \t", 2);
    Debugger *debugger = order->debugger;
    Trap *trap = trap_numbered(order, parts[0], error);
    return trap && trap_set_condition(trap, debugger->replay->symbols, &debugger->names,
                                      parts[1] ? g_strchug(parts[1]) : NULL, error);
}

enum { DELETE, DISABLE, ENABLE };

static bool change_traps(const Order *order, GError **error)
{
    GPtrArray *all = order->debugger->traps.list;
    g_auto(GStrv) words = g_regex_split_simple("[\\s,]+", order->arguments, 0, 0);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    if (!*order->arguments)
        g_ptr_array_extend(chosen, all, NULL, NULL);
    for (char **word = words; *order->arguments && *word; word++) {
        Trap *trap = trap_numbered(order, *word, error);
        if (!trap)
            return false;
        g_ptr_array_add(chosen, trap);
    }
    for (guint i = 0; i < chosen->len; i++) {
        if (order->variant == DELETE)
            g_ptr_array_remove(all, chosen->pdata[i]);
        else
            ((Trap *)chosen->pdata[i])->is_enabled = order->variant == ENABLE;
    }
    return true;
}

static bool clear(const Order *order, GError **error)
{
    GPtrArray *all = order->debugger->traps.list;
    const char *file;
    int line;
    guint before = all->len;
    if (!traps_locate(order->debugger->replay->symbols, order->arguments, &file, &line, error))
        return false;
    for (Trap *trap; (trap = traps_at_line(&order->debugger->traps, file, line));)
        g_ptr_array_remove(all, trap);
    return all->len < before ||
           error_set(error, ERROR_USAGE, "There is no breakpoint at line %d.", line);
}

static bool list_traps(const Order *order, G_GNUC_UNUSED GError **error)
{
    static const char *const kinds[] = {[TRAP_BREAK] = "breakpoint",
                                        [TRAP_WRITE] = "watchpoint",
                                        [TRAP_READ] = "read watch",
                                        [TRAP_ACCESS] = "access watch"};
    const GPtrArray *all = order->debugger->traps.list;
    order_say(order, STYLE_MUTED,
              all->len ? "Num  Type          Enb  Hits  What" : "No breakpoints or watchpoints.");
    for (guint i = 0; i < all->len; i++) {
        const Trap *trap = all->pdata[i];
        Line *line = styled_add_line(order->out);
        g_autofree char *file = trap->file ? g_path_get_basename(trap->file) : NULL;
        line_addf(line, STYLE_PLAIN, "%-4d %-13s %-4s %-5" PRIu64 " ", trap->number,
                  kinds[trap->kind], trap->is_enabled ? "y" : "n", trap->hits);
        line_addf(line, STYLE_PLAIN, file ? "%s:%d" : "%s", file ?: trap->text, trap->line);
        if (trap->condition)
            line_addf(line, STYLE_PLAIN, " if %s", trap->condition_text);
    }
    return true;
}

const Verb trap_verbs[] = {
    {"break,b,br", "[LINE] [if COND]",
     "Stop at a line or function, in the first thread that meets COND", .run = set_break,
     .variant = false},
    {"tbreak,tb", "[LINE] [if COND]", "The same, once", .run = set_break, .variant = true},
    {"watch", "EXPR [if COND]", "Stop when it changes", .run = set_watch, .variant = TRAP_WRITE},
    {"rwatch", "EXPR [if COND]", "Stop when it is read", .run = set_watch, .variant = TRAP_READ},
    {"awatch", "EXPR [if COND]", "Stop when it is read or written", .run = set_watch,
     .variant = TRAP_ACCESS},
    {"condition", "N [COND]", "Change or remove a condition", .run = set_condition},
    {"delete,d", "[N...]", "Remove these, or all", .run = change_traps, .variant = DELETE},
    {"clear", "LINE", "Remove the breakpoints at a line", .run = clear},
    {"disable,dis", "[N...]", "Turn them off", .run = change_traps, .variant = DISABLE},
    {"enable", "[N...]", "Turn them on again", .run = change_traps, .variant = ENABLE},
    {"info breakpoints,info b,info watchpoints", NULL, "List them", .run = list_traps},
    {0},
};
