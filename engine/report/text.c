/* What `check` says, in this order: the checks at a glance, the time, what the code printed, the
 * findings with their source lines, and the verdict, which is then nearest to the prompt. */
#include "engine/report/text.h"

#include "engine/base/text.h"
#include "engine/report/figures.h"
#include "engine/report/time_text.h"
#include "engine/styled/glyph.h"

#include <inttypes.h>
#include <libintl.h>
#include <string.h>

enum { MARK_INDENT = 2, DETAIL_INDENT = 4, MOST_FINDINGS = 8, MOST_OUTPUT_ROWS = 40 };
enum { FEWEST_QUOTED_COLUMNS = 8, NO_ROW = -1 };

typedef struct {
    const Report *report;
    Wrapping wrapping;
    const Illustration *illustration;
    ReportText *text;
    int first_error_row, first_failure_row;
} ReportLayout;

/* Rows. */

static int next_row(const ReportLayout *layout)
{
    return (int)layout->text->rows->len;
}

/* Leaves exactly one blank row after what has been said. */
static void end_passage(const ReportLayout *layout)
{
    StyledText *rows = layout->text->rows;
    if (rows->len > 0 && styled_line(rows, (int)rows->len - 1)->width > 0)
        styled_add_line(rows);
}

static void mention_at(const ReportLayout *layout, int line, int column, int row)
{
    GArray *mentions = layout->text->mentions;
    for (guint i = 0; i < mentions->len; i++) {
        Mention *earlier = &g_array_index(mentions, Mention, i);
        if (earlier->line == line) {
            earlier->column = earlier->column ? earlier->column : column;
            return;
        }
    }
    Mention first = {line, column, row};
    if (line > 0)
        g_array_append_val(mentions, first);
}

static void mention(const ReportLayout *layout, int line, int column)
{
    mention_at(layout, line, column, next_row(layout));
}

static Line *start_line(int indent, int source_line)
{
    Line *line = line_new();
    line->target = source_line;
    line_pad(line, STYLE_PLAIN, indent);
    return line;
}

static void add_line(const ReportLayout *layout, const Line *line, int hanging)
{
    styled_add_hanging(layout->text->rows, line, hanging, layout->wrapping);
}

static void add_after(const ReportLayout *layout, const Line *lead, Style style, const char *prose,
                      int hanging)
{
    styled_add_paragraph(layout->text->rows, lead, style, prose, hanging, layout->wrapping);
}

static void add_prose(const ReportLayout *layout, Style style, const char *prose, int indent,
                      int source_line)
{
    g_autoptr(Line) margin = start_line(indent, source_line);
    if (prose && *prose)
        add_after(layout, margin, style, prose, indent);
}

/* Code and output are cut short, not wrapped. */
static void add_quotation(const ReportLayout *layout, Line *row, Style style, const char *text)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(text), "\t", ' ');
    g_autoptr(Line) whole = line_new();
    line_add(whole, style, spaced);
    int room = MAX(layout->wrapping.width - row->width, FEWEST_QUOTED_COLUMNS);
    line_append_clipped(row, whole, room);
}

/* Under the character `column` of `code`, both counted from 0, if that is in view. */
static void add_caret(const ReportLayout *layout, const Line *gutter, const char *code, int column)
{
    if (column < 0 || column > g_utf8_strlen(code, -1))
        return;
    g_autofree char *before = g_strdelimit(g_utf8_substring(code, 0, column), "\t", ' ');
    g_autoptr(Line) passed = line_new();
    line_add(passed, STYLE_PLAIN, before);
    if (gutter->width + passed->width >= layout->wrapping.width)
        return;
    Line *row = start_line(gutter->width + passed->width, gutter->target);
    line_add(row, STYLE_BAD | STYLE_BOLD, "^");
    g_ptr_array_add(layout->text->rows, row);
}

static void add_source_line(const ReportLayout *layout, int line, int column)
{
    const Report *report = layout->report;
    g_autofree char *text = column > 0 ? text_line(report->source, line)
                                       : report_quote_line(report, report->file, line);
    if (!text)
        return;
    mention(layout, line, column);
    int blanks = (int)strspn(text, " \t");
    g_autoptr(Line) gutter = start_line(MARK_INDENT, line);
    line_addf(gutter, STYLE_MUTED, "%4d | ", line);
    Line *row = styled_add_line(layout->text->rows);
    row->target = line;
    line_append(row, gutter);
    add_quotation(layout, row, STYLE_BOLD, text + blanks);
    add_caret(layout, gutter, text + blanks, column - 1 - blanks);
}

static void illustrate(const ReportLayout *layout, const Check *check, const Finding *finding)
{
    const Illustration *illustration = layout->illustration;
    if (!illustration || illustration->check != check || illustration->finding != finding)
        return;
    end_passage(layout);
    mention(layout, illustration->line, 0);
    styled_add_indented(layout->text->rows, illustration->rows, 0);
    end_passage(layout);
}

