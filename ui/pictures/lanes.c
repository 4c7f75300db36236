/* One warp's way through the kernel: a row for each line that it ran, with the lanes that took
 * part. The items are the rows. */
#include "ui/pictures/drawing.h"

enum { NUMBER_WIDTH = 6, COUNT_WIDTH = 7, FEWEST_CODE_COLUMNS = 12 };

static GPtrArray *steps_of(const Scene *scene, int warp)
{
    const GArray *trace = scene_launch(scene)->trace;
    GPtrArray *steps = g_ptr_array_new();
    for (guint i = 0; i < trace->len; i++) {
        TraceEvent *event = &g_array_index(trace, TraceEvent, i);
        if (event->kind == TRACE_LANES && event->warp == warp)
            g_ptr_array_add(steps, event);
    }
    return steps;
}

static void list_stops(const Scene *scene, Axis axis, GArray *stops)
{
    const GArray *trace = scene_launch(scene)->trace;
    for (guint i = 0; i < trace->len; i++) {
        const TraceEvent *event = &g_array_index(trace, TraceEvent, i);
        if (event->kind == TRACE_LANES && axis == AXIS_WARP)
            stops_add(stops, event->warp);
        else if (event->kind == TRACE_LANES && event->warp == scene->at[AXIS_WARP])
            stops_add(stops, (int)stops->len);
    }
}

static int active_count(const TraceEvent *step)
{
    return __builtin_popcount(step->active);
}

static void aim(Scene *scene, int line)
{
    const GArray *trace = scene_launch(scene)->trace;
    int rows[MAX_BLOCK_THREADS / WARP_SIZE] = {0};
    int64_t best = -1;
    for (guint i = 0; i < trace->len; i++) {
        const TraceEvent *step = &g_array_index(trace, TraceEvent, i);
        if (step->kind != TRACE_LANES)
            continue;
        int64_t score = (int64_t)step->cost * (WARP_SIZE - active_count(step)) +
                        (step->line == line ? INT32_MAX : 0);
        if (score > best) {
            best = score;
            scene->at[AXIS_WARP] = step->warp;
            scene->at[AXIS_ITEM] = rows[step->warp];
        }
        rows[step->warp]++;
    }
}

static int line_in_view(const Scene *scene)
{
    g_autoptr(GPtrArray) steps = steps_of(scene, scene->at[AXIS_WARP]);
    const TraceEvent *step = steps->pdata[scene->at[AXIS_ITEM]];
    return own_line(scene->report, step->file, step->line);
}

static void add_step(Line *row, const Report *report, const TraceEvent *step, int code_width)
{
    line_addf(row, STYLE_MUTED, "%4d ", step->line);
    if (code_width > 0) {
        add_code(row, report, step->file, step->line, code_width - 1);
        line_add(row, STYLE_PLAIN, " ");
    }
    add_lane_strip(row, step->active == UINT32_MAX ? STYLE_SERIES : STYLE_WARNING, "▇",
                   step->active);
    line_addf(row, STYLE_PLAIN, "%*s", COUNT_WIDTH, spell_number(step->cost).text);
}

/* The lanes of a stretch that runs after others' without any of them. */
static const TraceEvent *find_other_side(const GPtrArray *steps, int chosen)
{
    const TraceEvent *step = steps->pdata[chosen], *other = NULL;
    for (int direction = -1; direction <= 1; direction += 2) {
        for (int i = chosen; i >= 0 && i < (int)steps->len; i += direction) {
            const TraceEvent *each = steps->pdata[i];
            if (each->active != step->active && each->active & step->active)
                break;
            if (each->active != step->active && (!other || each->cost > other->cost))
                other = each;
        }
    }
    return other;
}

static void notice(Drawing *out, const GPtrArray *steps, int chosen)
{
    const TraceEvent *step = steps->pdata[chosen], *other = find_other_side(steps, chosen);
    double used = 0, issued = 0;
    for (guint i = 0; i < steps->len; i++) {
        const TraceEvent *each = steps->pdata[i];
        used += (double)each->cost * active_count(each);
        issued += (double)each->cost * WARP_SIZE;
    }
    if (used == issued) {
        drawing_notice(out, "All 32 lanes stay together, so every instruction does full work.");
        return;
    }
    int percent = (int)(100 * used / issued);
    if (other)
        drawing_notice(out,
                       "The lanes take turns: %d run line %d and %d run line %d, so %d%% of this "
                       "warp's lane slots do work.",
                       active_count(step), step->line, active_count(other), other->line, percent);
    else if (step->active == UINT32_MAX)
        drawing_notice(out,
                       "All the lanes run line %d, but elsewhere some sit idle, so %d%% of this "
                       "warp's lane slots do work.",
                       step->line, percent);
    else
        drawing_notice(out,
                       "Line %d runs with %d of 32 lanes, and takes as long as with all, so %d%% "
                       "of this warp's lane slots do work.",
                       step->line, active_count(step), percent);
}

static void draw(const Scene *scene, Drawing *out)
{
    g_autoptr(GPtrArray) steps = steps_of(scene, scene->at[AXIS_WARP]);
    g_autofree char *launch = scene_launch_name(scene);
    int chosen = scene->at[AXIS_ITEM], count = (int)steps->len;
    drawing_title(out, "Lanes", "counted", "warp %d of %s", scene->at[AXIS_WARP], launch);
    int code_width = out->width - NUMBER_WIDTH - WARP_SIZE - COUNT_WIDTH;
    if (code_width < FEWEST_CODE_COLUMNS) {
        const TraceEvent *step = steps->pdata[chosen];
        drawing_source(out, scene->report, step->file, step->line);
        code_width = 0;
    }
    Line *header = drawing_row(out);
    line_addf(header, STYLE_MUTED, "%-*s", NUMBER_WIDTH + code_width, " line");
    add_ruler(header, 1);
    line_addf(header, STYLE_MUTED, "%*s", COUNT_WIDTH, "instr.");

    Window window = window_around(chosen, count, drawing_rows_left(out));
    for (int i = window.first; i < window.end; i++) {
        Line *row = window_row(out, window, i);
        add_step(row, scene->report, steps->pdata[i], code_width);
        if (i == chosen)
            line_mark(row, 0, row->width, STYLE_PANEL | STYLE_BOLD);
    }
    drawing_key(out, STYLE_SERIES, "▇", "active lane");
    drawing_key(out, STYLE_BORDER, "·", "idle lane");
    drawing_key(out, STYLE_PLAIN, "↓", "time; rounds with the same lanes are summed");
    notice(out, steps, chosen);
}

const Picture lanes_picture = {.name = "Lanes",
                               .axes = {"step", "warp"},
                               .of_one_launch = true,
                               .stops = list_stops,
                               .aim = aim,
                               .line = line_in_view,
                               .draw = draw};
