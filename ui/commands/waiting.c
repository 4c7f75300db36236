#include "ui/commands/waiting.h"

#include "engine/styled/styled.h"
#include "ui/commands/command.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t noted_signal;

static void note_signal(int number)
{
    noted_signal = number;
}

void waiting_catch_signals(void)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction old;
        sigaction(numbers[i], NULL, &old);
        if (old.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
}

bool waiting_interrupted(void)
{
    return noted_signal != 0;
}

void waiting_resend_signal(void)
{
    if (!noted_signal)
        return;
    fflush(NULL);
    signal(noted_signal, SIG_DFL);
    raise(noted_signal);
}

static void show_progress(GradeProgress progress)
{
    fputs("\r\033[K", stderr);
    command_print(stderr, "%3.0f%% %.*s", 100 * MIN(progress.fraction, 1),
                  MAX(stream_width(stderr) - (int)sizeof "100% ", 0), progress.stage);
}

Report *waiting_for_report(GradeJob *job, Waiter waiter)
{
    enum { QUIET_MICROSECONDS = 400 * 1000, BRIEF_MICROSECONDS = 150 * 1000 };
    bool on_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    bool shown = false, cancelled = false;
    gint64 start = g_get_monotonic_time(), due = 0;
    g_autoptr(Report) provisional = NULL;
    for (bool finished = grade_poll(job); !cancelled && !finished;) {
        poll(&(struct pollfd){.fd = grade_fd(job), .events = POLLIN}, 1, WAITING_TICK_MS);
        finished = grade_poll(job);
        /* An explanation mostly comes so soon that saying the verdict first would say it twice. */
        if (!provisional && (provisional = grade_take_provisional(job)))
            due = provisional->awaits_why ? g_get_monotonic_time() + BRIEF_MICROSECONDS : 0;
        bool is_due = due == 0 || (!finished && g_get_monotonic_time() >= due);
        if (provisional && is_due && waiter.on_provisional) {
            fputs(shown ? "\r\033[K" : "", stderr);
            waiter.on_provisional(provisional);
            g_clear_pointer(&provisional, report_free);
        }
        bool is_outdated = waiter.outdated && waiter.outdated(waiter.context);
        cancelled = !finished && (waiting_interrupted() || is_outdated);
        shown = on_terminal && g_get_monotonic_time() - start > QUIET_MICROSECONDS;
        if (shown)
            show_progress(grade_progress(job));
    }
    if (shown)
        fputs("\r\033[K", stderr);
    if (!cancelled)
        return grade_finish(job);
    grade_cancel(job);
    return NULL;
}
