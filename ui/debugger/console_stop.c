/* What the console says when the debugger has stopped. */
#include "ui/debugger/verbs.h"

void console_add_news(Console *console, StyledText *out)
{
    Debugger *debugger = console->debugger;
    for (guint i = 0; i < debugger->news->len; i++)
        view_sighting(&g_array_index(debugger->news, Sighting, i), out, console->width);
    g_array_set_size(debugger->news, 0);
    GString *said = debugger->history.said;
    for (const char *at = said->str, *end; *at; at = *end ? end + 1 : end) {
        end = strchrnul(at, '\n');
        line_add_bytes(styled_add_line(out), STYLE_PLAIN, at, (size_t)(end - at));
    }
    g_string_truncate(said, 0);
}

int console_add_source(const Console *console, const char *file, int first, int last,
                       StyledText *out)
{
    g_autoptr(StyledText) source = view_source(console->debugger, file);
    last = MIN(last, source ? (int)source->len : 0);
    for (int number = MAX(first, 1); number <= last; number++) {
        Line *line = styled_add_line(out);
        line_addf(line, STYLE_MUTED, "%-5d ", number);
        line_append(line, styled_line(source, number - 1));
    }
    return last;
}

void console_add_displays(const Console *console, StyledText *out)
{
    for (guint i = 0; i < console->displays->len; i++) {
        const char *text = console->displays->pdata[i];
        Value value;
        if (!text || !debugger_evaluate(console->debugger, text, &value, NULL))
            continue;
        g_autofree char *shown = value_to_text(debugger_thread(console->debugger), value, 0);
        line_addf(styled_add_line(out), STYLE_PLAIN, "%u: %s = %s", i + 1, text, shown);
    }
}

static void add_launch(Console *console, StyledText *out)
{
    const Debugger *debugger = console->debugger;
    if (console->shown_launch == debugger->launch)
        return;
    g_autofree char *title = launch_title(debugger_launch(debugger));
    line_addf(styled_add_line(out), STYLE_MUTED, "[Launch %u: %s]", debugger->launch + 1, title);
    console->shown_launch = debugger->launch;
    console->shown_function = NULL;
}

static void add_activity(Console *console, StyledText *out)
{
    Thread thread = debugger_thread(console->debugger);
    const Replay *replay = thread.replay;
    if (thread_state(thread) != LANE_ACTIVE) {
        g_autofree char *doing = thread_describe_state(thread);
        line_addf(styled_add_line(out), STYLE_MUTED, "[This thread %s.]", doing);
        return;
    }
    uint32_t threads = MIN(replay->plan.block_threads - thread.warp->index * WARP_SIZE, WARP_SIZE);
    uint32_t idle = ALL_LANES >> (WARP_SIZE - threads) & ~replay->now.lanes;
    g_autofree char *active = lane_set_text(replay->now.lanes);
    if (idle != console->shown_lanes)
        line_addf(styled_add_line(out), STYLE_MUTED,
                  idle ? "[Active lanes: %s]" : "[All lanes are active]", active);
    console->shown_lanes = idle;
}

static void add_place(Console *console, bool is_at_trap, StyledText *out)
{
    const Debugger *debugger = console->debugger;
    const Stop *stop = &debugger->stop;
    Frame frame = {0};
    bool has_frame = debugger_frame(debugger, &frame, NULL);
    bool is_new = frame.function != console->shown_function ||
                  frame.depth != console->shown_depth ||
                  memcmp(&stop->thread, &console->shown_thread, sizeof stop->thread) != 0;
    if (is_new || is_at_trap) {
        Line *line = styled_add_line(out);
        g_autofree char *thread = selected_thread_text(debugger);
        if (is_at_trap)
            line_addf(line, STYLE_ACCENT | STYLE_BOLD, "%s %d, ",
                      stop->was_temporary ? "Temporary breakpoint" : "Breakpoint", stop->trap);
        if (has_frame)
            view_frame(&frame, false, line);
        line_addf(line, STYLE_PLAIN, has_frame ? ", %s" : "%s", thread);
        console->shown_lanes = 0;
    }
    console->shown_thread = stop->thread;
    console->shown_function = frame.function;
    console->shown_depth = frame.depth;
    add_activity(console, out);
    if (has_frame)
        console_add_source(console, frame.file, frame.line, frame.line, out);
    console_add_displays(console, out);
}

void console_add_place(Console *console, StyledText *out)
{
    console->has_moved = true;
    console->listed = 0;
    console->shown_function = NULL;
    console_add_news(console, out);
    if (console->is_quiet)
        return;
    add_launch(console, out);
    add_place(console, false, out);
}

void console_add_stop(Console *console, Direction direction, StyledText *out)
{
    const Stop *stop = &console->debugger->stop;
    console->has_moved = true;
    console->listed = 0;
    console_add_news(console, out);
    if (!console->is_quiet)
        add_launch(console, out);
    view_reason(console->debugger, direction, out, console->width);
    if (stop->reason != STOP_ARRIVED)
        console->shown_function = NULL;
    if (!console->is_quiet)
        add_place(console, stop->reason == STOP_BREAKPOINT, out);
    else if (stop->reason == STOP_BREAKPOINT)
        line_addf(styled_add_line(out), STYLE_ACCENT | STYLE_BOLD, "Breakpoint %d.", stop->trap);
}
