/* The roofline of the simulated GPU, on logarithmic axes, with this attempt, earlier ones and the
 * solution. For `run` it shows one launch. */
#include "ui/pictures/drawing.h"

#include <math.h>
#include <string.h>

enum { AXIS_WIDTH = 8, MOST_EARLIER = 5, MOST_MARKS = MOST_EARLIER + 3, MOST_ROWS = 16 };
static const double TERA = 1e12, GIGA = 1e9;

typedef struct {
    RooflinePoint point;
    char symbol[8];
    Style style;
} Mark;

typedef struct {
    double peak, bandwidth; /* FLOP/s and bytes/s */
    const char *unit;
    Mark marks[MOST_MARKS]; /* later ones are drawn over earlier ones */
    int mark_count;
    double left, right, bottom, top; /* logarithms */
    int columns, rows;
} Plot;

static Totals totals_in_view(const Scene *scene)
{
    const Report *report = scene->report;
    const Check *largest = report_largest_check(report);
    return largest ? totals_of_check(report, largest)
                   : totals_of((Profile **)report->launches->pdata + scene->launch, 1);
}

static RooflinePoint own_point(const Scene *scene)
{
    Totals totals = totals_in_view(scene);
    return scene->report->graded ? roofline_of_report(scene->report)
                                 : roofline_of_totals(scene->report, &totals);
}

static void list_point(const Scene *scene, G_GNUC_UNUSED Axis axis, GArray *stops)
{
    if (scene_launch(scene) && own_point(scene).model)
        stops_add(stops, 0);
}

static void choose_roof(Plot *plot, const GpuModel *model, const Counters *counters)
{
    ArithmeticRoof roof = limit_arithmetic_roof(model, counters);
    plot->peak = roof.peak;
    plot->unit = roof.name;
    plot->bandwidth = model->memory_gbps * GIGA;
}

static void add_mark(Plot *plot, RooflinePoint point, Style style, const char *symbol)
{
    Mark *mark = &plot->marks[plot->mark_count++];
    *mark = (Mark){point, .style = style};
    g_strlcpy(mark->symbol, symbol, sizeof mark->symbol);
}

static bool is_near(RooflinePoint a, RooflinePoint b)
{
    return fabs(log(a.intensity / b.intensity)) < 0.01 && fabs(log(a.rate / b.rate)) < 0.01;
}

/* The latest that stood somewhere else, on the same GPU model. */
static void add_earlier(Plot *plot, const Scene *scene, RooflinePoint own)
{
    for (guint i = scene->earlier ? scene->earlier->len : 0; i-- > 0;) {
        RooflinePoint point = ((const Attempt *)scene->earlier->pdata[i])->roofline;
        bool is_new = point.model == own.model && point.intensity > 0 && point.rate > 0 &&
                      isfinite(point.intensity * point.rate) && !is_near(point, own);
        for (int j = 0; is_new && j < plot->mark_count; j++)
            is_new = !is_near(point, plot->marks[j].point);
        if (is_new && plot->mark_count < MOST_EARLIER)
            add_mark(plot, point, STYLE_WARNING, "○");
    }
}

static double measured_rate(const Report *report)
{
    double rate = 0;
    for (guint i = 0; i < report->checks->len; i++) {
        const Check *check = report->checks->pdata[i];
        const Measurement *timing = check->timing;
        if (timing && check->figure == FIGURE_MEASURED && timing->flops > 0 && timing->seconds > 0)
            rate = timing->flops / timing->seconds;
    }
    return rate;
}

static double roof_at(const Plot *plot, double intensity)
{
    return MIN(plot->peak, intensity * plot->bandwidth);
}

static void choose_axes(Plot *plot)
{
    double ridge = log10(plot->peak / plot->bandwidth);
    plot->left = ridge - 1.5;
    plot->right = ridge + 1;
    plot->top = plot->bottom = log10(plot->peak);
    for (int i = 0; i < plot->mark_count; i++) {
        RooflinePoint point = plot->marks[i].point;
        plot->left = MIN(plot->left, log10(point.intensity) - 0.3);
        plot->right = MAX(plot->right, log10(point.intensity) + 0.5);
        plot->bottom = MIN(plot->bottom, log10(point.rate));
        plot->top = MAX(plot->top, log10(point.rate));
    }
    plot->bottom = MIN(plot->bottom, plot->left + log10(plot->bandwidth));
}

static int column_of(const Plot *plot, double intensity)
{
    return (int)lround((log10(intensity) - plot->left) / (plot->right - plot->left) *
                       (plot->columns - 1));
}

static double height_of(const Plot *plot, double rate)
{
    return (plot->top - log10(rate)) / (plot->top - plot->bottom) * (plot->rows - 1);
}

static void add_roof_cell(Line *row, const Plot *plot, int x, int y)
{
    double intensity = pow(10, plot->left + (plot->right - plot->left) * x / (plot->columns - 1));
    double roof = roof_at(plot, intensity), below = height_of(plot, roof) - y;
    /* Marks at three heights make the slope smoother than its rows. */
    const char *slope = below > 0.17 ? "." : below < -0.17 ? "'" : "-";
    line_add(row, STYLE_ACCENT | STYLE_BOLD | STYLE_GRID,
             lround(height_of(plot, roof)) != y ? " "
             : roof == plot->peak               ? "━"
                                                : slope);
}