/* Findings. */

/* As compilers write it, so that editors can follow it. */
static void add_headline(const ReportLayout *layout, const Finding *finding, int own_line)
{
    g_autoptr(Line) line = start_line(0, own_line);
    if (finding->file && finding->line)
        line_addf(line, STYLE_BOLD, "%s:%d: ", finding->file, finding->line);
    else if (finding->file)
        line_addf(line, STYLE_BOLD, "%s: ", finding->file);
    if (finding->severity == SEVERITY_ERROR)
        line_add(line, STYLE_BAD | STYLE_BOLD, "error: ");
    else
        line_add(line, STYLE_WARNING, "warning: ");

    /* The kind follows the message's last row. */
    const char *last_row = finding->message, *newline = strrchr(last_row, '\n');
    if (newline) {
        g_autofree char *earlier_rows = g_strndup(last_row, (size_t)(newline - last_row));
        add_after(layout, line, STYLE_PLAIN, earlier_rows, DETAIL_INDENT);
        line_free(line);
        line = start_line(DETAIL_INDENT, own_line);
        last_row = newline + 1;
    }
    line_add(line, STYLE_PLAIN, last_row);
    const char *kind = finding_kind_name(finding->kind);
    if (finding->kind != FINDING_COMPILE && finding->count > 1)
        line_addf(line, STYLE_MUTED, ngettext(" [%s, %s time]", " [%s, %s times]", finding->count),
                  kind, spell_number((double)finding->count).text);
    else if (finding->kind != FINDING_COMPILE)
        line_addf(line, STYLE_MUTED, " [%s]", kind);
    add_line(layout, line, DETAIL_INDENT);
}

/* The finding's line, and that of the other access of a race, in the order of the file. */
static void add_lines_of_finding(const ReportLayout *layout, const Finding *finding)
{
    int other = 0;
    for (int i = 0; i < finding->access_count; i++)
        if (finding->accesses[i].line != finding->line)
            other = finding->accesses[i].line;
    if (other < finding->line)
        add_source_line(layout, other, 0);
    add_source_line(layout, finding->line, finding->kind == FINDING_COMPILE ? finding->column : 0);
    if (other > finding->line)
        add_source_line(layout, other, 0);
}

static void add_finding(ReportLayout *layout, const Finding *finding)
{
    bool is_own = g_strcmp0(finding->file, layout->report->file) == 0;
    int own_line = is_own ? finding->line : 0;
    if (finding->severity == SEVERITY_ERROR && layout->first_error_row == NO_ROW)
        layout->first_error_row = next_row(layout);
    mention(layout, own_line, finding->column);
    add_headline(layout, finding, own_line);
    if (is_own)
        add_lines_of_finding(layout, finding);
    add_prose(layout, STYLE_PLAIN, finding->advice, DETAIL_INDENT, own_line);
    end_passage(layout);
    illustrate(layout, NULL, finding);
}

static void add_findings(ReportLayout *layout)
{
    const Findings *findings = layout->report->findings;
    guint shown = 0;
    for (Severity severity = SEVERITY_ERROR; severity <= SEVERITY_WARNING; severity++) {
        for (guint i = 0; i < findings->len && shown < MOST_FINDINGS; i++) {
            const Finding *finding = findings->pdata[i];
            if (finding->severity == severity) {
                add_finding(layout, finding);
                shown++;
            }
        }
    }
    guint others = findings->len - shown;
    if (others == 0)
        return;
    g_autofree char *words =
        g_strdup_printf(ngettext("%u more finding is in the JSON report.",
                                 "%u more findings are in the JSON report.", others),
                        others);
    add_prose(layout, STYLE_MUTED, words, 0, 0);
    end_passage(layout);
}

/* Checks. */

static bool is_a_finding(const Report *report, const char *diagnosis)
{
    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        if (g_strcmp0(finding_kind_name(finding->kind), diagnosis) == 0)
            return true;
    }
    return false;
}

/* A case says no more than its diagnosis if a finding, or an earlier case, tells the story. */
static bool is_told_elsewhere(const Report *report, guint index)
{
    const Check *check = report->checks->pdata[index];
    if (check->kind != CHECK_CASE || !check->diagnosis)
        return false;
    for (guint i = 0; i < index; i++) {
        const Check *earlier = report->checks->pdata[i];
        if (earlier->wrong && g_strcmp0(earlier->diagnosis, check->diagnosis) == 0)
            return true;
    }
    return check->hidden || is_a_finding(report, check->diagnosis);
}

static void note_failure(ReportLayout *layout)
{
    if (layout->first_failure_row == NO_ROW)
        layout->first_failure_row = next_row(layout);
}

