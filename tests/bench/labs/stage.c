/* Each variant gets a process of its own. Most of a check on a GPU is spent on the CPU, making
 * inputs and references, so those workers run side by side too. They share a lock on the GPU, and
 * each takes it for itself before it times anything. */
#include "engine/author/answer.h"
#include "engine/base/scratch.h"
#include "engine/base/text.h"
#include "engine/grade/judge/figure.h"
#include "engine/grade/lua/library.h"
#include "engine/grade/worker/grading.h"
#include "engine/report/json.h"
#include "engine/sim/sim.h"
#include "tests/bench/labs/variant.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SEED = 1, MODEL_THREADS = 4, BLOCK_INSTRUCTIONS = 10 * 1000 * 1000 };

/* Slower work would only run into the grader's time limit. */
#define SLOWEST_SECONDS 0.5

static char *report_path(Stage stage, const Variant *variant, const char *folder)
{
    static const char *const names[] = {"simulator", "model", "gpu"};
    return g_strdup_printf("%s/%s/%s/%s.json", folder, names[stage], variant->lab->id,
                           variant->name);
}

static bool computes_right_answer(const Report *report)
{
    if (!report || report->status == STATUS_ERROR || findings_have_error(report->findings))
        return false;
    for (guint i = 0; i < report->checks->len; i++) {
        const Check *check = report->checks->pdata[i];
        if (check->kind == CHECK_CASE && check->status != STATUS_PASSED)
            return false;
    }
    return true;
}

/* Nothing reaches the GPU that has shown any sign of hanging or faulting. */
static bool is_fit(Stage stage, const Variant *variant)
{
    if (stage == STAGE_SIMULATOR)
        return true;
    if (!computes_right_answer(variant->reports[STAGE_SIMULATOR]))
        return false;
    if (stage == STAGE_MODEL)
        return variant->speed_checks == 1;
    const Report *model = variant->reports[STAGE_MODEL];
    const Check *check = speed_check_of(model);
    return !model || (check && (!variant->has_baseline || check->value < SLOWEST_SECONDS));
}

/* The check's value is the kernels' modelled time, or the figure that a program is judged by. */
static void model_speed_check(Session *session)
{
    const CheckSpec *spec = session->spec->checks->pdata[session->spec->checks->len - 1];
    Check *check = report_add_check(session->report, CHECK_SPEED, spec->name);
    Trial *trial = trial_run(session, spec->subject, false, false);
    if (!trial->failure && !trial->error && !spec->has_baseline)
        trial_continue(trial, judge_figure, &(Judging){trial, spec, check, NULL});
    if (trial->failure || trial->error) {
        session->report->message = trial->error ? trial->error->message : trial->failure;
        return;
    }
    check->figure = FIGURE_MODELLED;
    session->report->launches = trial->launches;
    for (guint i = 0; spec->has_baseline && i < trial->launches->len; i++)
        check->value += ((const Profile *)trial->launches->pdata[i])->modelled_seconds;
}

static Report *model(GradeRequest request, const char *scratch)
{
    request.threads = MODEL_THREADS;
    Session session = {.request = &request,
                       .report = session_new_report(&request),
                       .model = gpu_model_find("h100"),
                       .gpu_count = 1,
                       .full_size = true,
                       .scratch = scratch};
    session_open_builds(&session);
    session.lua = library_open(request.lab, &session);
    session.spec = spec_load(session.lua, request.lab, NULL);
    /* The limit for one block stops a variant that leaves everything to one thread. */
    session.spec->instruction_limit = SIM_DEFAULT_INSTRUCTION_LIMIT;
    session.spec->block_instruction_limit =
        session.spec->block_instruction_limit ?: BLOCK_INSTRUCTIONS;
    model_speed_check(&session);
    return session.report;
}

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

G_GNUC_NORETURN static void work(Stage stage, const Variant *variant, const char *folder)
{
    g_autoptr(GError) error = NULL;
    char *source = answer_read(variant->path, &error);
    if (!source)
        g_error("%s", error->message);
    Scratch *scratch = scratch_new(NULL);
    GradeRequest request = {.lab = variant->lab,
                            .file = answer_source_path(variant->path),
                            .source = source,
                            .device = stage == STAGE_GPU ? "gpu" : "sim:h100",
                            .seed = SEED,
                            .threads = 1};
    Turn turn = {open(folder, O_RDONLY | O_CLOEXEC),
                 variant->speed_checks > 0 && !variant->has_baseline};
    Report *report = stage == STAGE_MODEL ? model(request, scratch)
                                          : session_grade(&request, scratch, take_turn, &turn);
    text_write(report_path(stage, variant, folder), report_to_json(report, JSON_COMPLETE), NULL);
    scratch_remove(scratch);
    _exit(0);
}

void stage_load(Stage stage, GPtrArray *variants, const char *folder)
{
    for (guint i = 0; i < variants->len; i++) {
        Variant *variant = variants->pdata[i];
        g_autofree char *path = report_path(stage, variant, folder), *text = NULL;
        if (!variant->reports[stage] && g_file_get_contents(path, &text, NULL, NULL))
            variant->reports[stage] = report_from_json(text, NULL);
    }
}

static void wait_until(int *running, int most)
{
    for (; *running > most; --*running)
        wait(NULL);
}

void stage_run(Stage stage, GPtrArray *variants, const char *folder, int patience)
{
    int cores = (int)g_get_num_processors(), running = 0;
    stage_load(stage, variants, folder);
    (void)fflush(NULL);
    for (guint i = 0; i < variants->len; i++) {
        const Variant *variant = variants->pdata[i];
        if (variant->reports[stage] || !is_fit(stage, variant))
            continue;
        /* On a GPU they go in rounds, or newcomers would keep the lock from those that wait. */
        if (running == cores)
            wait_until(&running, stage == STAGE_GPU ? 0 : cores - 1);
        pid_t worker = fork();
        if (worker < 0)
            g_error("cannot start a worker");
        if (worker == 0) {
            alarm((unsigned)patience);
            work(stage, variant, folder);
        }
        running++;
    }
    wait_until(&running, 0);
    stage_load(stage, variants, folder);
}
