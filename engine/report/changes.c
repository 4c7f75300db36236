#include "engine/report/changes.h"

#include "engine/report/figures.h"
#include "engine/styled/grid.h"

#include <math.h>

enum { MOST_KERNELS = 4 };

static Spelt spell_percentage(double share)
{
    Spelt spelt;
    g_snprintf(spelt.text, sizeof spelt.text, "%.0f%%", 100 * share);
    return spelt;
}

typedef struct {
    const char *name;
    double before, after;
    Spelt (*spell)(double value);
    bool is_cost; /* less of it is better */
} Change;

static void add_change(TextGrid *grid, Change change)
{
    const double noticeable = 0.005;
    double ratio = change.before > 0 ? change.after / change.before : 0;
    text_grid_add(grid, STYLE_PLAIN, "  %s", change.name);
    text_grid_add(grid, STYLE_MUTED, "%s", change.spell(change.before).text);
    text_grid_add(grid, STYLE_PLAIN, "%s", change.spell(change.after).text);
    Style style = !change.is_cost ? STYLE_MUTED : ratio < 1 ? STYLE_GOOD : STYLE_BAD;
    if (ratio > 0 && fabs(ratio - 1) > noticeable)
        text_grid_add(grid, style, ratio < 0.1 ? "%.2g×" : "%.2f×", ratio);
    else
        text_grid_add(grid, STYLE_PLAIN, "%s", "");
}

static void add_heading(TextGrid *grid, const char *kernel, const char *remark)
{
    enum { NAME_COLUMNS = 24 };
    g_autofree char *valid = g_utf8_make_valid(kernel, -1);
    g_autofree char *name = g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), NAME_COLUMNS));
    text_grid_add(grid, STYLE_BOLD, "%s", name);
    text_grid_add(grid, STYLE_MUTED, "%s", "");
    text_grid_add(grid, STYLE_MUTED, "%s", remark);
    text_grid_add(grid, STYLE_MUTED, "%s", "");
}

static const char *name_of_time(const KernelFigures *kernel)
{
    return kernel->is_rough                    ? "time, roughly"
           : kernel->figure == FIGURE_MEASURED ? "time, measured"
                                               : "time, modelled";
}

/* Its time, and whatever else differs. */
static void add_kernel(TextGrid *grid, const KernelFigures *a, const KernelFigures *b)
{
    const Change changes[] = {
        {"launches", (double)a->launches, (double)b->launches, spell_number, false},
        {"instructions", (double)a->instructions, (double)b->instructions, spell_number, true},
        {"sectors", (double)a->sectors, (double)b->sectors, spell_number, true},
        {"wavefronts", (double)a->wavefronts, (double)b->wavefronts, spell_number, true},
        {"DRAM traffic", (double)a->dram_bytes, (double)b->dram_bytes, spell_bytes, true},
        {"registers", a->registers, b->registers, spell_number, false},
        {"shared memory", a->shared_bytes, b->shared_bytes, spell_bytes, false},
        {"occupancy", a->occupancy, b->occupancy, spell_percentage, false},
    };
    add_heading(grid, b->name, "");
    add_change(grid, (Change){name_of_time(b), a->seconds, b->seconds, spell_seconds, true});
    for (const Change *change = changes; change < changes + G_N_ELEMENTS(changes); change++)
        if (!g_str_equal(change->spell(change->before).text, change->spell(change->after).text))
            add_change(grid, *change);
}

static const KernelFigures *find_kernel(const GArray *kernels, const char *name)
{
    for (guint i = 0; i < kernels->len; i++)
        if (g_str_equal(g_array_index(kernels, KernelFigures, i).name, name))
            return &g_array_index(kernels, KernelFigures, i);
    return NULL;
}

void changes_add_table(StyledText *out, const GArray *before, const GArray *after,
                       const char *name_before, const char *name_after, int width)
{
    g_autoptr(TextGrid) grid = text_grid_new();
    text_grid_add_column(grid, "", ALIGN_LEFT, 0);
    text_grid_add_column(grid, name_before, ALIGN_RIGHT, 0);
    text_grid_add_column(grid, name_after, ALIGN_RIGHT, 0);
    text_grid_add_column(grid, "", ALIGN_RIGHT, 1);
    /* A program's only kernel may have been renamed, or have other template arguments. */
    bool are_single = before->len == 1 && after->len == 1;
    for (guint i = 0; i < MIN(after->len, MOST_KERNELS); i++) {
        const KernelFigures *now = &g_array_index(after, KernelFigures, i);
        const KernelFigures *then =
            are_single ? &g_array_index(before, KernelFigures, 0) : find_kernel(before, now->name);
        if (then)
            add_kernel(grid, then, now);
        else
            add_heading(grid, now->name, "new");
    }
    for (guint i = 0; !are_single && i < MIN(before->len, MOST_KERNELS); i++)
        if (!find_kernel(after, g_array_index(before, KernelFigures, i).name))
            add_heading(grid, g_array_index(before, KernelFigures, i).name, "gone");
    if (!are_single && before->len > 0 && after->len > 0) {
        add_heading(grid, "all kernels", "");
        add_change(grid, (Change){name_of_time(&g_array_index(after, KernelFigures, 0)),
                                  kernel_figures_seconds(before), kernel_figures_seconds(after),
                                  spell_seconds, true});
    }
    text_grid_draw(grid, out, width);
}
