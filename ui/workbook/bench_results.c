/* What the results pane says of a run: what went wrong, what changed, what it printed, and the
 * profile. Output too long to read at a glance comes last. */
#include "ui/workbook/bench.h"

#include "engine/report/changes.h"
#include "engine/report/summary.h"

enum { SHORT_OUTPUT_ROWS = 12, MOST_OUTPUT_ROWS = 5000 };

static void end_passage(StyledText *out)
{
    if (out->len > 0 && styled_line(out, (int)out->len - 1)->width > 0)
        styled_add_line(out);
}

void bench_add_changes(StyledText *out, const GPtrArray *attempts, int number, int width)
{
    const Attempt *now = attempts->pdata[number - 1];
    for (int before = number - 1; now->times->len > 0 && before > 0; before--) {
        const Attempt *then = attempts->pdata[before - 1];
        if (!times_find(then->times, &g_array_index(now->times, TimeTaken, 0), true))
            continue;
        g_autofree char *first = g_strdup_printf("run %d", before),
                        *second = g_strdup_printf("run %d", number);
        changes_add_table(out, then->kernels, now->kernels, first, second, width);
        end_passage(out);
        return;
    }
}

static void add_ending(StyledText *out, const Report *report, int width)
{
    bool has_error = findings_have_error(report->findings);
    g_autofree char *status =
        g_strdup_printf("The program ended with exit status %d.", report->exit_status);
    if (report->message && !(has_error && report->status == STATUS_FAILED))
        styled_add_prose(out, STYLE_WARNING, report->message, 0, width);
    else if (!has_error && report->exit_status != 0)
        styled_add_prose(out, STYLE_BAD | STYLE_BOLD, status, 0, width);
    for (guint i = 0; i < report->notes->len; i++)
        styled_add_prose(out, STYLE_MUTED, report->notes->pdata[i], 0, width);
    end_passage(out);
}

/* Its middle is left out if there is very much. */
static StyledText *output_rows(const Report *report, int width)
{
    StyledText *rows = styled_new();
    if (!*report->output->str)
        return rows;
    g_auto(GStrv) lines = g_strsplit(report->output->str, "\n", -1);
    guint count = g_strv_length(lines) - g_str_has_suffix(report->output->str, "\n");
    g_autoptr(Line) bar = line_new();
    line_add(bar, STYLE_MUTED, "  | ");
    line_add(styled_add_line(rows), STYLE_PLAIN, "It printed:");
    for (guint i = 0; i < count; i++) {
        if (i == MOST_OUTPUT_ROWS / 2 && count > MOST_OUTPUT_ROWS) {
            line_addf(styled_add_line(rows), STYLE_MUTED, "  %s lines are left out here.",
                      spell_number(count - MOST_OUTPUT_ROWS).text);
            i = count - MOST_OUTPUT_ROWS / 2;
        }
        g_autoptr(Line) line = line_new();
        g_autoptr(StyledText) wrapped = styled_new();
        line_add(line, STYLE_PLAIN, g_strdelimit(lines[i], "\t", ' '));
        styled_add_wrapped_code(wrapped, line, width - bar->width);
        styled_add_prefixed(rows, wrapped, bar, bar);
    }
    styled_add_line(rows);
    return rows;
}

static void add_picture(StyledText *out, Scene scene, int width)
{
    scene.width = width;
    scene.in_report = true;
    if (scene_explain(&scene, NULL))
        scene_draw(&scene, out);
    end_passage(out);
}

static void add_profile(StyledText *out, const Report *report, Wrapping wrapping)
{
    g_autoptr(StyledText) profile = styled_new();
    report_add_summary(profile, report, wrapping);
    if (profile->len > 0)
        g_ptr_array_remove_index(profile, 0); /* a blank */
    styled_add_indented(out, profile, 0);
    end_passage(out);
}

ReportText *bench_lay_out(const LabView *self, int width)
{
    const Report *report = self->report;
    const GPtrArray *attempts = self->progress->attempts;
    Wrapping wrapping = {width, BREAK_TO_FIT};
    ReportText *text = report_lay_out_findings(report, wrapping);
    StyledText *out = text->rows;
    bool has_error = findings_have_error(report->findings);
    if (has_error)
        add_picture(out, lab_scene(self), width);
    add_ending(out, report, width);
    if (report->status == STATUS_PASSED && attempts_end_with(attempts, report))
        bench_add_changes(out, attempts, (int)attempts->len, width);
    g_autoptr(StyledText) output = output_rows(report, width);
    bool is_short = output->len <= SHORT_OUTPUT_ROWS;
    if (is_short)
        styled_add_indented(out, output, 0);
    add_profile(out, report, wrapping);
    if (!has_error)
        add_picture(out, lab_scene(self), width);
    if (!is_short)
        styled_add_indented(out, output, 0);
    if (out->len == 0)
        styled_add_prose(out, STYLE_MUTED, "It printed nothing, and launched no kernel.", 0, width);
    return text;
}
