/* How long the debugger takes for a step either way, on every launch of the labs' solutions. It
 * steps at the start of each launch and at the end of its last block, where going back costs most.
 *
 *     bench.debugger [LAB...]
 *
 * The target is 100 ms. Steps that leave their thread are not counted: they run other threads. */
#include "engine/base/median.h"
#include "engine/debuggee/debuggee.h"

#include <stdio.h>
#include <time.h>

enum { STEPS = 12, TARGET_MS = 100, MOST_LAUNCHES = 12 };

/* All of a step's work is on this thread, so its CPU time is what it takes on an idle machine. */
static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void time_steps(Debugger *debugger, Move move, Direction direction, int count, GArray *times)
{
    for (int i = 0; i < count; i++) {
        Stop before = debugger->stop;
        guint launch = debugger->launch;
        if (direction == FORWARDS && debugger->replay->now.site->is_closing)
            return;
        double start = milliseconds();
        debugger_move(debugger, move, direction, NULL);
        double taken = milliseconds() - start;
        if (debugger->stop.reason == STOP_ARRIVED) {
            g_array_append_val(times, taken);
            continue;
        }
        debugger_go_to_launch(debugger, launch, NULL);
        debugger_choose_thread(debugger, before.thread, NULL);
        return;
    }
}

static void time_launch(Debugger *debugger, GArray *times[2])
{
    guint launch = debugger->launch;
    time_steps(debugger, MOVE_STEP, FORWARDS, STEPS, times[FORWARDS]);
    time_steps(debugger, MOVE_STEP, BACKWARDS, STEPS / 2, times[BACKWARDS]);
    debugger_choose_thread(debugger, (ThreadId){debugger->replay->plan.block_count - 1, 0, 0},
                           NULL);
    for (int i = 0;
         i < 100000 && !debugger->replay->now.site->is_closing && debugger->launch == launch; i++)
        time_steps(debugger, MOVE_NEXT, FORWARDS, 1, times[FORWARDS]);
    time_steps(debugger, MOVE_NEXT, BACKWARDS, STEPS, times[BACKWARDS]);
    time_steps(debugger, MOVE_STEP, BACKWARDS, STEPS, times[BACKWARDS]);
}

static double print_times(GArray *times)
{
    double *values = (double *)(void *)times->data, slowest = 0, noise;
    for (guint i = 0; i < times->len; i++)
        slowest = MAX(slowest, values[i]);
    printf(" %7u %7.2f %7.1f", times->len,
           times->len ? median_of(values, (int)times->len, &noise) : 0, slowest);
    return slowest;
}

/* Gives the slowest step. */
static double time_lab(const Lab *lab)
{
    g_autofree char *path = lab_file(lab, "solution.cu");
    g_auto(DebugSession) session = {0};
    g_autoptr(GString) said = g_string_new(NULL);
    if (!debug_session_open(&session, &(DebugRequest){.lab = lab, .file = path, .seed = 1},
                            (Patience){0}, said, NULL))
        return 0;
    g_autoptr(GArray) forwards = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) backwards = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint launch = 0;
         launch < MOST_LAUNCHES && debugger_go_to_launch(session.debugger, launch, NULL); launch++)
        time_launch(session.debugger, (GArray *[]){forwards, backwards});
    printf("%-22s", lab->id);
    double on = print_times(forwards), back = print_times(backwards);
    printf("%s\n", MAX(on, back) > TARGET_MS ? "  over" : "");
    fflush(stdout);
    return MAX(on, back);
}

int main(int argc, char **argv)
{
    Course *course = course_open(NULL, NULL);
    double slowest = 0;
    printf("%-22s %7s %7s %7s %7s %7s %7s\n", "ms of CPU, measured", "on", "median", "slowest",
           "back", "median", "slowest");
    for (guint i = 0; i < course->labs->len; i++) {
        const Lab *lab = course->labs->pdata[i];
        double own = argc == 1 || g_strv_contains((const char *const *)argv + 1, lab->id)
                         ? time_lab(lab)
                         : 0;
        slowest = MAX(slowest, own);
    }
    course_free(course);
    return slowest > TARGET_MS;
}
