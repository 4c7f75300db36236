#include "engine/host/channel/process.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

static GDir *open_threads(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    return g_dir_open(path, 0, NULL);
}

int process_thread_count(pid_t pid)
{
    g_autoptr(GDir) threads = open_threads(pid);
    int count = 0;
    while (threads && g_dir_read_name(threads))
        count++;
    return count;
}

double process_cpu_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (pid <= 0 || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* In a thread's stat file the state follows its name, which is in brackets. */
static bool some_thread_runs(pid_t pid)
{
    g_autoptr(GDir) threads = open_threads(pid);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_strdup_printf("/proc/%d/task/%s/stat", pid, thread);
        g_autofree char *status = NULL;
        if (g_file_get_contents(path, &status, NULL, NULL) && strrchr(status, ')') &&
            g_str_has_prefix(strrchr(status, ')'), ") R"))
            return true;
    }
    return false;
}

/* A thread that sleeps will meet the signal before it runs any more of its code. */
void process_hold(pid_t pid)
{
    enum { MOST_LOOKS = 10000, LOOK_MICROSECONDS = 20 };
    if (pid <= 0 || kill(pid, SIGSTOP) != 0)
        return;
    for (int look = 0; look < MOST_LOOKS && some_thread_runs(pid); look++)
        g_usleep(LOOK_MICROSECONDS);
}

void process_release(pid_t pid)
{
    if (pid > 0)
        kill(pid, SIGCONT);
}
