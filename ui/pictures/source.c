/* The source view: every line that ran, with its share of the time, or else of the cost, and what
 * it wastes. */
#include "engine/report/advice.h"
#include "ui/pictures/drawing.h"
#include "ui/pictures/heat.h"

#include <libintl.h>

enum {
    NUMBER_WIDTH = 6,
    SHARE_WIDTH = 5,
    STALL_WIDTH = 7,
    WASTE_WIDTH = 8,
    NARROW_WASTE_WIDTH = 6
};

static void list_lines(const Scene *scene, G_GNUC_UNUSED Axis axis, GArray *stops)
{
    g_autoptr(Heat) heat = heat_new(scene);
    stops_add_range(stops, (int)heat->lines->len);
}

void heat_aim(Scene *scene, int line)
{
    g_autoptr(Heat) heat = heat_new(scene);
    scene->at[AXIS_ITEM] = heat_find(heat, line);
}

int heat_chosen_line(const Scene *scene)
{
    g_autoptr(Heat) heat = heat_new(scene);
    const LineProfile *line = heat_line(heat, scene->at[AXIS_ITEM]);
    return own_line(scene->report, line->file, line->line);
}

typedef struct {
    int code, bar, stall, waste; /* `stall` is 0 without times */
} Columns;

static void add_header(Line *row, Columns columns)
{
    static const char *const names[] = {"sectors", "banks", "lanes"};
    line_addf(row, STYLE_MUTED, "%-*s %-*s", NUMBER_WIDTH + columns.code, " line",
              columns.bar + SHARE_WIDTH, columns.stall ? "time" : "cost");
    if (columns.stall)
        add_field(row, STYLE_MUTED, " stall", columns.stall);
    for (Waste waste = 0; waste < WASTE_COUNT; waste++)
        line_addf(row, STYLE_MUTED, "%*.*s", columns.waste, columns.waste < WASTE_WIDTH ? 5 : 7,
                  waste == 0 && columns.waste < WASTE_WIDTH ? "sect." : names[waste]);
}

static void add_line(Line *row, const Heat *heat, const LineProfile *line, Columns columns)
{
    const Counters *counters = &line->counters;
    double share = heat_share(heat, line);
    line_addf(row, STYLE_MUTED, "%4d ", line->line);
    add_code(row, heat->report, line->file, line->line, columns.code);
    line_add(row, STYLE_PLAIN, " ");
    add_bar(row, STYLE_ACCENT, heat_relative_share(heat, line), columns.bar);
    line_addf(row, STYLE_PLAIN, "%4.0f%%", 100 * share);
    if (columns.stall)
        line_addf(row, STYLE_MUTED, " %-*s", columns.stall - 1,
                  share >= LEAST_TIME_SHARE
                      ? stall_word(stalls_largest(&line->stalls), heat->uses_shared)
                      : "");
    for (Waste waste = 0; waste < WASTE_COUNT; waste++) {
        g_autoptr(Line) cell = line_new();
        if (waste_factor(counters, waste) > 0)
            line_add(cell, waste_style(counters, waste), waste_spell(counters, waste).text);
        line_pad(row, STYLE_PLAIN, row->width + columns.waste - cell->width);
        line_append(row, cell);
    }
}

static void add_count(GString *list, uint64_t count, const char *one, const char *several)
{
    if (count == 0)
        return;
    g_string_append(list, list->len ? ", " : "");
    g_string_append_printf(list, ngettext(one, several, count), spell_number((double)count).text);
}

static void add_counts(Drawing *out, const LineProfile *line)
{
    const Counters *c = &line->counters;
    g_autoptr(GString) text = g_string_new(NULL);
    add_count(text, c->warp_instructions, "%s warp instruction", "%s warp instructions");
    add_count(text, c->global_load_sectors, "%s sector loaded", "%s sectors loaded");
    add_count(text, c->global_store_sectors, "%s sector stored", "%s sectors stored");
    add_count(text, c->shared_wavefronts, "%s wavefront", "%s wavefronts");
    add_count(text, c->global_atomics + c->shared_atomics, "%s atomic", "%s atomics");
    add_count(text, c->local_load_bytes + c->local_store_bytes, "%s byte of local memory",
              "%s bytes of local memory");
    add_count(text, c->async_copy_bytes, "%s byte copied asynchronously",
              "%s bytes copied asynchronously");
    add_count(text, c->constant_addresses, "%s constant address", "%s constant addresses");
    add_count(text, (uint64_t)figure_find("flops")->value(&(Totals){.counters = *c}), "%s FLOP",
              "%s FLOPs");
    add_count(text, c->divergent_branches, "%s divergent branch", "%s divergent branches");
    add_count(text, c->memory_stalls, "%s wait for memory", "%s waits for memory");
    add_count(text, c->barriers, "%s barrier arrival", "%s barrier arrivals");
    if (text->len > 0)
        drawing_prose(out, STYLE_MUTED, "Line %d: %s.", line->line, text->str);
}

