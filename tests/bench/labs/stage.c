/* Each variant gets a process of its own. Most of a check on a GPU is spent on the CPU, making
 * inputs and references, so those workers run side by side too. They share a lock on the GPU, and
 * each takes it for itself before it times anything. */
#include "tests/bench/labs/stage.h"

#include "engine/author/answer.h"
#include "engine/base/scratch.h"
#include "engine/grade/worker/grading.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SEED = 1, PATIENCE_SECONDS = 120 };

typedef struct {
    int lock;
    bool always_timed; /* a program's times are taken as it runs */
} Turn;

static void take_turn(void *context, const GradeProgress *progress)
{
    const Turn *turn = context;
    if (g_str_equal(progress->stage, "Starting the GPU"))
        flock(turn->lock, turn->always_timed ? LOCK_EX : LOCK_SH);
    else if (g_str_equal(progress->stage, "Timing"))
        flock(turn->lock, LOCK_EX);
}

static char *outcome_path(const char *folder, guint index)
{
    return g_strdup_printf("%s/%u.ini", folder, index);
}

G_GNUC_NORETURN static void work(const Variant *variant, bool on_gpu, const char *folder,
                                 guint index)
{
    /* The simulator counts its way to an end, however slow the machine. */
    alarm(on_gpu ? PATIENCE_SECONDS : 0);
    g_autoptr(GError) error = NULL;
    char *source = answer_read(variant->path, &error);
    if (!source)
        g_error("%s", error->message);
    Scratch *scratch = scratch_new(NULL);
    GradeRequest request = {.lab = variant->lab,
                            .file = answer_source_path(variant->path),
                            .source = source,
                            .device = on_gpu ? "gpu" : "sim:h100",
                            .seed = SEED,
                            .threads = 1};
    Turn turn = {open(folder, O_RDONLY | O_CLOEXEC), !variant->has_baseline};
    Report *report = session_grade(&request, scratch, (Onlooker){take_turn, .context = &turn});
    GKeyFile *outcome = g_key_file_new();
    outcome_store(outcome, variant, report);
    g_key_file_save_to_file(outcome, outcome_path(folder, index), NULL);
    scratch_remove(scratch);
    _exit(0);
}

static void wait_until(int *running, int most)
{
    for (; *running > most; --*running)
        wait(NULL);
}

void stage_run(const GPtrArray *variants, bool on_gpu, gint64 deadline, GKeyFile *outcomes)
{
    int cores = (int)g_get_num_processors(), running = 0;
    g_autoptr(Scratch) folder = scratch_new(NULL);
    (void)fflush(NULL);
    for (guint i = 0; i < variants->len; i++) {
        /* On a GPU they go in rounds, or newcomers would keep the lock from those that wait. */
        if (running == cores)
            wait_until(&running, on_gpu ? 0 : cores - 1);
        if (g_get_monotonic_time() > deadline)
            break;
        pid_t worker = fork();
        if (worker < 0)
            g_error("cannot start a worker");
        if (worker == 0)
            work(variants->pdata[i], on_gpu, folder, i);
        running++;
    }
    wait_until(&running, 0);
    for (guint i = 0; i < variants->len; i++) {
        g_autofree char *path = outcome_path(folder, i);
        g_autoptr(GKeyFile) outcome = g_key_file_new();
        if (g_key_file_load_from_file(outcome, path, G_KEY_FILE_NONE, NULL))
            outcomes_merge(outcomes, outcome);
    }
}
