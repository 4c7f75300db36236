/* A row for each run of a sweep. Only a run that went well can be the fastest. */
#include "engine/report/sweep.h"

#include "engine/report/figures.h"
#include "engine/styled/grid.h"

static const SweepRun *run_at(const Sweep *sweep, guint index)
{
    return &g_array_index(sweep->runs, SweepRun, index);
}

/* A run that failed may have stopped halfway. */
static double seconds_of(const SweepRun *run)
{
    return run->status == STATUS_PASSED ? kernel_figures_seconds(run->kernels) : 0;
}

static const SweepRun *fastest_run(const Sweep *sweep)
{
    const SweepRun *best = NULL;
    for (guint i = 0; i < sweep->runs->len; i++) {
        double seconds = seconds_of(run_at(sweep, i));
        best = seconds > 0 && (!best || seconds < seconds_of(best)) ? run_at(sweep, i) : best;
    }
    return best;
}

static void add_columns(TextGrid *grid, const Sweep *sweep)
{
    for (guint i = 0; i < sweep->macros->len; i++)
        text_grid_add_column(grid, g_array_index(sweep->macros, SweptMacro, i).name, ALIGN_RIGHT,
                             0);
    text_grid_add_column(grid, "kernels", ALIGN_RIGHT, 0);
    text_grid_add_column(grid, "ratio", ALIGN_RIGHT, 1);
    text_grid_add_column(grid, "span", ALIGN_RIGHT, 5);
    text_grid_add_column(grid, "regs", ALIGN_RIGHT, 4);
    text_grid_add_column(grid, "shared", ALIGN_RIGHT, 6);
    text_grid_add_column(grid, "occupancy", ALIGN_RIGHT, 3);
    text_grid_add_column(grid, "bound by", ALIGN_LEFT, 2);
    text_grid_add_column(grid, "findings", ALIGN_LEFT, 0);
}

static void add_times(TextGrid *grid, const SweepRun *run, const SweepRun *best)
{
    double seconds = seconds_of(run);
    Style style = run == best ? STYLE_GOOD | STYLE_BOLD : STYLE_PLAIN;
    text_grid_add(grid, style, "%s", seconds > 0 ? spell_seconds(seconds).text : "-");
    if (seconds > 0 && best)
        text_grid_add(grid, style, "%.2f×", seconds / seconds_of(best));
    else
        text_grid_add(grid, style, "%s", "");
    bool has_span = run->status == STATUS_PASSED && run->span > 0;
    text_grid_add(grid, STYLE_PLAIN, "%s", has_span ? spell_seconds(run->span).text : "");
}

static void add_longest_kernel(TextGrid *grid, const SweepRun *run)
{
    enum { CELLS = 4 };
    for (int i = 0; run->kernels->len == 0 && i < CELLS; i++)
        text_grid_add(grid, STYLE_PLAIN, "%s", "");
    if (run->kernels->len == 0)
        return;
    const KernelFigures *kernel = &g_array_index(run->kernels, KernelFigures, 0);
    text_grid_add(grid, STYLE_PLAIN, "%d", kernel->registers);
    text_grid_add(grid, STYLE_PLAIN, "%s",
                  kernel->shared_bytes ? spell_bytes(kernel->shared_bytes).text : "");
    text_grid_add(grid, STYLE_PLAIN, "%.0f%%", 100 * kernel->occupancy);
    text_grid_add(grid, STYLE_PLAIN, "%s", run->status == STATUS_PASSED ? kernel->bottleneck : "");
}

static bool count_alike(const SweepRun *a, const SweepRun *b)
{
    bool alike = a->kernels->len == b->kernels->len && g_str_equal(a->verdict, b->verdict);
    for (guint i = 0; alike && i < a->kernels->len; i++) {
        const KernelFigures *x = &g_array_index(a->kernels, KernelFigures, i),
                            *y = &g_array_index(b->kernels, KernelFigures, i);
        alike = x->figure == FIGURE_MODELLED && x->seconds == y->seconds &&
                x->instructions == y->instructions && x->registers == y->registers;
    }
    return alike && a->span == b->span;
}

/* Which is what a misspelt name does. */
static bool changes_nothing(const Sweep *sweep, guint macro)
{
    guint stride = 1, count = g_strv_length(g_array_index(sweep->macros, SweptMacro, macro).values);
    for (guint later = macro + 1; later < sweep->macros->len; later++)
        stride *= g_strv_length(g_array_index(sweep->macros, SweptMacro, later).values);
    for (guint i = 0; i < sweep->runs->len; i++)
        if (sweep_value_index(sweep, i, macro) > 0 &&
            !count_alike(run_at(sweep, i), run_at(sweep, i - stride)))
            return false;
    return count > 1 && sweep->runs->len == sweep->run_count;
}

G_GNUC_PRINTF(4, 5)
static void say(StyledText *out, int width, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    styled_add_prose(out, style, words, 0, width);
}

static void add_conclusions(const Sweep *sweep, const SweepRun *best, StyledText *out, int width)
{
    for (guint i = 0; best && i < sweep->macros->len; i++)
        if (changes_nothing(sweep, i))
            say(out, width, STYLE_WARNING,
                "%s changed none of these figures. Does the program use it?",
                g_array_index(sweep->macros, SweptMacro, i).name);
    if (!best)
        return;
    g_auto(GStrv) defines = sweep_defines(sweep, (guint)(best - run_at(sweep, 0)));
    g_autofree char *options = g_strjoinv(" -D", defines);
    say(out, width, STYLE_PLAIN, "Fastest: -D%s", options);
}

void sweep_add_table(const Sweep *sweep, StyledText *out, int width)
{
    const SweepRun *best = fastest_run(sweep);
    const KernelFigures *longest = best ? &g_array_index(best->kernels, KernelFigures, 0) : NULL;
    say(out, width, STYLE_BOLD,
        !longest                             ? "Sweep on %s"
        : longest->figure == FIGURE_MEASURED ? "Sweep on %s, with measured times"
        : longest->is_rough                  ? "Sweep on %s, with roughly modelled times"
                                             : "Sweep on %s, with modelled times",
        sweep->device ?: "no device");
    g_autoptr(TextGrid) grid = text_grid_new();
    add_columns(grid, sweep);
    for (guint i = 0; i < sweep->runs->len; i++) {
        const SweepRun *run = run_at(sweep, i);
        for (guint m = 0; m < sweep->macros->len; m++)
            text_grid_add(
                grid, STYLE_BOLD, "%s",
                g_array_index(sweep->macros, SweptMacro, m).values[sweep_value_index(sweep, i, m)]);
        add_times(grid, run, best);
        add_longest_kernel(grid, run);
        text_grid_add(grid, run->status == STATUS_PASSED ? STYLE_WARNING : STYLE_BAD, "%s",
                      run->verdict);
    }
    text_grid_draw(grid, out, width);
    add_conclusions(sweep, best, out, width);
}
