/* A report's layout, from reports that are made by hand. */
#include "engine/report/json.h"
#include "engine/report/text.h"
#include "engine/styled/glyph.h"
#include "tests/support/test.h"

#include <string.h>

static Report *failed_report(const char *message)
{
    Report *report = report_new();
    report->status = STATUS_FAILED;
    report->graded = true;
    report->lab = g_strdup("lab");
    report->file = g_strdup("k.cu");
    report->source = g_strdup("one();\n  中(two);\nthree();\n");
    report_add_check(report, CHECK_CASE, "k.cu: error: passes")->status = STATUS_PASSED;
    Check *check = report_add_check(report, CHECK_BUDGET, "Budget");
    check->status = STATUS_FAILED;
    check->line = 3;
    check->advice = g_strdup(message);
    return report;
}

static Finding *add_error(Report *report, FindingKind kind, int line, const char *message)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.kind = kind,
                         .severity = SEVERITY_ERROR,
                         .file = g_strdup("k.cu"),
                         .line = line,
                         .message = g_strdup(message)};
    g_ptr_array_add(report->findings, finding);
    return finding;
}

static const char *row_of(const ReportText *text, int row)
{
    return styled_line(text->rows, row)->text->str;
}

TEST(no_row_starts_with_closing_punctuation)
{
    const char *chinese = "每个线程读一个元素，然后用 shared ，再看（a/b）。对吗？好、x-，写回。";
    g_autoptr(Report) report = failed_report(chinese);
    add_error(report, FINDING_RACE, 1, chinese);
    for (int width = 20; width <= 80; width++) {
        g_autofree char *plain = report_to_text(report, width);
        g_autoptr(ReportText) text =
            report_lay_out(report, (Wrapping){width, BREAK_TO_FIT}, NULL, NULL);
        g_autofree char *on_screen = styled_to_string(text->rows);
        assert_false(g_regex_match_simple("^ *[，。？、）]", plain, G_REGEX_MULTILINE, 0));
        assert_false(g_regex_match_simple("^ *[，。？、）]", on_screen, G_REGEX_MULTILINE, 0));
        assert_in_range(styled_width(text->rows), 1, width);
    }
}

TEST(paths_stay_whole_in_files)
{
    g_autoptr(Report) report = failed_report("See /a/rather/long/path/to/the-file.cu now.\nNext.");
    report_add_check(report, CHECK_CASE, "/a/name/that/is/wider/than/the/page")->status =
        STATUS_PASSED;
    g_autofree char *plain = report_to_text(report, 24);
    assert_contains(plain, "  ✓ /a/name/that/is/wider/than/the/page\n");
    assert_contains(plain,
                    "    See\n    /a/rather/long/path/to/the-file.cu\n    now.\n    Next.\n");
}

TEST(files_do_not_follow_the_locale)
{
    g_autoptr(Report) report = failed_report("2× \033[2J");
    glyph_use_ascii(true);
    g_autofree char *plain = report_to_text(report, 80);
    assert_true(glyph_is_ascii());
    glyph_use_ascii(false);
    assert_contains(plain, "✗ Budget");
    assert_contains(plain, "2× ^[[2J");
}

TEST(the_layout_knows_its_complaint_and_its_lines)
{
    g_autoptr(Report) report = failed_report("k.cu:1: error: only words");
    Wrapping wrapping = {40, BREAK_TO_FIT};
    g_autoptr(ReportText) without_findings = report_lay_out(report, wrapping, NULL, NULL);
    assert_string_equal(row_of(without_findings, without_findings->complaint_row), "  ✗ Budget");

    add_error(report, FINDING_COMPILE, 2, "no two\nNor three.")->column = 5;
    g_autoptr(ReportText) text = report_lay_out(report, wrapping, NULL, NULL);
    assert_string_equal(row_of(text, text->complaint_row), "k.cu:2: error: no two");
    assert_string_equal(row_of(text, text->complaint_row + 1), "    Nor three.");
    assert_string_equal(row_of(text, text->complaint_row + 2), "     2 | 中(two);");
    assert_string_equal(row_of(text, text->complaint_row + 3), "            ^");
    const Mention expected[] = {{3, 0, without_findings->complaint_row},
                                {2, 5, text->complaint_row}};
    assert_int_equal(text->mentions->len, 2);
    assert_memory_equal(text->mentions->data, expected, sizeof expected);
}

TEST(braces_in_arguments_are_text)
{
    g_autoptr(Line) line = line_new();
    line_add_stressed(line, STYLE_MUTED, STYLE_BOLD, "%d%% {%s} of %s", 100, "}a{", "{b}");
    assert_string_equal(line->text->str, "100% }a{ of {b}");
    const Span *stressed = &g_array_index(line->spans, Span, 1);
    assert_int_equal(stressed->style, STYLE_BOLD);
    assert_int_equal(stressed->start, 5);
    assert_int_equal(stressed->end, 8);
}

TEST(no_pictures_differs_from_none_named)
{
    g_autoptr(Report) report = failed_report("");
    report->pictures = g_strsplit("banks lanes", " ", -1);
    ((Check *)report->checks->pdata[1])->pictures = g_new0(char *, 1);
    g_autofree char *json = report_to_json(report, JSON_COMPLETE);
    g_autoptr(Report) copy = report_from_json(json, NULL);
    assert_true(g_strv_equal((const char *const *)copy->pictures,
                             (const char *const[]){"banks", "lanes", NULL}));
    assert_null(((Check *)copy->checks->pdata[0])->pictures);
    assert_int_equal(g_strv_length(((Check *)copy->checks->pdata[1])->pictures), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_row_starts_with_closing_punctuation),
        cmocka_unit_test(paths_stay_whole_in_files),
        cmocka_unit_test(files_do_not_follow_the_locale),
        cmocka_unit_test(the_layout_knows_its_complaint_and_its_lines),
        cmocka_unit_test(braces_in_arguments_are_text),
        cmocka_unit_test(no_pictures_differs_from_none_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
