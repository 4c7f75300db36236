#include "ui/pictures/heat.h"

#include "engine/report/advice.h"
#include "ui/pictures/drawing.h"

#include <float.h>
#include <math.h>

static const double SLIGHT = 1.2, SEVERE = 2; /* factors */
/* The share of the time from which the gutter gives a line's main stall too. */
static const double LEAST_SHARE_FOR_STALL = 0.05;
enum { SHARE_WIDTH = 5, STALL_WIDTH = 7 };

static const struct {
    const char *letter, *meaning;
} tags[WASTE_COUNT] = {{"S", "sectors"}, {"B", "bank conflicts"}, {"L", "lanes active"}};

static int compare_lines(const void *first, const void *second, void *own_file)
{
    const LineProfile *a = first, *b = second;
    int by_owner = (g_strcmp0(a->file, own_file) != 0) - (g_strcmp0(b->file, own_file) != 0);
    int by_file = by_owner ? by_owner : g_strcmp0(a->file, b->file);
    return by_file ? by_file : a->line - b->line;
}

static void add_tag(Line *out, const Counters *counters, Waste waste)
{
    if (waste_cost(counters, waste) > 0)
        line_addf(out, waste_style(counters, waste), "%s%s ", tags[waste].letter,
                  waste_spell(counters, waste).text);
}

static void make_room_for_tags(Heat *heat, const Counters *counters)
{
    for (Waste waste = 0; waste < WASTE_COUNT; waste++) {
        g_autoptr(Line) tag = line_new();
        add_tag(tag, counters, waste);
        heat->tag_widths[waste] = MAX(heat->tag_widths[waste], tag->width);
    }
}

static GArray *lines_of_check(const Report *report, const Check *check)
{
    return check ? lines_of(launches_of_check(report, check), (guint)check->launch_count)
                 : lines_of((Profile **)report->launches->pdata, report->launches->len);
}

/* Adds the line if only the large case ran it. */
static LineProfile *same_line_in(GArray *lines, const LineProfile *wanted)
{
    for (guint i = 0; i < lines->len; i++) {
        LineProfile *line = &g_array_index(lines, LineProfile, i);
        if (line->line == wanted->line && g_str_equal(line->file, wanted->file))
            return line;
    }
    LineProfile added = {.file = wanted->file, .line = wanted->line};
    g_array_append_val(lines, added);
    return &g_array_index(lines, LineProfile, lines->len - 1);
}

static void take_times(Heat *heat, const Scene *scene)
{
    for (guint i = 0; i < heat->lines->len; i++) {
        LineProfile *line = &g_array_index(heat->lines, LineProfile, i);
        line->time_share = line->called_time_share = 0;
    }
    g_autoptr(GArray) timed = lines_of_check(scene->report, scene_timed_check(scene));
    for (guint i = 0; i < timed->len; i++) {
        const LineProfile *source = &g_array_index(timed, LineProfile, i);
        if (line_whole_time_share(source) == 0)
            continue;
        LineProfile *line = same_line_in(heat->lines, source);
        line->time_share = source->time_share;
        line->called_time_share = source->called_time_share;
        line->stalls = source->stalls;
        heat->most_time = MAX(heat->most_time, line_whole_time_share(line));
    }
    heat->is_timed = heat->most_time > 0;
    for (guint i = 0; i < heat->lines->len; i++)
        heat->uses_shared |= heat_line(heat, (int)i)->counters.shared_wavefronts > 0;
}

Heat *heat_new(const Scene *scene)
{
    const Report *report = scene->report;
    Heat heat = {report, .lines = lines_of_check(report, scene_check(scene))};
    if (scene_timed_launch(scene))
        take_times(&heat, scene);
    g_array_sort_with_data(heat.lines, compare_lines, report->file);
    for (int i = 0; i < (int)heat.lines->len; i++) {
        const LineProfile *line = heat_line(&heat, i);
        heat.total += counters_cost(&line->counters);
        heat.most = MAX(heat.most, counters_cost(&line->counters));
        if (own_line(report, line->file, line->line))
            make_room_for_tags(&heat, &line->counters);
    }
    return g_memdup2(&heat, sizeof heat);
}

void heat_free(Heat *heat)
{
    if (heat)
        g_array_unref(heat->lines);
    g_free(heat);
}

double heat_share(const Heat *heat, const LineProfile *line)
{
    return heat->is_timed ? line_whole_time_share(line)
                          : counters_cost(&line->counters) / MAX(heat->total, DBL_MIN);
}

double heat_relative_share(const Heat *heat, const LineProfile *line)
{
    return heat->is_timed ? line_whole_time_share(line) / heat->most_time
                          : counters_cost(&line->counters) / MAX(heat->most, DBL_MIN);
}

int heat_find(const Heat *heat, int line)
{
    int best = 0;
    double best_score = -INFINITY;
    for (int i = 0; i < (int)heat->lines->len; i++) {
        const LineProfile *each = heat_line(heat, i);
        double own_part = heat->is_timed ? each->time_share : counters_cost(&each->counters);
        double score = line == 0                                  ? own_part
                       : own_line(heat->report, each->file, line) ? -(double)ABS(each->line - line)
                                                                  : -INFINITY;
        if (score > best_score) {
            best_score = score;
            best = i;
        }
    }
    return best;
}

