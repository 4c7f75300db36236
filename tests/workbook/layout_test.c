/* Markdown layout, questions and calculators, without a terminal. */
#include "engine/base/scratch.h"
#include "engine/styled/glyph.h"
#include "tests/support/test.h"
#include "ui/markdown/page.h"

#include <string.h>

static Course *course;
static Workspace nowhere = {"/nonexistent"};

static Page *lay_out(const char *markdown, int width)
{
    Page *page = page_new(document_parse(course, "x.md", markdown), &nowhere);
    page_lay_out(page, (Layout){.width = width});
    return page;
}

static char *render(const char *markdown, int width)
{
    g_autoptr(Page) page = lay_out(markdown, width);
    return g_strchomp(styled_to_string(page->rows));
}

static void check(const char *markdown, int width, const char *expected)
{
    g_autofree char *text = render(markdown, width);
    assert_string_equal(text, expected);
}

TEST(lays_out_markdown)
{
    check("one two three", 8, "one two\nthree");
    check("a long sentence ends `n = 1`", 24, "a long sentence ends\nn = 1");
    check("一二三四，五", 8, "一二三\n四，五");
    check("一二\n三", 20, "一二三");
    check("9. a\n10. b", 20, " 9. a\n10. b");
    check("- [x] done", 20, "[x] done");
    check("[a](https://b.c) vector<T><!-- no -->", 40, "a (https://b.c) vector<T>");
    check("```c\nint a = b + c;\n```", 12, "  int a = b\n↪    + c;");
    check("\033[2J &#155; \xe2\x80\xae", 40, "^[[2J <U+009B> <U+202E>");
    glyph_use_ascii(true);
    check("2³² × Aᵀ → ≤\n```\n┌→2³\n```", 40, "2^32 x A^T -> <=\n\n  +>2^3");
    glyph_use_ascii(false);
}

/* Each word is one character, never used twice, so that it can be found however it is wrapped. */
static void add_random_markdown(GString *text, GRand *random, gunichar *next_word)
{
    static const char *const pieces[] = {" ",
                                         " ",
                                         " ",
                                         "",
                                         "",
                                         "\n",
                                         "\n\n",
                                         "\n- ",
                                         "\n  - ",
                                         "\n1. ",
                                         "\n> ",
                                         "\n> > - ",
                                         "\n# ",
                                         "\n### ",
                                         "*",
                                         "**",
                                         "`",
                                         "~~",
                                         "\t",
                                         "\\\n",
                                         "\033",
                                         "\n```\n\n",
                                         "\n    ",
                                         "e\u0301",
                                         "。",
                                         "long-unbroken-run_of_characters_that_fits_nowhere",
                                         "\n123456789. "};
    for (int count = g_rand_int_range(random, 1, 120); count > 0; count--) {
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_string_append_unichar(text, (*next_word)++);
    }
    int columns = g_rand_int_range(random, 1, 9);
    g_string_prepend(text, "\n");
    for (int row = 3; row >= 0; row--) {
        g_string_prepend(text, "|\n");
        for (int column = 0; column < columns; column++) {
            for (int words = g_rand_int_range(random, 0, 12); row != 1 && words > 0; words--)
                g_string_prepend_unichar(text, (*next_word)++);
            g_string_prepend(text, row == 1 ? "|-:" : "| a_rather_long_word ");
        }
    }
}

TEST(any_markdown_fits_and_loses_no_text)
{
    enum { FIRST_WORD = 0x4e00 };
    for (guint32 seed = 0; seed < 400; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) markdown = g_string_new(NULL);
        gunichar end = FIRST_WORD;
        add_random_markdown(markdown, random, &end);
        int width = g_rand_int_range(random, 20, 100);
        glyph_use_ascii(seed % 4 == 0);
        g_autoptr(Page) page = lay_out(markdown->str, width);
        assert_in_range(styled_width(page->rows), 1, width);
        g_autofree char *text = styled_to_string(page->rows);
        assert_null(strpbrk(text, "\033\t"));
        for (gunichar word = FIRST_WORD; word < end; word++)
            assert_non_null(g_utf8_strchr(text, -1, word));
    }
    glyph_use_ascii(false);
}

TEST(deep_nesting_is_flattened)
{
    g_autofree char *quotes = g_strnfill(50000, '>');
    g_autofree char *markdown = g_strconcat(quotes, " deep", NULL);
    g_autofree char *text = render(markdown, 40);
    assert_contains(text, "deep");
}

TEST(finds_text_across_rows)
{
    g_autoptr(Page) page = lay_out("> aaaaaa Shared memory", 16);
    Spot spot = {0, -1};
    assert_true(page_find(page, &spot, 1, "shared MEMORY"));
    assert_false(page_find(page, &spot, -1, "shared memories"));
}

#define QUESTION(choices, answer) \
    "**Question.** Q?\n\n" choices "\n\n<details id=\"q\">\n\n" answer "\n\n</details>\n\n"

static bool is_right(const char *markdown, const char *reply)
{
    g_autoptr(Document) document = document_parse(course, "x.md", markdown);
    Question *question = document_passage(document, 0)->question;
    question->reply = g_strdup(reply);
    return question_is_right(question);
}

TEST(judges_numbers_as_people_type_them)
{
    assert_true(is_right(QUESTION("", "**1,024**"), "1024 bytes"));
    assert_true(is_right(QUESTION("", "**1024**"), "１０２４"));
    assert_true(is_right(QUESTION("", "**0.125**"), "0,125"));
    assert_true(is_right(QUESTION("", "**23.9**"), "23.88"));
    assert_false(is_right(QUESTION("", "**23.9**"), "24"));
    assert_true(is_right(QUESTION("", "**200 ± 5%**"), "2.1e2"));
    assert_false(is_right(QUESTION("", "**200 ± 5**"), "210"));
    assert_false(is_right(QUESTION("", "**1**"), "1/8"));
    assert_false(is_right(QUESTION("", "**1**"), "nan"));
}