static void add_plot_row(Line *row, const Plot *plot, int y)
{
    double rate = 0;
    for (int power = (int)ceil(plot->bottom); power <= plot->top; power++)
        if (lround(height_of(plot, pow(10, power))) == y)
            rate = pow(10, power);
    if (lround(height_of(plot, plot->peak)) == y)
        rate = plot->peak;
    line_addf(row, STYLE_MUTED, "%*.*s ", AXIS_WIDTH - 2, AXIS_WIDTH - 2,
              rate > 0 ? spell_number(rate / TERA).text : "");
    line_add(row, STYLE_BORDER | STYLE_GRID, rate > 0 ? "┤" : "│");
    for (int x = 0; x < plot->columns; x++) {
        const Mark *top = NULL;
        for (const Mark *mark = plot->marks; mark < plot->marks + plot->mark_count; mark++)
            if (column_of(plot, mark->point.intensity) == x &&
                lround(height_of(plot, mark->point.rate)) == y)
                top = mark;
        if (top)
            line_add(row, top->style | STYLE_BOLD | STYLE_GRID, top->symbol);
        else
            add_roof_cell(row, plot, x, y);
    }
}

static void add_bottom_axis(Drawing *out, const Plot *plot)
{
    Line *rule = drawing_row(out), *numbers = drawing_row(out);
    line_pad(rule, STYLE_PLAIN, AXIS_WIDTH - 1);
    line_add(rule, STYLE_BORDER | STYLE_GRID, "└");
    line_add(numbers, STYLE_MUTED, "FLOP/B");
    for (int power = (int)ceil(plot->left); power <= plot->right; power++) {
        int column = AXIS_WIDTH + column_of(plot, pow(10, power));
        Spelt number = spell_number(pow(10, power));
        int start = column - (int)strlen(number.text) / 2;
        if (start <= numbers->width || start + (int)strlen(number.text) > out->width)
            continue;
        line_repeat(rule, STYLE_BORDER | STYLE_GRID, "─", column - rule->width);
        line_add(rule, STYLE_BORDER | STYLE_GRID, "┬");
        line_pad(numbers, STYLE_PLAIN, start);
        line_add(numbers, STYLE_MUTED, number.text);
    }
    line_repeat(rule, STYLE_BORDER | STYLE_GRID, "─", out->width - rule->width);
}

static void add_key(Drawing *out, const Mark *mark, const char *name)
{
    g_autofree char *meaning =
        g_strdup_printf("%s: %s FLOP/B, %s TFLOP/s", name, spell_number(mark->point.intensity).text,
                        spell_number(mark->point.rate / TERA).text);
    drawing_key(out, mark->style | STYLE_BOLD, mark->symbol, meaning);
}

static void add_marks(Plot *plot, const Scene *scene, RooflinePoint own, Drawing *out)
{
    add_earlier(plot, scene, own);
    int earlier = plot->mark_count;
    RooflinePoint solution =
        scene->solution ? roofline_of_report(scene->solution) : (RooflinePoint){0};
    bool has_solution = solution.model == own.model;
    RooflinePoint measured = {own.intensity, measured_rate(scene->report), own.model};
    if (has_solution)
        add_mark(plot, solution, STYLE_GOOD, "S");
    if (measured.rate > 0)
        add_mark(plot, measured, STYLE_SERIES + 3, "M");
    add_mark(plot, own, STYLE_BAD, "●");
    add_key(out, &plot->marks[plot->mark_count - 1], "yours");
    if (has_solution)
        add_key(out, &plot->marks[earlier], "solution");
    if (measured.rate > 0)
        add_key(out, &plot->marks[plot->mark_count - 2], "measured on your GPU");
    if (earlier > 0)
        drawing_key(out, STYLE_WARNING | STYLE_BOLD, "○", "earlier attempts");
}

static void notice(Drawing *out, const Plot *plot, RooflinePoint own)
{
    double ridge = plot->peak / plot->bandwidth, share = own.rate / roof_at(plot, own.intensity);
    if (own.intensity >= ridge)
        drawing_notice(out,
                       "You are right of the ridge at %s FLOP/B, so memory is not the limit; "
                       "the kernel reaches %.0f%% of the peak.",
                       spell_number(ridge).text, 100 * share);
    else if (share > 1.05)
        drawing_notice(out,
                       "You are left of the ridge at %s FLOP/B, and above the slope only while "
                       "caches hold the data: do more with each byte loaded.",
                       spell_number(ridge).text);
    else
        drawing_notice(out,
                       "You are left of the ridge at %s FLOP/B, at %.0f%% of what memory "
                       "allows; more FLOPs for each byte would raise that roof.",
                       spell_number(ridge).text, 100 * share);
}

static void draw(const Scene *scene, Drawing *out)
{
    RooflinePoint own = own_point(scene);
    Totals totals = totals_in_view(scene);
    Plot plot = {.columns = out->width - AXIS_WIDTH, .rows = MIN(out->rows - 4, MOST_ROWS)};
    choose_roof(&plot, own.model, &totals.counters);
    add_marks(&plot, scene, own, out);
    choose_axes(&plot);
    drawing_title(out, "Roofline", "FLOP/B counted, rates modelled", "%s, every SM busy",
                  own.model->name);
    drawing_prose(out, STYLE_MUTED, "TFLOP/s  slope: %s GB/s  top: %s",
                  spell_number(own.model->memory_gbps).text, plot.unit);
    for (int y = 0; y < plot.rows; y++)
        add_plot_row(drawing_row(out), &plot, y);
    add_bottom_axis(out, &plot);
    const Check *largest = report_largest_check(scene->report);
    Line *caption = drawing_row(out);
    g_autofree char *words = g_strdup_printf("FLOPs a byte loaded or stored: %s",
                                             largest ? largest->name : scene_launch(scene)->kernel);
    line_pad(caption, STYLE_PLAIN, AXIS_WIDTH);
    add_field(caption, STYLE_MUTED, words, out->width - AXIS_WIDTH);
    notice(out, &plot, own);
}

const Picture roofline_picture = {.name = "Roofline", .stops = list_point, .draw = draw};
