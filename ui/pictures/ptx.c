/* The PTX of one source line, with what each instruction uses. */
#include "engine/base/numbers.h"
#include "ui/pictures/drawing.h"
#include "ui/pictures/heat.h"
#include "ui/styled/highlight.h"

#include <libintl.h>
#include <string.h>

enum { WORD_ROWS = 8, FEWEST_ROWS = 8, UNIT_WIDTH = 9 };

/* The first whose pattern matches an opcode describes it. */
static const struct {
    const char *pattern, *name;
    const char *phrase; /* an item of a list, with its count */
} units[] = {
    {"^(wmma\\.mma|mma|wgmma)", "tensor", "%d on Tensor Cores"},
    {"^(ld|st)\\.param", "", NULL},
    {"^(atom|red)\\.", "atomic", "%d atomic"},
    {"^cp\\.", "copy", "%d for asynchronous copies"},
    {"^(ld|st|wmma).*\\.shared", "shared", "%d on shared memory"},
    {"^(ld|st)\\.local", "local", "%d on local memory"},
    {"^ld\\.const", "constant", "%d on constant memory"},
    {"^(ld|st|wmma)", "global", "%d on global memory"},
    {"^(bar|mbarrier)", "barrier", "%d for barriers"},
    {"^(shfl|vote|match|redux)", "shuffle", "%d between lanes"},
    {"^(bra|call)", "branch", "%d for branches"},
    {"^(div|rem|sqrt|rcp)\\.(?!approx)", "slow",
     "%d slow, needing several machine instructions each"},
};
enum { UNIT_COUNT = G_N_ELEMENTS(units) };

static int unit_of(const char *instruction)
{
    const char *space = strchr(instruction, ' ');
    const char *opcode = *instruction == '@' && space ? space + 1 : instruction;
    static GRegex *patterns[UNIT_COUNT];
    for (int unit = 0; unit < UNIT_COUNT; unit++) {
        if (!patterns[unit])
            patterns[unit] = g_regex_new(units[unit].pattern, 0, 0, NULL);
        if (g_regex_match(patterns[unit], opcode, 0, NULL))
            return units[unit].phrase ? unit : UNIT_COUNT;
    }
    return UNIT_COUNT;
}

static char **instructions_of(const LineProfile *line)
{
    g_autofree char *text = g_strdup(line->ptx ? line->ptx : "");
    return g_strsplit(g_strchomp(text), "\n", -1);
}

static int page_rows(const Scene *scene)
{
    return MAX(scene->height - WORD_ROWS, FEWEST_ROWS);
}

static void list_stops(const Scene *scene, Axis axis, GArray *stops)
{
    g_autoptr(Heat) heat = heat_new(scene);
    for (int i = 0; axis == AXIS_ITEM && i < (int)heat->lines->len; i++)
        if (heat_line(heat, i)->ptx)
            stops_add(stops, i);
    if (axis == AXIS_STEP) {
        g_auto(GStrv) instructions = instructions_of(heat_line(heat, scene->at[AXIS_ITEM]));
        stops_add_range(stops, (int)divide_up(g_strv_length(instructions), page_rows(scene)));
    }
}

static void notice(Drawing *out, char **instructions)
{
    int counts[UNIT_COUNT + 1] = {0}, total = 0;
    for (; instructions[total]; total++)
        counts[unit_of(instructions[total])]++;
    g_autoptr(GString) list = g_string_new(NULL);
    for (int unit = 0; unit < UNIT_COUNT; unit++) {
        if (counts[unit] == 0)
            continue;
        g_string_append(list, list->len ? ", " : "");
        g_string_append_printf(list, units[unit].phrase, counts[unit]);
    }
    if (list->len > 0)
        drawing_notice(out,
                       ngettext("This line became %d instruction: %s.",
                                "This line became %d instructions: %s.", total),
                       total, list->str);
    else
        drawing_notice(out,
                       ngettext("This line became %d instruction, working on registers alone.",
                                "This line became %d instructions, working on registers alone.",
                                total),
                       total);
}

static void draw(const Scene *scene, Drawing *out)
{
    g_autoptr(Heat) heat = heat_new(scene);
    const LineProfile *line = heat_line(heat, scene->at[AXIS_ITEM]);
    g_auto(GStrv) instructions = instructions_of(line);
    int count = (int)g_strv_length(instructions), first = scene->at[AXIS_STEP] * page_rows(scene);
    int end = MIN(first + page_rows(scene), count);
    drawing_title(out, "PTX", "counted", "line %d, instructions %d to %d of %d", line->line,
                  first + 1, end, count);
    drawing_source(out, scene->report, line->file, line->line);
    drawing_row(out);
    for (int i = first; i < end; i++) {
        int unit = unit_of(instructions[i]);
        Line *row = drawing_row(out);
        add_field(row, STYLE_WARNING, unit < UNIT_COUNT ? units[unit].name : "", UNIT_WIDTH);
        g_autoptr(Line) code = line_new();
        highlight_line(code, language_named("ptx"), instructions[i], strlen(instructions[i]), false,
                       0);
        line_append_clipped(row, code, out->width - UNIT_WIDTH);
    }
    drawing_key(out, STYLE_PLAIN, "%r", "32 bits");
    drawing_key(out, STYLE_PLAIN, "%rd", "64 bits");
    drawing_key(out, STYLE_PLAIN, "%f", "float");
    drawing_key(out, STYLE_PLAIN, "@%p", "only in lanes where p holds");
    notice(out, instructions);
}

const Picture ptx_picture = {.name = "PTX",
                             .axes = {"line", NULL, "page"},
                             .of_one_launch = true,
                             .stops = list_stops,
                             .aim = heat_aim,
                             .line = heat_chosen_line,
                             .draw = draw};
