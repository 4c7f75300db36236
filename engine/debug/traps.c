#include "engine/debug/traps.h"

#include "engine/base/error.h"
#include "engine/sim/machine/access.h"

static void trap_free(void *pointer)
{
    Trap *trap = pointer;
    g_free(trap->condition_text);
    expression_free(trap->condition);
    g_free(trap->file);
    g_free(trap->text);
    expression_free(trap->expression);
    g_free(trap);
}

Traps traps_new(void)
{
    return (Traps){g_ptr_array_new_with_free_func(trap_free), 0};
}

void traps_clear(Traps *traps)
{
    g_ptr_array_unref(traps->list);
}

static bool is_same_file(const char *path, const char *given)
{
    g_autofree char *first = g_path_get_basename(path), *second = g_path_get_basename(given);
    return g_str_equal(first, second);
}

/* A line without code stands for the next that has some, within one function. */
static bool suits_line(const Site *site, const char *file, uint64_t line)
{
    return is_same_file(site->file, file) && (uint64_t)site->line >= line &&
           (uint64_t)site->function->line <= line;
}

static bool suits_function(const Site *site, const char *name)
{
    const char *own = site->function->name ?: "";
    return g_str_has_prefix(own, name) && strchr("<", own[strlen(name)]);
}

bool traps_locate(const Symbols *symbols, const char *where, const char **file, int *line,
                  GError **error)
{
    const char *colon = strrchr(where, ':'), *last = colon ? colon + 1 : where;
    g_autofree char *wanted_file = colon ? g_strndup(where, (size_t)(colon - where))
                                         : g_strdup(symbols->module->program->file);
    uint64_t number;
    bool is_line = g_ascii_string_to_unsigned(last, 10, 0, UINT64_MAX, &number, NULL);
    g_autoptr(GPtrArray) points = symbols_points(symbols);
    const Site *first = NULL;
    for (guint i = 0; i < points->len; i++) {
        const Site *site = points->pdata[i];
        if (is_line ? suits_line(site, wanted_file, number) && (!first || site->line < first->line)
                    : suits_function(site, last) && !first)
            first = site;
    }
    if (!first && is_line)
        return error_set(error, ERROR_USAGE,
                         "Line %s of %s is in no function that a kernel uses. The debugger steps "
                         "through device code, not host code.",
                         last, wanted_file);
    if (!first)
        return error_set(error, ERROR_USAGE,
                         "\"%s\" is neither a line number nor a function that a kernel uses.",
                         where);
    *file = first->file;
    *line = first->line;
    return true;
}

/* A line may have several scopes, as that of a `for` has. It is enough that one knows the names. */
static bool suits_breakpoint(const Trap *trap, const Expression *condition, const Symbols *symbols,
                             const SourceNames *names, GError **error)
{
    g_autoptr(GPtrArray) points = symbols_points(symbols);
    const Site *last = NULL;
    for (guint i = 0; i < points->len; i++) {
        const Site *site = points->pdata[i];
        if (site->line != trap->line || !g_str_equal(site->file, trap->file))
            continue;
        if (expression_suits(condition, symbols, site, names, NULL))
            return true;
        last = site;
    }
    return !last || expression_suits(condition, symbols, last, names, error);
}

bool trap_set_condition(Trap *trap, const Symbols *symbols, const SourceNames *names,
                        const char *condition, GError **error)
{
    g_autoptr(Expression) parsed =
        condition ? expression_parse(condition, names->macros, error) : NULL;
    if (condition && !parsed)
        return false;
    if (parsed && trap->kind == TRAP_BREAK &&
        !suits_breakpoint(trap, parsed, symbols, names, error))
        return false;
    g_free(trap->condition_text);
    expression_free(trap->condition);
    trap->condition_text = g_strdup(condition);
    trap->condition = g_steal_pointer(&parsed);
    return true;
}

/* Takes what `trap` points to. */
static Trap *add(Traps *traps, Trap trap, const Symbols *symbols, const SourceNames *names,
                 const char *condition, GError **error)
{
    Trap *made = g_memdup2(&trap, sizeof trap);
    if (!trap_set_condition(made, symbols, names, condition, error)) {
        trap_free(made);
        return NULL;
    }
    made->number = ++traps->last_number;
    made->is_enabled = true;
    g_ptr_array_add(traps->list, made);
    return made;
}

Trap *traps_add_break(Traps *traps, const Symbols *symbols, const SourceNames *names,
                      const char *where, const char *condition, GError **error)
{
    const char *file;
    int line;
    if (!traps_locate(symbols, where, &file, &line, error))
        return NULL;
    return add(traps, (Trap){.kind = TRAP_BREAK, .file = g_strdup(file), .line = line}, symbols,
               names, condition, error);
}

static bool can_watch(const Frame *frame, const Trap *trap, const char *text, GError **error)
{
    size_t available = 0;
    if (trap->is_on_memory &&
        !access_peek(frame->thread.warp, frame->thread.lane, trap->place.address, &available))
        return error_set(error, ERROR_USAGE, "%s lies outside every array of this launch.", text);
    return trap->is_on_memory || trap->kind == TRAP_WRITE ||
           error_set(error, ERROR_USAGE,
                     "Reads can be watched only in shared and global memory, and %s is in neither.",
                     text);
}

Trap *traps_add_watch(Traps *traps, const Frame *frame, LaunchPlace place, const SourceNames *names,
                      TrapKind kind, const char *text, const char *condition, GError **error)
{
    Trap trap = {.kind = kind,
                 .set_in = place,
                 .owner = thread_id(frame->thread.warp, frame->thread.lane),
                 .function = frame->function,
                 .depth = frame->depth};
    g_autoptr(Expression) expression = expression_parse(text, names->macros, error);
    if (!expression ||
        !evaluate(&(Evaluation){.frame = frame, .names = names}, expression, &trap.place, error))
        return NULL;
    uint64_t window = trap.place.address >> 32;
    trap.is_on_memory = trap.place.in_memory && window != WINDOW_LOCAL && window != WINDOW_PARAM;
    if (!can_watch(frame, &trap, text, error))
        return NULL;
    trap.text = g_strdup(text);
    trap.expression = g_steal_pointer(&expression);
    return add(traps, trap, frame->thread.replay->symbols, names, condition, error);
}

Trap *traps_find(const Traps *traps, int number)
{
    for (guint i = 0; i < traps->list->len; i++)
        if (((Trap *)traps->list->pdata[i])->number == number)
            return traps->list->pdata[i];
    return NULL;
}

Trap *traps_at_line(const Traps *traps, const char *file, int line)
{
    for (guint i = 0; i < traps->list->len; i++) {
        Trap *trap = traps->list->pdata[i];
        if (trap->kind == TRAP_BREAK && trap->line == line && g_strcmp0(trap->file, file) == 0)
            return trap;
    }
    return NULL;
}

bool traps_any_enabled(const Traps *traps)
{
    for (guint i = 0; i < traps->list->len; i++)
        if (((Trap *)traps->list->pdata[i])->is_enabled)
            return true;
    return false;
}

bool traps_watch_a_thread(const Traps *traps)
{
    for (guint i = 0; i < traps->list->len; i++) {
        const Trap *trap = traps->list->pdata[i];
        if (trap->is_enabled && trap->kind != TRAP_BREAK && !trap->is_on_memory)
            return true;
    }
    return false;
}
