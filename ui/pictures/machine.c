/* Source, PTX and machine code side by side, in the machine code's order. The items are the machine
 * instructions, and the steps visit those that take most time. */
#include "engine/report/advice.h"
#include "ui/pictures/drawing.h"
#include "ui/styled/highlight.h"

#include <libintl.h>
#include <string.h>

enum { NUMBER_WIDTH = 6, SHARE_WIDTH = 6, WORD_WIDTH = 7, DETAIL_ROWS = 5, MOST_HOT_SPOTS = 20 };
/* A share below this is shown as a blank. */
static const double LEAST_SHARE = 0.0005, HOT_SHARE = 0.01;

typedef struct {
    int source, ptx, machine; /* the first two are 0 where there is no room */
} Columns;

static const GArray *code_of(const Scene *scene)
{
    return scene_timed_launch(scene)->cycles->code;
}

static const MachineRow *row_at(const GArray *code, int index)
{
    return &g_array_index(code, MachineRow, index);
}

static int by_time(const void *a, const void *b, void *code)
{
    double first = row_at(code, *(const int *)a)->time_share;
    double second = row_at(code, *(const int *)b)->time_share;
    return (first < second) - (first > second);
}

/* The indices of the instructions, those that take most time first. */
static GArray *ranking_of(const GArray *code)
{
    GArray *ranking = g_array_new(FALSE, FALSE, sizeof(int));
    stops_add_range(ranking, (int)code->len);
    g_array_sort_with_data(ranking, by_time, (void *)code);
    return ranking;
}

static void list_stops(const Scene *scene, Axis axis, GArray *stops)
{
    const GArray *code = code_of(scene);
    int hot_spots = 0;
    for (int i = 0; i < (int)code->len; i++)
        hot_spots += row_at(code, i)->time_share >= HOT_SHARE;
    stops_add_range(stops,
                    axis == AXIS_ITEM ? (int)code->len : CLAMP(hot_spots, 1, MOST_HOT_SPOTS));
}

static void aim(Scene *scene, int line)
{
    const GArray *code = code_of(scene);
    g_autoptr(GArray) ranking = ranking_of(code);
    scene->at[AXIS_ITEM] = g_array_index(ranking, int, 0);
    for (int rank = (int)ranking->len - 1; line > 0 && rank >= 0; rank--) {
        const MachineRow *row = row_at(code, g_array_index(ranking, int, rank));
        if (own_line(scene->report, row->file, row->line) == line)
            scene->at[AXIS_ITEM] = g_array_index(ranking, int, rank);
    }
}

static void follow(Scene *scene, Axis moved)
{
    g_autoptr(GArray) ranking = ranking_of(code_of(scene));
    if (moved == AXIS_STEP)
        scene->at[AXIS_ITEM] = g_array_index(ranking, int, scene->at[AXIS_STEP]);
}

static int line_in_view(const Scene *scene)
{
    const MachineRow *row = row_at(code_of(scene), scene->at[AXIS_ITEM]);
    return own_line(scene->report, row->file, row->line);
}

static Columns columns_of(int width)
{
    int room = width - NUMBER_WIDTH - SHARE_WIDTH - WORD_WIDTH;
    if (width < PICTURE_WIDTH)
        return (Columns){.machine = room};
    Columns columns = {.source = room * 28 / 100, .ptx = room * 30 / 100};
    columns.machine = room - columns.source - columns.ptx;
    return columns;
}

static void add_rule(Line *row)
{
    line_add(row, STYLE_BORDER | STYLE_GRID, "│");
}

static void add_header(Line *row, Columns columns)
{
    add_field(row, STYLE_MUTED, " line", NUMBER_WIDTH);
    if (columns.source > 0) {
        add_field(row, STYLE_MUTED, "source", columns.source);
        add_field(row, STYLE_MUTED, "PTX", columns.ptx);
    }
    add_field(row, STYLE_MUTED, "machine code", columns.machine);
    line_addf(row, STYLE_MUTED, "%*s %s", SHARE_WIDTH, "time", "stall");
}

static void add_ptx(Line *row, const char *ptx, int width)
{
    g_autoptr(Line) code = line_new();
    highlight_line(code, language_named("ptx"), ptx, strlen(ptx), false, 0);
    add_fitted(row, code, width);
}

