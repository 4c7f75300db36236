/* warpbook debug --dap, given a whole conversation at once. */
#include "tests/support/course.h"
#include "tests/support/test.h"

static Scratch *folder;
static Outcome outcome;
static const char *unread;

static int enter(G_GNUC_UNUSED void **state)
{
    folder = small_course_new();
    folder_write(folder, "answers/steps.cu",
                 "__global__ void twice(const float *x, float *y, int n)\n"
                 "{\n"
                 "    int i = threadIdx.x;\n"
                 "    float2 pair = {x[i % n], 2};\n"
                 "    if (i <= n)\n"
                 "        y[i] = pair.x * pair.y;\n"
                 "}\n");
    return 0;
}

static int leave(G_GNUC_UNUSED void **state)
{
    outcome_clear(&outcome);
    scratch_remove(folder);
    return 0;
}

/* Each request is "COMMAND ARGUMENTS", with ' for ". */
static void converse(const char *const *requests)
{
    g_autoptr(GString) input = g_string_new(NULL);
    for (int i = 0; requests[i]; i++) {
        g_auto(GStrv) parts = g_strsplit(requests[i], " ", 2);
        g_autofree char *body =
            g_strdup_printf("{'seq':%d,'type':'request','command':'%s','arguments':{%s}}", i + 1,
                            parts[0], parts[1] ?: "");
        g_string_append_printf(input, "Content-Length: %zu\r\n\r\n%s", strlen(body),
                               g_strdelimit(body, "'", '"'));
    }
    folder_write(folder, "input", input->str);
    course_run(folder, &outcome, "warpbook debug --dap --course c < input");
    assert_int_equal(outcome.status, 0);
    unread = g_strdelimit(outcome.out, "\"", '\'');
}
#define CONVERSE(...) converse((const char *const[]){__VA_ARGS__, NULL})

/* It must come after all that was heard before. */
#define HEAR(words) (assert_contains(unread, words), unread = strstr(unread, words) + strlen(words))

#define LAUNCH "launch 'lab':'twice','program':'answers/steps.cu','wholeNumbers':true"
#define BREAK "setBreakpoints 'source':{'path':'/any/steps.cu'},'breakpoints':"

TEST(a_client_stops_looks_and_goes_back)
{
    CONVERSE("initialize", BREAK "[{'line':5,'condition':'i == 3'},{'line':99}]", LAUNCH,
             "configurationDone", "threads", "scopes 'frameId':65536",
             "variables 'variablesReference':1", "variables 'variablesReference':2",
             "next 'threadId':1", "stackTrace 'threadId':1",
             "evaluate 'expression':'lanes i','context':'repl'", "stepBack 'threadId':1",
             "stepBack 'threadId':1", "stackTrace 'threadId':1",
             "evaluate 'expression':'lane 7','context':'repl'",
             "evaluate 'expression':'n + i','context':'repl'", "reverseContinue", "continue",
             "continue", "disconnect");
    HEAR("'supportsStepBack':true");
    HEAR("'event':'initialized'");
    HEAR("'id':1,'verified':false");
    HEAR("'id':1,'verified':true,'line':5");
    HEAR("'id':2,'verified':false,'line':99,'message':'Line 99");
    HEAR("'reason':'breakpoint','description':'thread 3 of block 0");
    HEAR("'hitBreakpointIds':[1]");
    HEAR("warp 0: thread 3 of block 0 is running at line 5");
    HEAR("'value':'3','type':'int','variablesReference':0,'name':'i'");
    HEAR("'name':'i','value':'0 1 2 3 4 5 6 7 8");
    HEAR("'name':'twice','line':6");
    HEAR("/answers/steps.cu'");
    HEAR("each of lanes 6-31 has returned");
    HEAR("'name':'twice','line':4");
    HEAR("'reason':'goto','description':'thread 7");
    HEAR("'result':'12'");
    HEAR("'reason':'entry'");
    HEAR("'reason':'breakpoint'");
    HEAR("Error, out-of-bounds");
    HEAR("'event':'terminated'");
}

TEST(findings_and_data_breakpoints_stop_it)
{
    CONVERSE("initialize", LAUNCH, "configurationDone", "exceptionInfo", "next 'threadId':1",
             "dataBreakpointInfo 'name':'y[2]'",
             "setDataBreakpoints 'breakpoints':[{'dataId':'y[2]'}]", "reverseContinue",
             "evaluate 'expression':'pair'", "variables 'variablesReference':1", "threads");
    HEAR("'reason':'exception','description':'thread 5");
    HEAR("'exceptionId':'out-of-bounds'");
    HEAR("'dataId':'y[2]'");
    HEAR("'reason':'data breakpoint','description':'thread 2");
    HEAR("'value':'2','type':'float','variablesReference':0,'name':'y','evaluateName':'pair.y'");
}

TEST(wrong_requests_are_refused)
{
    CONVERSE("initialize", "next", "fly", "launch", "launch 'lab':'thrice'",
             LAUNCH ",'stopOnEntry':true", "configurationDone", "stackTrace 'threadId':9",
             "scopes 'frameId':65543", "variables 'variablesReference':4",
             "evaluate 'expression':'1 +'");
    HEAR("Nothing has been launched.");
    HEAR("does not take the request");
    HEAR("in the launch configuration");
    HEAR("thrice");
    HEAR("'reason':'entry'");
    HEAR("no such warp");
    HEAR("That call is over.");
    HEAR("before the last move");
    HEAR("ends too soon");
    course_run(folder, &outcome, "printf 'hello\\r\\n\\r\\n' | warpbook debug --dap");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "not the Debug Adapter Protocol");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_stops_looks_and_goes_back),
        cmocka_unit_test(findings_and_data_breakpoints_stop_it),
        cmocka_unit_test(wrong_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, enter, leave);
}
