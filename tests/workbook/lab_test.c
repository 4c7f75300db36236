/* The lab screen: the journey to a passed lab, the editor, and the ways in which work could be
 * lost. */
#include "tests/support/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define LAB_FILE "work/double.cu"

static void open_code(const char *command)
{
    terminal_run(command);
    await_text("Warpbook  First steps");
    terminal_press("l i");
    await_text("// TODO");
}

/* As editors that save by rename do. */
static void save_outside(const char *text)
{
    assert_true(g_file_set_contents(terminal_path(LAB_FILE), text, -1, NULL));
}

static void await_backup(const char *text)
{
    g_autofree char *command = g_strdup_printf("grep -rqF '%s' work/backups", text);
    terminal_run(command);
    await_text("status=0");
}

TEST(from_the_first_start_to_a_passed_lab)
{
    terminal_run("wb");
    await_text("First steps");
    terminal_press("G");
    await_text("Enter opens it");
    terminal_press("Enter");
    await_text("Predict");
    terminal_press("b");
    await_text("The answer appears after your next check.");

    terminal_press("i");
    terminal_type("\nint i = threadIdx.x;\ny[i] = 2 * z[i];");
    terminal_press("C-Home C-r");
    await_text("\"z\" is undefined");
    terminal_press("Enter C-g");
    await_text("double.cu:6:16");
    terminal_press("DC x C-r");
    await_text("but x has 40 elements");
    await_text("Your prediction was right.");
    terminal_press("C-t");
    await_text("Some threads have no element.");
    terminal_press("Escape Home");
    terminal_type("if (i < n) ");
    terminal_press("C-s");
    await_text("✓ passed");

    terminal_press("Escape");
    await_text("Sixty-four less forty.");
    terminal_press("t");
    await_text("+     if (i < n) y[i] = 2 * x[i];");
    terminal_press("Escape s");
    await_text("-     // TODO");
    terminal_press("Escape m");
    await_text("sim:h200");
    await_text("✓ passed");
    terminal_press("C-n");
    await_text("✓ Double  passed");
    terminal_press("l");
    await_text("Lab: Triple");
    terminal_press("Escape");
    await_text("✓ Double  passed");
    await_text("1/2 labs");
    terminal_quit();
}

TEST(arranges_three_panes)
{
    open_code("wb");
    await_screen("lab");
    terminal_resize(120, 24);
    await_screen("lab-medium");
    terminal_resize(170, 20);
    await_screen("lab-wide");
    terminal_quit();
}

TEST(edits_without_modes)
{
    open_code("wb");
    terminal_type("\nif (n) {\nint 宽 = 1;\n}");
    await_file(LAB_FILE, "    if (n) {\n        int 宽 = 1;\n    }\n");
    terminal_paste("\n  as is {\n\033[2J\tpasted");
    await_text("^[[2J   pasted");
    await_file(LAB_FILE, "}\n  as is {\n\033[2J\tpasted\n");
    terminal_press("C-u C-f");
    terminal_type("宽\n");
    terminal_press("Right");
    await_text("double.cu:5:15");
    terminal_press("S-Home C-x End C-v");
    await_file(LAB_FILE, "         = 1;int 宽\n");
    terminal_press("C-u C-u C-u C-y");
    await_file(LAB_FILE, "        int 宽 = 1;\n    }\n}");
    terminal_click("__global__");
    terminal_press("C-_");
    await_file(LAB_FILE, "// __global__");
    terminal_quit();
}

TEST(a_check_never_blocks_keys)
{
    open_code("wb");
    terminal_type("\nwhile (*(volatile int *)x != 7) y[0]++;");
    terminal_press("C-r Enter k C-c");
    await_text("cancelled");
    await_file(LAB_FILE, "++;\n    k\n");
    terminal_quit();
}

TEST(a_kernels_output_stays_text)
{
    open_code("wb");
    terminal_type("\nif (threadIdx.x == 0) printf(\"%c[2Jhi%c\\n\", 27, 7);");
    terminal_press("C-r");
    await_text("✗ failed");
    terminal_press("C-w End");
    await_text("^[[2Jhi^G");
    terminal_quit();
}

TEST(a_wrong_value_leads_to_its_line)
{
    open_code("wb");
    terminal_type(
        "\nfloat v = x[(threadIdx.x + 1) % n];\nif (threadIdx.x < n) y[threadIdx.x] = v + 100;");
    terminal_press("C-r");
    await_text("Yours read x[1]; a right answer reads x[0].");
    terminal_press("C-p Down");
    await_text("Yours read x[14]; a right answer reads x[13].");
    terminal_press("Left F10");
    await_text("thread 13 of block 0");
    await_text("4▶");
    terminal_press("Escape C-p Enter");
    await_text("double.cu:4:");
    terminal_quit();
    terminal_run("test $(grep -c attempt work/progress/labs/double.jsonl) = 1");
    await_text("status=0");
}

