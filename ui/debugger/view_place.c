#include "engine/debug/values/names.h"
#include "ui/debugger/views.h"
#include "ui/styled/highlight.h"

StyledText *view_source(const Debugger *debugger, const char *file)
{
    g_autofree char *text = debugger_read_file(debugger, file);
    if (!text)
        return NULL;
    StyledText *lines = styled_new();
    const Language *cuda = language_named("cuda");
    bool in_comment = false;
    for (const char *at = text, *end; *at; at = *end ? end + 1 : end) {
        end = strchrnul(at, '\n');
        in_comment =
            highlight_line(styled_add_line(lines), cuda, at, (size_t)(end - at), in_comment, 0);
    }
    return lines;
}

static char *shape_text(Dim3 shape)
{
    if (shape.z > 1)
        return g_strdup_printf("(%u, %u, %u)", shape.x, shape.y, shape.z);
    return g_strdup_printf(shape.y > 1 ? "(%u, %u)" : "%u", shape.x, shape.y);
}

char *launch_title(const PastLaunch *launch)
{
    if (!launch->image)
        return g_strdup("forgotten, for lack of room");
    const Launch *own = &launch->image->launch;
    g_autofree char *grid = shape_text(own->grid), *block = shape_text(own->block);
    GString *title = g_string_new(NULL);
    g_string_printf(title, "%s<<<%s, %s>>>", own->kernel->name, grid, block);
    if (launch->image->build->options.gpu_count > 1)
        g_string_append_printf(title, " on GPU %d", own->gpu);
    if (launch->case_name)
        g_string_append_printf(title, ", case \"%s\"", launch->case_name);
    return g_string_free(title, FALSE);
}

char *selected_thread_text(const Debugger *debugger)
{
    ThreadId id = debugger->stop.thread;
    g_autofree char *name = thread_name(&debugger->replay->launch, id);
    return g_strdup_printf("%s (warp %u, lane %u)", name, id.warp, id.lane);
}

void view_frame(const Frame *frame, bool with_arguments, Line *line)
{
    g_autoptr(GPtrArray) variables = names_in_frame(frame);
    g_autofree char *file = g_path_get_basename(frame->file);
    int shown = 0;
    line_add(line, STYLE_BOLD, frame->function->name ?: "?");
    for (guint i = 0; with_arguments && i < variables->len; i++) {
        const DwarfVariable *variable = variables->pdata[i];
        if (!variable->is_parameter)
            continue;
        g_autofree char *text =
            type_is_scalar(variable->type->kind == DWARF_REFERENCE ? variable->type->target
                                                                   : variable->type)
                ? names_value_text(frame, variable)
                : g_strdup("...");
        line_addf(line, STYLE_PLAIN, "%s%s=%s", shown++ ? ", " : " (", variable->name, text);
    }
    line_addf(line, STYLE_PLAIN, "%s at %s:%d", shown ? ")" : "", file, frame->line);
}

void view_sighting(const Sighting *sighting, StyledText *out, int width)
{
    const Finding *finding = sighting->finding;
    bool is_error = finding->severity == SEVERITY_ERROR;
    g_autoptr(Line) lead = line_new();
    line_addf(lead, (is_error ? STYLE_BAD : STYLE_WARNING) | STYLE_BOLD,
              "%s, %s, at line %d: ", is_error ? "Error" : "Warning",
              finding_kind_name(finding->kind), finding->line);
    styled_add_paragraph(out, lead, STYLE_PLAIN, finding->message, 2,
                         (Wrapping){width, BREAK_BETWEEN_WORDS});
}

static void add_change(const Stop *stop, Direction direction, StyledText *out)
{
    const Change *change = &stop->change;
    bool is_forwards = direction == FORWARDS;
    const char *wording =
        !*change->before ? (is_forwards ? "line %d has read it" : "line %d is about to read it")
        : is_forwards    ? "line %d has set it"
                         : "line %d is about to set it";
    Line *line = styled_add_line(out);
    line_addf(line, STYLE_ACCENT | STYLE_BOLD, "Watchpoint %d: %s", stop->trap, change->what);
    line_add(line, STYLE_PLAIN, "; ");
    line_addf(line, STYLE_PLAIN, wording, change->line);
    if (!*change->before) {
        line_addf(styled_add_line(out), STYLE_PLAIN, "Value = %s", change->after);
        return;
    }
    /* As in gdb, the new value is the one that it has now. */
    line_addf(styled_add_line(out), STYLE_PLAIN, "Old value = %s",
              is_forwards ? change->before : change->after);
    line_addf(styled_add_line(out), STYLE_PLAIN, "New value = %s",
              is_forwards ? change->after : change->before);
}

void view_reason(const Debugger *debugger, Direction direction, StyledText *out, int width)
{
    static const char *const remarks[STOP_INTERRUPTED + 1] = {
        [STOP_THREAD_ENDED] = "That thread has returned. This is the next to run.",
        [STOP_THREAD_BEGAN] = "That thread began there. This one ran before it.",
        [STOP_START] = "This is the start: there is nothing earlier.",
        [STOP_END] = "This is the end: the last line that ran. You can go back from here.",
        [STOP_INTERRUPTED] = "Interrupted."};
    const Stop *stop = &debugger->stop;
    if (remarks[stop->reason])
        styled_add_prose(out, STYLE_WARNING, remarks[stop->reason], 0, width);
    if (stop->reason == STOP_WATCHPOINT)
        add_change(stop, direction, out);
    if (stop->reason != STOP_FINDING)
        return;
    view_sighting(&stop->sighting, out, width);
    if (stop->sighting.finding->advice)
        styled_add_prose(out, STYLE_MUTED, stop->sighting.finding->advice, 2, width);
}