/* In the units of counters_cost. */
static double spent(const Counters *c, Waste waste)
{
    return waste == WASTE_SECTORS ? (double)(c->global_load_sectors + c->global_store_sectors)
           : waste == WASTE_BANKS ? (double)c->shared_wavefronts
                                  : (double)c->warp_instructions / SCHEDULERS_PER_SM;
}

double waste_factor(const Counters *counters, Waste waste)
{
    static const char *const names[] = {"sector_ratio", "bank_conflict_ratio", "lane_efficiency"};
    if (spent(counters, waste) == 0)
        return 0;
    double ratio = figure_find(names[waste])->value(&(Totals){.counters = *counters});
    return waste == WASTE_LANES ? 1 / MAX(ratio, 1.0 / WARP_SIZE) : ratio;
}

double waste_cost(const Counters *counters, Waste waste)
{
    double factor = waste_factor(counters, waste);
    return factor < SLIGHT ? 0 : spent(counters, waste) * (1 - 1 / factor);
}

Waste waste_worst(const Counters *counters)
{
    Waste worst = 0;
    for (Waste waste = 1; waste < WASTE_COUNT; waste++)
        if (waste_cost(counters, waste) > waste_cost(counters, worst))
            worst = waste;
    return waste_cost(counters, worst) > 0 ? worst : WASTE_COUNT;
}

Spelt waste_spell(const Counters *counters, Waste waste)
{
    double factor = waste_factor(counters, waste);
    Spelt spelt;
    if (waste == WASTE_LANES)
        g_snprintf(spelt.text, sizeof spelt.text, "%.0f%%", 100 / MAX(factor, 1));
    else
        g_snprintf(spelt.text, sizeof spelt.text, factor < 3 ? "%.2g×" : "%.0f×", factor);
    return spelt;
}

Style waste_style(const Counters *counters, Waste waste)
{
    double factor = waste_factor(counters, waste);
    return factor >= SEVERE   ? STYLE_BAD | STYLE_BOLD
           : factor >= SLIGHT ? STYLE_WARNING
                              : STYLE_MUTED;
}

int heat_gutter_width(const Heat *heat)
{
    int width = heat->is_timed ? SHARE_WIDTH + STALL_WIDTH : heat->lines->len > 0;
    for (Waste waste = 0; waste < WASTE_COUNT; waste++)
        width += heat->tag_widths[waste];
    return width;
}

/* NULL if that line of the learner's file did not run. */
static const LineProfile *exact_line(const Heat *heat, int line)
{
    const LineProfile *found = heat->lines->len ? heat_line(heat, heat_find(heat, line)) : NULL;
    return found && line > 0 && own_line(heat->report, found->file, found->line) == line ? found
                                                                                         : NULL;
}

static void add_cost_bar(const Heat *heat, Line *out, const LineProfile *line)
{
    static const char *const bars[] = {" ", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double share = heat_relative_share(heat, line);
    line_add(out, (share > 0.25 ? STYLE_ACCENT : STYLE_BORDER) | STYLE_GRID,
             bars[(int)(share * 7.99)]);
}

static void add_time(const Heat *heat, Line *out, const LineProfile *line)
{
    int end = out->width + SHARE_WIDTH + STALL_WIDTH;
    double share = heat_share(heat, line);
    if (share >= LEAST_TIME_SHARE)
        line_addf(out, time_share_style(share), "%*.0f%% ", SHARE_WIDTH - 2, 100 * share);
    if (share >= LEAST_SHARE_FOR_STALL)
        line_add(out, STYLE_MUTED, stall_word(stalls_largest(&line->stalls), heat->uses_shared));
    line_pad(out, STYLE_PLAIN, end);
}

void heat_add_time_of_line(const Heat *heat, Line *out, int line)
{
    const LineProfile *found = heat->is_timed ? exact_line(heat, line) : NULL;
    if (!found || heat_share(heat, found) < LEAST_TIME_SHARE)
        return;
    g_autofree char *stalls = stalls_describe(&found->stalls, 2);
    line_add_stressed(out, STYLE_MUTED, STYLE_ACCENT,
                      found->called_time_share > found->time_share ? "{%.0f%% in calls}: %s"
                                                                   : "{%.0f%% of time}: %s",
                      100 * heat_share(heat, found), stalls);
}

void heat_add_gutter(const Heat *heat, Line *out, int line)
{
    const LineProfile *found = exact_line(heat, line);
    if (!found)
        return;
    const Counters *counters = &found->counters;
    if (heat->is_timed)
        add_time(heat, out, found);
    else
        add_cost_bar(heat, out, found);
    for (Waste waste = 0; waste < WASTE_COUNT; waste++) {
        int end = out->width + heat->tag_widths[waste];
        add_tag(out, counters, waste);
        line_pad(out, STYLE_PLAIN, end);
    }
}

void heat_add_gutter_legend(const Heat *heat, Line *out)
{
    if (heat->lines->len == 0)
        return;
    line_add(out, STYLE_ACCENT | STYLE_GRID, heat->is_timed ? " %" : " ▂▅█");
    line_add(out, STYLE_MUTED, heat->is_timed ? " of time " : " cost ");
    for (Waste waste = 0; waste < WASTE_COUNT; waste++) {
        if (heat->tag_widths[waste] == 0)
            continue;
        line_addf(out, STYLE_WARNING | STYLE_BOLD, " %s", tags[waste].letter);
        line_addf(out, STYLE_MUTED, " %s ", tags[waste].meaning);
    }
}