TEST(another_editor_gets_the_terminal)
{
    open_code("EDITOR='echo Type:; head -1 >>' wb");
    terminal_press("C-e");
    await_text("Type:");
    await_sane_terminal();
    terminal_type("// appended\n");
    await_text("5 // appended");
    terminal_press("C-e");
    await_no_text("Warpbook");
    await_sane_terminal();
    terminal_press("C-c");
    await_text("5 // appended");
    terminal_quit();
    terminal_run("EDITOR=no-such-editor wb");
    await_text("Lab: Double");
    terminal_press("C-e");
    await_text("cannot run the editor");
    terminal_quit();
}

TEST(takes_changes_from_outside)
{
    open_code("EDITOR='sed -i s/TODO/sed/' wb");
    terminal_press("C-e");
    await_text("// sed");
    await_text("✗ failed");
    save_outside("\xef\xbb\xbf// from Windows\r\n");
    await_text(" 1 // from Windows");
    terminal_type("one\n");
    await_file(LAB_FILE, "\r\none\r\n");
    await_file(LAB_FILE, "\xef\xbb\xbf// from");
    terminal_quit();
}

TEST(a_deleted_file_comes_back)
{
    open_code("wb");
    terminal_type(" precious");
    await_file(LAB_FILE, "precious");
    assert_int_equal(unlink(terminal_path(LAB_FILE)), 0);
    await_text("The file was deleted or moved");
    await_file(LAB_FILE, "precious");
    assert_int_equal(rename(terminal_path("work"), terminal_path("moved")), 0);
    terminal_quit();
    await_file(LAB_FILE, "precious");
}

TEST(bytes_that_are_not_utf8_are_kept)
{
    terminal_run("mkdir work; printf '// \\317\\362\\301\\277 TODO\\r\\n' >" LAB_FILE "; wb");
    await_text("Warpbook  First steps");
    terminal_press("l");
    await_text("This file is not all UTF-8");
    terminal_type("i 宽");
    await_text("// <CF><F2><C1><BF> TODO 宽");
    await_file(LAB_FILE, "// \xcf\xf2\xc1\xbf TODO 宽\r\n");
    terminal_press("C-r");
    await_text("✗ failed");
    await_no_text("edited since");
    terminal_quit();
}

TEST(a_paste_that_the_terminal_does_not_mark_keeps_its_indentation)
{
    static const char code[] = "\n    if (n) {\n\t\tn++;\n#if 0\n      n--;\n#endif\n  }";
    open_code("wb");
    terminal_type(code);
    await_file(LAB_FILE, code);
    terminal_press("C-u Enter");
    await_file(LAB_FILE, "TODO\n    \n");
    terminal_type("    a line at a time;\n");
    await_file(LAB_FILE, "TODO\n    a line at a time;\n");
    terminal_quit();
}

TEST(long_lines_get_the_room)
{
    terminal_resize(120, 24);
    terminal_run("mkdir work; printf '// TODO %088d end\\n' 0 >" LAB_FILE "; wb");
    await_text("First steps");
    terminal_press("l i");
    await_text("00 end");
    await_no_text("↪");
    terminal_resize(170, 24);
    await_text("│━ Code");
    await_no_text("↪");
    terminal_quit();
}

/* What is not text is never overwritten, which holds the editor's save back. */
static void block_saving(void)
{
    assert_true(g_file_set_contents(terminal_path(LAB_FILE), "\0\0\0", 3, NULL));
}

TEST(keeps_both_sides_of_a_conflict)
{
    open_code("wb");
    block_saving();
    terminal_type(" ours");
    await_text("NOT SAVED");
    save_outside("// theirs\n");
    await_text("Your version is kept");
    terminal_quit();
    await_file(LAB_FILE, "// theirs");
    await_backup("TODO ours");
}

TEST(two_workbooks_share_a_file)
{
    open_code("wb");
    terminal_type(" one");
    await_file("work/.local/view.json", "double");
    terminal_switch(1);
    terminal_run("wb");
    await_text("Lab: Double");
    terminal_type("i two");
    await_file(LAB_FILE, "TODO one two");
    terminal_quit();
    terminal_switch(0);
    await_text("TODO one two");
    terminal_quit();
}

TEST(reset_keeps_a_backup)
{
    open_code("wb");
    terminal_type(" precious");
    terminal_press("F12 Enter");
    await_text("This is the starter.");
    await_no_text("precious");
    terminal_quit();
    await_backup("precious");
}

