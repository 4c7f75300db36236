/* The debugger's commands, on the launches of scenes.cu. */
#include "engine/debuggee/debuggee.h"
#include "tests/support/test.h"
#include "ui/debugger/console.h"

static DebugSession session;
static Console console;
static char *answer;

static int open_scenes(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) said = g_string_new(NULL);
    DebugRequest request = {.file = SOURCE_DIR "/tests/debug/scenes.cu"};
    if (!debug_session_open(&session, &request, (Patience){0}, said, NULL))
        return -1;
    console = console_new(session.debugger, 100);
    return 0;
}

static int close_scenes(G_GNUC_UNUSED void **state)
{
    console_clear(&console);
    debug_session_close(&session);
    g_free(answer);
    return 0;
}

static gboolean append_line_number(const GMatchInfo *match, GString *to, G_GNUC_UNUSED void *data)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *comment = g_strdup_printf("// %s\n", name);
    const char *source = session.debugger->source, *found = strstr(source, comment);
    assert_non_null(found);
    int line = 1;
    for (; source < found; source++)
        line += *source == '\n';
    g_string_append_printf(to, "%d", line);
    return FALSE;
}

/* "#name" becomes the number of the line with that comment. */
static char *with_lines(const char *text)
{
    g_autoptr(GRegex) mark = g_regex_new("#([a-z][a-z-]+)", 0, 0, NULL);
    return g_regex_replace_eval(mark, text, -1, 0, 0, append_line_number, NULL, NULL);
}

/* Commands are parted by "; ". The last must work or not as `works` says, and answer `words`. */
static void check(const char *commands, bool works, const char *words, int line)
{
    g_autofree char *filled = with_lines(commands), *wanted = with_lines(words);
    g_auto(GStrv) list = g_strsplit(filled, "; ", -1);
    for (char **command = list; *command; command++) {
        g_autoptr(StyledText) out = styled_new();
        bool worked = console_execute(&console, *command, out);
        g_free(answer);
        answer = styled_to_string(out);
        if (worked != (works || command[1]))
            fail_msg("line %d: \"%s\" gave: %s", line, *command, answer);
    }
    check_contains(answer, wanted, TRUE, __FILE__, line);
}
#define SAYS(commands, words) check(commands, true, words, __LINE__)
#define REFUSES(commands, words) check(commands, false, words, __LINE__)
#define GIVES(expression, value) SAYS("print " expression, " = " value "\n")

TEST(a_condition_selects_the_thread_that_meets_it)
{
    SAYS("delete; break #store if threadIdx.x == 37 && blockIdx.x == 1; run",
         "thread 37 of block 1 (warp 1, lane 5)");
    GIVES("i", "85");
    GIVES("sum", "23");
    SAYS("launch 2; reverse-continue", "thread 37 of block 1");
    SAYS("delete; break #one-line if k == 2 && i == 4; run; print sum", "= 52\n");
    REFUSES("break #store if summ > 1", "Did you mean \"sum\"?");
    REFUSES("break #store if threadIdx == 1", "threadIdx.x");
    REFUSES("break #store if i = 1", "write \"==\"");
    REFUSES("break #host", "not host code");
}

TEST(expressions_follow_c)
{
    SAYS("delete; break #closing if i == 6; run", "thread 6 of block 0");
    GIVES("pair", "{low = 1, high = 2.5}");
    GIVES("pair.high * 2 + 1 / 2", "5");
    GIVES("colour", "BLUE");
    GIVES("colour == BLUE && !is_odd", "true");
    GIVES("is_small && !both", "true");
    GIVES("out[i]", "77");
    GIVES("out[5]@3", "{23, 77, 23}");
    GIVES("out[40]", "<unset>");
    GIVES("&out[9] - out", "9");
    GIVES("primes", "{2, 3, 5}");
    GIVES("SIDE * HALF_SIDE", "32");
    GIVES("threadIdx.x - 7", "4294967295");
    GIVES("-7 / 2 + -7 % 2 + (-8 >> 1) + (1 << 2 + 1)", "0");
    GIVES("(char)300 + sizeof(pair) + (i > 5 ? min(i, 2) : 9)", "54");
    GIVES("0.1f + 0.2f", "0.3");
    GIVES("(*(int (*)[2])out)[1]", "23");
    SAYS("print/x 255", "= 0xff\n");
    SAYS("print out + 2", "<out + 2>");
    REFUSES("print 1 / (i - 6)", "divides by zero");
    REFUSES("print out[100]", "outside every array");
    REFUSES("print pair.middle", "no member");
    REFUSES("print (i", "ends too soon");
}