/* The source and the PTX are given only where they differ from the row `above`, if there is one. */
static void add_instruction(Line *row, const Scene *scene, const MachineRow *instruction,
                            const MachineRow *above, Columns columns)
{
    bool starts_line = instruction->line > 0 && (!above || above->line != instruction->line ||
                                                 above->file != instruction->file);
    bool starts_ptx = instruction->ptx && (!above || g_strcmp0(above->ptx, instruction->ptx) != 0);
    if (starts_line)
        line_addf(row, STYLE_MUTED, "%4d ", instruction->line);
    line_pad(row, STYLE_PLAIN, NUMBER_WIDTH);
    if (columns.source > 0) {
        if (starts_line)
            add_code(row, scene->report, instruction->file, instruction->line, columns.source - 1);
        line_pad(row, STYLE_PLAIN, NUMBER_WIDTH + columns.source - 1);
        add_rule(row);
        add_ptx(row, starts_ptx ? instruction->ptx : "", columns.ptx - 1);
        add_rule(row);
    }
    add_field(row, instruction->runs > 0 ? STYLE_PLAIN : STYLE_MUTED, instruction->text,
              columns.machine);
    if (instruction->time_share < LEAST_SHARE)
        return;
    bool uses_shared = scene_timed_launch(scene)->cycles->traffic.shared_bytes > 0;
    line_addf(row, time_share_style(instruction->time_share), "%*.1f%% %s", SHARE_WIDTH - 1,
              100 * instruction->time_share,
              stall_word(stalls_largest(&instruction->stalls), uses_shared));
}

/* The chosen row's three texts, which the columns cut short. */
static void add_details(Drawing *out, const Report *report, const MachineRow *instruction)
{
    if (instruction->line > 0)
        drawing_source(out, report, instruction->file, instruction->line);
    else
        drawing_row(out);
    Line *ptx = drawing_row(out), *machine = drawing_row(out);
    line_add(ptx, STYLE_MUTED, " PTX ");
    line_add(ptx, STYLE_BORDER | STYLE_GRID, "│ ");
    add_ptx(ptx, instruction->ptx ?: "", out->width - ptx->width);
    line_add(machine, STYLE_MUTED, "SASS ");
    line_add(machine, STYLE_BORDER | STYLE_GRID, "│ ");
    add_field(machine, STYLE_PLAIN, instruction->text, out->width - machine->width);
}

static void notice(Drawing *out, const MachineRow *instruction)
{
    g_autofree char *stalls = stalls_describe(&instruction->stalls, 2);
    if (!*stalls) {
        drawing_notice(out, "No warp that the model followed spent time here.");
        return;
    }
    drawing_notice(out,
                   ngettext("It ran %s time, and warps spent %.1f%% of their time here: %s.",
                            "It ran %s times, and warps spent %.1f%% of their time here: %s.",
                            instruction->runs),
                   spell_number((double)instruction->runs).text, 100 * instruction->time_share,
                   stalls);
}

static void draw(const Scene *scene, Drawing *out)
{
    const GArray *code = code_of(scene);
    int chosen = scene->at[AXIS_ITEM];
    drawing_title(out, "Machine code", "modelled", "instruction %d of %u in %s", chosen + 1,
                  code->len, scene_timed_launch(scene)->kernel);
    Columns columns = columns_of(out->width);
    add_header(drawing_row(out), columns);
    Window window = window_around(chosen, (int)code->len, drawing_rows_left(out) - DETAIL_ROWS + 1);
    for (int i = window.first; i < window.end; i++) {
        Line *row = window_row(out, window, i);
        add_instruction(row, scene, row_at(code, i), i > window.first ? row_at(code, i - 1) : NULL,
                        columns);
        if (i == chosen)
            line_mark(row, 0, row->width, STYLE_PANEL | STYLE_BOLD);
    }
    drawing_row(out);
    add_details(out, scene->report, row_at(code, chosen));
    drawing_key(out, STYLE_PLAIN,
                "time:", "a wait counts at the instruction that needs the result");
    notice(out, row_at(code, chosen));
}

const Picture machine_picture = {.name = "Machine",
                                 .axes = {"instruction", NULL, "hot spot"},
                                 .of_time = true,
                                 .stops = list_stops,
                                 .aim = aim,
                                 .follow = follow,
                                 .line = line_in_view,
                                 .draw = draw};