TEST(a_kill_loses_nothing)
{
    open_code("wb");
    terminal_type(" survives");
    await_file(LAB_FILE, "survives");
    await_file("work/.local/view.json", "double");
    terminal_signal(SIGKILL);
    await_text("status=137");
    terminal_type("stty sane; clear; wb");
    terminal_press("C-j");
    await_text("write code");
    terminal_press("i");
    await_text("// TODO survives");

    terminal_paste(" a hang-up");
    terminal_type("!");
    await_text("hang-up!");
    terminal_signal(SIGHUP);
    await_file(LAB_FILE, "survives a hang-up!");
}

/* A limit on file size fails writes as a full disk does. */
TEST(a_failed_save_loses_nothing)
{
    open_code("(ulimit -f 2; wb)");
    g_autofree char *filler = g_strnfill(4000, 'x');
    terminal_paste(filler);
    terminal_type("\nlast words");
    await_text("NOT SAVED");
    terminal_press("C-q");
    await_text("last words");
    await_text("status=0");

    terminal_run("wb");
    await_text("Lab: Double");
    block_saving();
    terminal_type("i rescued");
    await_text("A copy is in");
    terminal_press("C-q");
    await_text("come back when you open");
    terminal_run("rm " LAB_FILE "; echo old >" LAB_FILE "; touch -d yesterday " LAB_FILE "; wb");
    await_text("Recovered");
    await_file(LAB_FILE, "// TODO rescued");
    terminal_quit();
}

TEST(pictures_follow_the_check)
{
    open_code("wb");
    terminal_press("C-p");
    await_text("Pictures are drawn from a check");
    save_outside("__global__ void scale(const float *x, float *y, int n)\n{\n"
                 "    int i = threadIdx.x % 8 * 8 + threadIdx.x / 8;\n"
                 "    if (i < n)\n"
                 "        y[i] = 2 * x[i];\n}\n");
    await_text("S sectors");
    terminal_press("C-p");
    await_text("moves 1.7× the sectors");
    terminal_press("Tab Tab");
    await_text("Sectors: warp 0 reads x[], access 1 of 2");
    terminal_press("Right w");
    await_text("Sectors: warp 1 writes y[], access 2 of 2");
    terminal_click("Roofline");
    await_text("S solution");
    terminal_press("Tab m");
    await_text("on one SM of the H200");
    terminal_resize(30, 10);
    terminal_press("BTab BTab BTab");
    await_text("Sectors:");
    terminal_resize(80, 24);
    terminal_press("Enter");
    await_text("double.cu:5:");
    terminal_press("S-F4");
    await_text("st.global.f32");
    terminal_press("q");
    await_text("Results");
    terminal_quit();
}

/* In the real course, since this is about a speed check at its real size. */
TEST(time_is_shown_in_the_gutter_the_results_and_the_pictures)
{
    terminal_run("mkdir work; cp '" SOURCE_DIR "/labs/transpose/wrong/no-padding.cu' "
                 "work/transpose.cu; wb --course '" SOURCE_DIR "'");
    await_text("CPU versus GPU");
    terminal_press("o");
    terminal_type("Transpose through");
    terminal_press("Enter i C-r");
    await_text("s modelled");
    terminal_press("C-g");
    await_text("% of time: ");
    await_text("% shared B32×");

    terminal_press("C-p");
    await_text("Banks: warp");
    terminal_click("Scheduler");
    await_text("32 cycles a column");
    terminal_press("+ + w");
    await_text("8 cycles a column");
    await_text("scheduler 1");
    terminal_press("- ] Tab");
    await_text("The nearest limit is that of shared memory");
    terminal_press("Tab Tab");
    await_text("SASS");
    terminal_press("q C-Home");
    terminal_type("// again\n");
    terminal_press("C-r");
    await_text("· was ");
    terminal_quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TERMINAL_TEST(from_the_first_start_to_a_passed_lab),
        TERMINAL_TEST(pictures_follow_the_check),
        TERMINAL_TEST(time_is_shown_in_the_gutter_the_results_and_the_pictures),
        TERMINAL_TEST(arranges_three_panes),
        TERMINAL_TEST(edits_without_modes),
        TERMINAL_TEST(a_check_never_blocks_keys),
        TERMINAL_TEST(a_kernels_output_stays_text),
        TERMINAL_TEST(a_wrong_value_leads_to_its_line),
        TERMINAL_TEST(another_editor_gets_the_terminal),
        TERMINAL_TEST(takes_changes_from_outside),
        TERMINAL_TEST(a_deleted_file_comes_back),
        TERMINAL_TEST(bytes_that_are_not_utf8_are_kept),
        TERMINAL_TEST(a_paste_that_the_terminal_does_not_mark_keeps_its_indentation),
        TERMINAL_TEST(long_lines_get_the_room),
        TERMINAL_TEST(keeps_both_sides_of_a_conflict),
        TERMINAL_TEST(two_workbooks_share_a_file),
        TERMINAL_TEST(reset_keeps_a_backup),
        TERMINAL_TEST(a_kill_loses_nothing),
        TERMINAL_TEST(a_failed_save_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