TEST(steps_go_into_calls_and_back_out)
{
    SAYS("delete; tbreak #odd; run; step; step", "// recurse");
    SAYS("advance #base; backtrace", "#2  factorial (n=3)");
    SAYS("up; print n", "= 2\n");
    SAYS("finish; next; print smaller", "= 2\n");
    SAYS("reverse-finish", "// odd");
    SAYS("next", "// one-line");
    SAYS("reverse-next", "// odd");
    SAYS("tbreak #even if i == 2; run; step; backtrace", "#0  scaled<10> (value=2)");
    GIVES("FACTOR", "10");
    SAYS("next; print sum", "= 31\n");
    SAYS("reverse-step", "// inlined");
    SAYS("tbreak #method; continue; print high + this->low", "= 3.5\n");
    REFUSES("start; finish", "no call to finish");
    SAYS("reverse-next", "nothing earlier");
    SAYS("advance #closing; next", "That thread has returned");
}

TEST(idle_lanes_and_waiting_warps_say_why)
{
    SAYS("delete; break #odd if i == 81; run; lanes",
         "lanes 10-15 has returned, after line #leave");
    SAYS("lanes", "lanes 0, 2, 4, 6, 8 took the other way at line #split");
    SAYS("lanes", "lanes 16-31 has no thread");
    SAYS("lanes i * 2", " ✗ 2      34    164\n");
    SAYS("delete; break #fill if threadIdx.y == 4; run; warps",
         "waits at the barrier on line #barrier, where 1 of 2 warps have arrived");
    SAYS("warp 0", "This thread waits at the barrier");
    SAYS("next", "// after");
}

TEST(any_thread_can_be_chosen)
{
    SAYS("delete; tbreak #gather; run; block 90 thread (3, 6)", "thread (3, 6) of block 90");
    GIVES("tile[x][y]", "9036");
    GIVES("*total", "90");
    SAYS("block 7", "// gather");
    GIVES("*total", "7");
    GIVES("cells[8 * 64]", "<unset>");
    SAYS("lane 0; print threadIdx", "{x = 0, y = 4, z = 0}");
    REFUSES("block 100", "from 0 to 99");
    REFUSES("thread 8,0", "thread's x must be");
}

TEST(watchpoints_find_the_writer_both_ways)
{
    SAYS("delete; launch 2; watch tile[5][2]; continue", "New value = 52\n");
    assert_contains(answer, "thread (2, 5) of block 0");
    SAYS("delete; block 95; watch cells[64 + 10]; reverse-continue", "Old value = 121\n");
    assert_contains(answer, "thread (2, 1) of block 1");
    SAYS("delete; watch *total if *total == 30; continue", "thread (0, 0) of block 29");
    SAYS("delete; block 30; rwatch tile[1][2]; reverse-continue; continue",
         "thread (1, 2) of block 30");
    SAYS("delete; start; lane 3; watch sum; continue", "Old value = <unset>\nNew value = 11\n");
    SAYS("continue", "line #odd has set it");
    SAYS("reverse-continue; print sum", "= 11\n");
}

TEST(arrays_are_grids_with_this_step_marked)
{
    SAYS("delete; tbreak #fill if threadIdx.y == 4; run; next; grid tile",
         "tile: shared int[8][9]");
    assert_contains(answer, "3  30  31  32  33  34  35  36  37   ·\n");
    assert_contains(answer, "4 [40][41][42][43][44][45][46][47]  ·\n");
    SAYS("advance #gather; next; grid", "(4)");
    assert_lacks(answer, "cells");
    SAYS("grid cells[6000]", "cells: global int[6400], elements 5");
    SAYS("grid cells, 64", "global int[100][64]");
}