static void notice_time(Drawing *out, const LineProfile *line)
{
    g_autofree char *stalls = stalls_describe(&line->stalls, 2);
    if (line_whole_time_share(line) == 0)
        drawing_notice(out, "Line %d takes no time of its own in the machine code.", line->line);
    else
        drawing_notice(out,
                       line->called_time_share > 0
                           ? "Line %d and what it calls take %.0f%% of the time: %s."
                           : "Line %d takes %.0f%% of the time: %s.",
                       line->line, 100 * line_whole_time_share(line), stalls);
}

static void notice_cost(Drawing *out, const Heat *heat, const LineProfile *line)
{
    static const char *const sentences[WASTE_COUNT] = {
        [WASTE_SECTORS] =
            "Line %d is %.0f%% of the cost, and moves %s the sectors that its bytes need.",
        [WASTE_BANKS] =
            "Line %d is %.0f%% of the cost, and bank conflicts make it take %s the wavefronts.",
        [WASTE_LANES] = "Line %d is %.0f%% of the cost, and only %s of the lanes are active in it.",
    };
    const Counters *counters = &line->counters;
    Waste waste = waste_worst(counters);
    double percent = 100 * heat_share(heat, line);
    if (waste == WASTE_COUNT)
        drawing_notice(out, "Line %d is %.0f%% of the cost; it wastes no sectors, banks or lanes.",
                       line->line, percent);
    else
        drawing_notice(out, sentences[waste], line->line, percent,
                       waste_spell(counters, waste).text);
}

static void draw(const Scene *scene, Drawing *out)
{
    enum { DETAIL_ROWS = 3 };
    g_autoptr(Heat) heat = heat_new(scene);
    const Check *check = scene_check(scene);
    drawing_title(out, "Source",
                  heat->is_timed ? "counted; time modelled" : "counted; cost modelled", "%s",
                  check ? check->name : "all launches");
    bool is_wide = out->width >= PICTURE_WIDTH;
    Columns columns = {.bar = is_wide ? out->width / 12 : 0,
                       .stall = heat->is_timed ? STALL_WIDTH : 0,
                       .waste = out->width > PICTURE_WIDTH + 8 ? WASTE_WIDTH : NARROW_WASTE_WIDTH};
    columns.code = out->width - NUMBER_WIDTH - 1 - columns.bar - SHARE_WIDTH - columns.stall -
                   WASTE_COUNT * columns.waste;
    add_header(drawing_row(out), columns);

    int chosen = scene->at[AXIS_ITEM];
    Window window =
        window_around(chosen, (int)heat->lines->len, drawing_rows_left(out) - DETAIL_ROWS);
    for (int i = window.first; i < window.end; i++) {
        Line *row = window_row(out, window, i);
        add_line(row, heat, heat_line(heat, i), columns);
        if (i == chosen)
            line_mark(row, 0, row->width, STYLE_PANEL | STYLE_BOLD);
    }
    drawing_row(out);
    add_counts(out, heat_line(heat, chosen));
    drawing_key(out, STYLE_PLAIN, "sectors, banks:", "traffic over the least possible");
    drawing_key(out, STYLE_PLAIN, "lanes:", "share active");
    const Check *timed = scene_timed_check(scene);
    if (heat->is_timed && timed && timed->kind == CHECK_SPEED)
        drawing_key(out, STYLE_PLAIN, "time:", "at the speed check's size");
    if (heat->is_timed)
        notice_time(out, heat_line(heat, chosen));
    else
        notice_cost(out, heat, heat_line(heat, chosen));
}

const Picture source_picture = {.name = "Source",
                                .axes = {"line"},
                                .of_one_launch = true,
                                .stops = list_lines,
                                .aim = heat_aim,
                                .line = heat_chosen_line,
                                .draw = draw};