static void check_problem(const char *markdown, const char *expected)
{
    g_autoptr(Document) document = document_parse(course, "x.md", markdown);
    assert_int_equal(document->problems->len, 1);
    assert_contains(document->problems->pdata[0], expected);
}

static void check_script(const char *script, const char *expected)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autofree char *path = g_build_filename(scratch, "c.lua", NULL);
    assert_true(g_file_set_contents(path, script, -1, NULL));
    g_autoptr(GError) error = NULL;
    assert_null(calculator_open(path, "", &error));
    assert_contains(error->message, expected);
}

TEST(names_an_authors_mistakes)
{
    check_problem("Text\n\n**Question.** No answer.", "x.md:3: this question needs its answer");
    check_problem(QUESTION("- A. a\n- C. c", "**A.**"), "must open with A., B.");
    check_problem(QUESTION("- A. a\n- B. b", "**C.**"), "one choice's letter");
    check_problem("**question:** Q?\n\n<details id='q'>\n\n**1**", "x.md:3: this answer has no");
    check_problem(QUESTION("", "Twelve"), "a number in bold");
    check_problem(QUESTION("", "**1**") QUESTION("", "**2**"), "earlier question has the id");
    check_problem("[C](calculators/occupancy.lua 'gpu=z80')", "GPU is one of");
    check_problem("[C](calculators/none.lua)", "none.lua");
    check_script("return {\ninptus = {} }", "c.lua:2");
    check_script("return { inputs = {}, show = function() return io.open('x') end }", "io");
    check_script("return { inputs = {}, show = function() while true do end end }", "c.lua:1");
}

static void check_calculator(const char *name, const char *presets, const char *pattern)
{
    g_autofree char *markdown = g_strdup_printf("[C](calculators/%s.lua '%s')", name, presets);
    g_autofree char *text = render(markdown, 80);
    if (!g_regex_match_simple(pattern, text, 0, 0))
        fail_msg("no match for %s in:\n%s", pattern, text);
}

TEST(calculators_give_known_answers)
{
    check_calculator("occupancy", "gpu=h100 threads=256 registers=128", "25%: 16 of 64");
    check_calculator("occupancy", "threads=1024 registers=255", "The launch fails");
    check_calculator("roofline", "gpu=h100 intensity=1", "at most 3.35 TFLOP/s.*memory-bound");
    check_calculator("roofline", "gpu=v100 format=fp8", "no hardware for FP8");
    check_calculator("number-formats", "value=0.1", "FP32 +0 01111011 10011001100110011001101");
    check_calculator("number-formats", "value=65519", "FP16 .* 65504");
    check_calculator("number-formats", "value=65520", "FP16 .* inf +overflow");
    check_calculator("number-formats", "value=-1000", "E4M3 +1 +1111 110 +-448");
    check_calculator("number-formats", "value=2.5", "E2M1 +0 +10 0 +2 ");
    check_calculator("number-formats", "value=6e-8", "FP16 +0 +00000 0000000001");
    check_calculator("all-reduce", "gpu=a100 gpus=8 size=1200 latency=0", "NVLink.* 7 ms");
}

TEST(calculators_work_at_every_step)
{
    static const char *const names[] = {"occupancy", "roofline", "number-formats", "all-reduce"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strdup_printf(SOURCE_DIR "/content/calculators/%s.lua", names[i]);
        g_autoptr(Calculator) calculator = calculator_open(path, "", NULL);
        for (int trial = 0; trial < 200; trial++) {
            int index = g_rand_int_range(random, 0, (int)calculator->inputs->len);
            int direction = g_rand_boolean(random) ? 1 : -1;
            for (int steps = g_rand_int_range(random, 0, 40); steps > 0; steps--)
                input_step(calculator_input(calculator, index), direction);
            int width = g_rand_int_range(random, 18, 90);
            g_autoptr(StyledText) out = styled_new();
            GError *error = NULL;
            if (!calculator_show(calculator, out, width, &error))
                fail_msg("%s", error->message);
            assert_in_range(styled_width(out), 1, width);
        }
    }
}

TEST(the_course_fits_any_width)
{
    for (guint i = 0; i < course->chapters->len; i++) {
        const Chapter *chapter = course->chapters->pdata[i];
        g_autoptr(Page) page = page_new(document_open(course, chapter->path, NULL), &nowhere);
        for (int width = 20; width <= 80; width += 30) {
            page_lay_out(page, (Layout){.width = width});
            g_autoptr(StyledText) answers = styled_new();
            page_add_answers(page, answers);
            assert_in_range(MAX(styled_width(page->rows), styled_width(answers)), 1, width);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lays_out_markdown),
        cmocka_unit_test(any_markdown_fits_and_loses_no_text),
        cmocka_unit_test(deep_nesting_is_flattened),
        cmocka_unit_test(finds_text_across_rows),
        cmocka_unit_test(judges_numbers_as_people_type_them),
        cmocka_unit_test(names_an_authors_mistakes),
        cmocka_unit_test(calculators_give_known_answers),
        cmocka_unit_test(calculators_work_at_every_step),
        cmocka_unit_test(the_course_fits_any_width),
    };
    course = course_open(SOURCE_DIR, NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    course_free(course);
    return failures;
}