TEST(registers_make_matrices)
{
    SAYS("delete; tbreak #product; run; matrix a, a", " 8 <3><4> 3  4  3  4  3  4\n");
    SAYS("matrix d, c", " 1  16  12  17  12  18  12  19  12\n");
    SAYS("matrix", "B: 8 x 8 of f16");
    SAYS("holders d, c", " 9   4   4   5   5   6   6   7   7\n");
    REFUSES("matrix d", "no wmma::fragment");
}

TEST(a_finding_has_its_moment)
{
    SAYS("delete; run", "Error, out-of-bounds, at line #overrun");
    GIVES("i", "40");
    SAYS("info output", "three");
    SAYS("start; finding", "thread 40 of block 0 (warp 1, lane 8)");
    SAYS("break #first; run; delete; break #count if false; continue", "Error, out-of-bounds");
    assert_contains(answer, "This is the end");
}

/* In a block that starts from a checkpoint, and across its barrier. */
TEST(steps_back_retrace_steps_forward)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func(g_free);
    SAYS("delete; launch 2; block 99 thread 5", "block 99");
    for (int steps = 0; steps < 27; steps++) {
        SAYS("lanes sum, tile[x][y], cells[99 * 64 + $lane], *total", "99");
        g_ptr_array_add(seen, g_strdup(answer));
        SAYS("step", "");
    }
    GIVES("own[5]", "9950");
    for (guint i = seen->len; i-- > 0;) {
        SAYS("reverse-step; lanes sum, tile[x][y], cells[99 * 64 + $lane], *total", "99");
        assert_string_equal(answer, seen->pdata[i]);
    }
}

TEST(a_long_block_goes_back_from_copies_of_itself)
{
    SAYS("delete; launch 5; break #trip if threadIdx.x == 33 && trip % 1600 == 1599; continue 2",
         "thread 33");
    assert_true(replay_resumes_block(session.debugger->replay));
    SAYS("reverse-continue; print trips", "= {800, 799}\n");
    assert_true(replay_resumes_block(session.debugger->replay));
    GIVES("last[1] + out[1]", "3196");
    SAYS("delete; reverse-next 4; print trip", "= 1598\n");
    SAYS("watch trip if trip == 1500; reverse-continue", "New value = 1499\n");
    SAYS("delete; watch out[0] if out[0] == 7; reverse-continue; print trips", "= {4, 4}\n");
}

TEST(a_finding_from_a_check_is_found_again)
{
    g_autofree char *line = with_lines("#overrun");
    Finding finding = {.kind = FINDING_OUT_OF_BOUNDS,
                       .file = "scenes.cu",
                       .line = (int)g_ascii_strtoll(line, NULL, 10),
                       .message = ""};
    assert_true(debugger_go_to_finding(session.debugger, &finding, NULL));
    assert_int_equal(session.debugger->stop.reason, STOP_FINDING);
    GIVES("i", "40");
    finding.kind = FINDING_RACE;
    assert_true(debugger_go_to_finding(session.debugger, &finding, NULL));
    assert_int_equal(session.debugger->stop.reason, STOP_ARRIVED);
    SAYS("frame", "// overrun");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_condition_selects_the_thread_that_meets_it),
        cmocka_unit_test(expressions_follow_c),
        cmocka_unit_test(steps_go_into_calls_and_back_out),
        cmocka_unit_test(idle_lanes_and_waiting_warps_say_why),
        cmocka_unit_test(any_thread_can_be_chosen),
        cmocka_unit_test(watchpoints_find_the_writer_both_ways),
        cmocka_unit_test(arrays_are_grids_with_this_step_marked),
        cmocka_unit_test(registers_make_matrices),
        cmocka_unit_test(a_finding_has_its_moment),
        cmocka_unit_test(steps_back_retrace_steps_forward),
        cmocka_unit_test(a_long_block_goes_back_from_copies_of_itself),
        cmocka_unit_test(a_finding_from_a_check_is_found_again),
    };
    return cmocka_run_group_tests(tests, open_scenes, close_scenes);
}