static void add_smallest_case(const ReportLayout *layout, const Why *why)
{
    const WhyCase *smallest = &why->smallest;
    if (smallest->name) {
        g_autofree char *words =
            g_strdup_printf("The smallest case found to fail is %s: %s\nTo run it alone: %s",
                            smallest->name, smallest->message, smallest->options);
        add_prose(layout, STYLE_PLAIN, words, DETAIL_INDENT, 0);
    }
    add_prose(layout, STYLE_PLAIN, why->remark, DETAIL_INDENT, 0);
}

static void add_check(ReportLayout *layout, guint index)
{
    static const struct {
        const char *mark;
        Style style;
    } looks[] = {
        [STATUS_PASSED] = {"✓", STYLE_GOOD},
        [STATUS_FAILED] = {"✗", STYLE_BAD | STYLE_BOLD},
        [STATUS_SKIPPED] = {"-", STYLE_MUTED},
        [STATUS_ERROR] = {"!", STYLE_WARNING},
    };
    const Check *check = layout->report->checks->pdata[index];
    bool is_brief = is_told_elsewhere(layout->report, index);
    bool is_skipped = check->status == STATUS_SKIPPED;
    if (check->status == STATUS_FAILED)
        note_failure(layout);
    mention(layout, check->line, 0);
    g_autoptr(Line) line = start_line(MARK_INDENT, check->line);
    line_addf(line, looks[check->status].style, "%s ", looks[check->status].mark);
    if (is_brief || is_skipped) {
        line_add_stressed(line, STYLE_MUTED, is_skipped ? STYLE_MUTED : STYLE_PLAIN,
                          "{%s}: ", check->name);
        add_after(layout, line, STYLE_MUTED, is_brief ? check->diagnosis : check->message,
                  DETAIL_INDENT);
    } else {
        add_after(layout, line, STYLE_PLAIN, check->name, DETAIL_INDENT);
        add_prose(layout, check->status == STATUS_PASSED ? STYLE_MUTED : STYLE_PLAIN,
                  check->message, DETAIL_INDENT, check->line);
        add_source_line(layout, check->line, 0);
        add_prose(layout, STYLE_PLAIN, check->advice, DETAIL_INDENT, check->line);
    }
    if (check->why)
        add_smallest_case(layout, check->why);
    if (check->kind != CHECK_SPEED)
        illustrate(layout, check, NULL);
}

static bool failed_to_build(const Report *report)
{
    const Check *focus = report_focus(report);
    return focus &&
           (g_strcmp0(focus->diagnosis, "compile") == 0 ||
            g_strcmp0(focus->diagnosis, "signature") == 0) &&
           findings_have_error(report->findings);
}

static void add_checks(ReportLayout *layout)
{
    const Report *report = layout->report;
    if (report->status == STATUS_ERROR || failed_to_build(report))
        return;
    for (guint i = 0; i < report->checks->len; i++)
        add_check(layout, i);
    end_passage(layout);
}

/* The picture of a speed check comes after the words about time, which say more. */
static void add_time(const ReportLayout *layout, const GArray *other_times)
{
    const Report *report = layout->report;
    StyledText *rows = layout->text->rows;
    if (report->status == STATUS_ERROR)
        return;
    int first_row = next_row(layout);
    time_text_add_all(&(TimeLayout){report, rows, layout->wrapping}, other_times);
    for (int row = first_row; report->status == STATUS_FAILED && row < next_row(layout); row++)
        mention_at(layout, line_target_at(styled_line(rows, row), 0), 0, row);
    end_passage(layout);
    const Check *illustrated = layout->illustration ? layout->illustration->check : NULL;
    if (illustrated && illustrated->kind == CHECK_SPEED)
        illustrate(layout, illustrated, NULL);
}

/* The whole. */

static void add_heading(const ReportLayout *layout)
{
    const Report *report = layout->report;
    const char *subject = report->lab ?: report->file ?: "";
    g_autoptr(Line) line = line_new();
    if (report->device)
        line_add_stressed(line, STYLE_MUTED, STYLE_BOLD, "{%s} on %s, seed %" PRIu64, subject,
                          report->device, report->seed);
    else
        line_add(line, STYLE_BOLD, subject);
    add_line(layout, line, 0);
    for (guint i = 0; i < report->notes->len; i++)
        add_prose(layout, STYLE_WARNING, report->notes->pdata[i], 0, 0);
    end_passage(layout);
}

