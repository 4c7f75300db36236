/* Answers that are written as edits to a solution. */
#include "engine/author/edits.h"
#include "engine/base/error.h"
#include "tests/support/test.h"

static const char solution[] = "void f()\n"
                               "{\n"
                               "    a(); // first\n"
                               "    sync();\n"
                               "\n"
                               "    // Why b.\n"
                               "    b(1, 2);\n"
                               "    sync();\n"
                               "}\n";

static void gives(const char *edits, const char *part)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = edits_apply(solution, edits, "x.edits", &error);
    if (!text)
        fail_msg("%s", error->message);
    assert_contains(text, part);
}

static void refuses(const char *edits, const char *words)
{
    g_autoptr(GError) error = NULL;
    assert_null(edits_apply(solution, edits, "x.edits", &error));
    assert_int_equal(error->code, ERROR_USAGE);
    assert_contains(error->message, words);
}

TEST(lines_go_come_and_stay)
{
    gives("// expect: race\n- a();",
          "void f()\n{\n    sync();\n\n    // Why b.\n    b(1, 2);\n    sync();\n}\n");
    gives("- b(1, 2);\n+     b(2, 1); // 中文\n", "// Why b.\n    b(2, 1); // 中文\n    sync();");
    gives("  b(1, 2);\n- sync();\n", "first\n    sync();\n\n    // Why b.\n    b(1, 2);\n}");
    gives("+ int x;\n+\n\tvoid f()\n", "int x;\n\nvoid f()\n");
    gives("  }\n+ int x;\n", "}\nint x;\n");
    gives("- a();\n+ c();\n- sync();\n+ d();\n", "{\nc();\nd();\n");
}

TEST(spacing_and_comments_do_not_count)
{
    gives("-b( 1,2 ) ; // any\n+c();", "// Why b.\nc();\n");
    gives("- sync();\n-\n- // Reworded.\n// A remark.\n- b(1, 2);\n", "first\n    sync();\n}");
}

TEST(every_edit_is_made_to_the_solution_itself)
{
    gives("- b(1, 2);\n+ a();\n \n\n- a();\n+ b(1, 2);\n",
          "{\nb(1, 2);\n    sync();\n\n    // Why b.\na();\n");
}

TEST(mistakes_are_named_with_their_line)
{
    refuses("// One.\n\n- c();", "x.edits:3: solution.cu has no line \"c();\"");
    refuses("- b(1", "x.edits:1: solution.cu has no line");
    refuses("\n- sync();", "x.edits:2: this edit fits solution.cu at line 4 and at line 8");
    refuses("- a();\n- b(1, 2);", "x.edits:2: in solution.cu, \"b(1, 2);\" does not come right");
    refuses("- }\n- a();", "x.edits:2: in solution.cu, \"a();\" does not come right");
    refuses("- a();\n\n- a();", "x.edits:3: line 1 already removes this line");
    refuses("+ c();", "x.edits:1: this edit does not say where it goes");
    refuses("  - a();", "x.edits:1: this edit changes no code");
    refuses("a();\n- sync();", "x.edits:1: a line must start with");
    refuses("// expect: race\n", "x.edits:1: this file has no edit");
    refuses("", "x.edits:1: this file has no edit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_go_come_and_stay),
        cmocka_unit_test(spacing_and_comments_do_not_count),
        cmocka_unit_test(every_edit_is_made_to_the_solution_itself),
        cmocka_unit_test(mistakes_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