/* Each row starts with a bar, so that no log reader takes it for a command of its own. */
static void add_output(const ReportLayout *layout)
{
    const GString *output = layout->report->output;
    if (!*output->str)
        return;
    g_auto(GStrv) printed = g_strsplit(output->str, "\n", -1);
    guint count = g_strv_length(printed) - g_str_has_suffix(output->str, "\n");
    add_prose(layout, STYLE_PLAIN, "Your code printed:", 0, 0);
    bool is_whole = layout->report->is_one_case;
    guint shown = is_whole ? count : MIN(count, MOST_OUTPUT_ROWS), others = count - shown;
    for (guint i = 0; i < shown; i++) {
        Line *row = styled_add_line(layout->text->rows);
        line_add(row, STYLE_MUTED, "  | ");
        if (is_whole)
            line_add(row, STYLE_PLAIN, g_strdelimit(printed[i], "\t", ' '));
        else
            add_quotation(layout, row, STYLE_PLAIN, printed[i]);
    }
    if (others > 0) {
        g_autofree char *words = g_strdup_printf(
            ngettext("and %s more line. check --case prints all of one case.",
                     "and %s more lines. check --case prints all of one case.", others),
            spell_number(others).text);
        add_prose(layout, STYLE_MUTED, words, MARK_INDENT, 0);
    }
    end_passage(layout);
}

static void add_verdict(ReportLayout *layout)
{
    const Report *report = layout->report;
    g_autoptr(Line) line = line_new();
    if (report->provisional) {
        add_prose(layout, STYLE_PLAIN, report_provisional_verdict(report), 0, 0);
        return;
    }
    if (report->status == STATUS_SKIPPED || report->status == STATUS_ERROR) {
        line_add(line, STYLE_WARNING, "Not graded: ");
        add_after(layout, line, STYLE_PLAIN, report->message ?: "", 0);
        return;
    }
    if (report->status == STATUS_FAILED)
        note_failure(layout);
    add_prose(layout, STYLE_PLAIN, report->message, 0, 0);
    end_passage(layout);
    if (report->is_one_case && report->status == STATUS_PASSED)
        line_add_stressed(line, STYLE_PLAIN, STYLE_GOOD,
                          "{This case passed.} Only a check without --case earns points.");
    else if (report->is_one_case)
        line_add(line, STYLE_BAD | STYLE_BOLD, "This case failed.");
    else if (report->status == STATUS_PASSED)
        line_add_stressed(line, STYLE_PLAIN, STYLE_GOOD, "{Passed:} %g of %g points.",
                          report->score, report->max_score);
    else
        line_add_stressed(line, STYLE_PLAIN, STYLE_BAD | STYLE_BOLD, "{Failed:} %g of %g points.",
                          report->score, report->max_score);
    add_line(layout, line, 0);
}

ReportText *report_text_new(void)
{
    ReportText *text = g_new(ReportText, 1);
    *text = (ReportText){styled_new(), .mentions = g_array_new(FALSE, FALSE, sizeof(Mention))};
    return text;
}

void report_text_free(ReportText *text)
{
    if (!text)
        return;
    g_ptr_array_unref(text->rows);
    g_array_unref(text->mentions);
    g_free(text);
}

static ReportLayout layout_start(const Report *report, Wrapping wrapping,
                                 const Illustration *illustration)
{
    return (ReportLayout){report, wrapping, illustration, report_text_new(), NO_ROW, NO_ROW};
}

static ReportText *layout_finish(const ReportLayout *layout)
{
    bool has_error = layout->first_error_row != NO_ROW;
    layout->text->complaint_row =
        has_error ? layout->first_error_row : MAX(layout->first_failure_row, 0);
    return layout->text;
}

ReportText *report_lay_out(const Report *report, Wrapping wrapping,
                           const Illustration *illustration, const GArray *other_times)
{
    ReportLayout layout = layout_start(report, wrapping, illustration);
    add_heading(&layout);
    add_checks(&layout);
    add_time(&layout, other_times);
    add_output(&layout);
    add_findings(&layout);
    illustrate(&layout, NULL, NULL);
    add_verdict(&layout);
    return layout_finish(&layout);
}

ReportText *report_lay_out_findings(const Report *report, Wrapping wrapping)
{
    ReportLayout layout = layout_start(report, wrapping, NULL);
    add_findings(&layout);
    return layout_finish(&layout);
}

/* A file is read elsewhere, so it gets no ASCII stand-ins for the sake of this user's locale. */
static char *to_text(const Report *report, int width, bool only_findings)
{
    bool was_ascii = glyph_is_ascii();
    glyph_use_ascii(false);
    Wrapping wrapping = {width, BREAK_BETWEEN_WORDS};
    g_autoptr(ReportText) text = only_findings ? report_lay_out_findings(report, wrapping)
                                               : report_lay_out(report, wrapping, NULL, NULL);
    glyph_use_ascii(was_ascii);
    return styled_to_string(text->rows);
}

char *report_to_text(const Report *report, int width)
{
    return to_text(report, width, false);
}

char *report_findings_to_text(const Report *report, int width)
{
    return to_text(report, width, true);
}
