/* The order is: cases on the simulator, budgets, cases on the GPU, speed checks. Without a GPU,
 * the model judges those speed checks that ask for it, after a provisional report. Nothing after
 * the first step runs unless every case passed there, since a kernel that does nothing is within
 * every budget. The report lists the graded cases, then the spec's other checks. */
#include "engine/grade/worker/checks.h"
#include "engine/grade/judge/figure.h"
#include "engine/grade/judge/measured.h"
#include "engine/grade/worker/blame.h"
#include "engine/grade/worker/fairness.h"
#include "engine/grade/worker/modelled_check.h"
#include "engine/grade/worker/patience.h"
#include "engine/grade/worker/score.h"
#include "engine/grade/worker/turns.h"

#include "engine/base/error.h"
#include "engine/choice/choice.h"
#include "engine/compile/toolkit.h"
#include "engine/report/figures.h"
#include "engine/report/roofline.h"

#define NEEDS_GPU "needs a real GPU, and does not count without one"
#define SOLUTION_FAILS_HERE "does not count on this GPU, where the lab's own solution fails it"

/* A case's run on the simulator, which several checks may share. */
typedef struct {
    Trial *trial;
    int first_launch, launch_count;
} Outcome;

typedef struct {
    Session *session;
    Report *report;
    const LabSpec *spec;
    Outcome *outcomes; /* one for each of the spec's cases */
    GError *error;
    bool stopped;            /* the remaining checks would only repeat a failure, or cannot run */
    bool wrong_answer;       /* some case has failed */
    const char *why_untimed; /* the model could not judge a speed check */
    double step;             /* of progress, for each trial */
} Run;

G_GNUC_PRINTF(2, 3) static void set_message(Check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(check->message);
    check->message = message;
}

/* A check that is worth nothing here, and keeps no one from passing. */
static void waive(Check *check, const char *reason)
{
    check->max_score = 0;
    set_message(check, "%s", reason);
}

static bool is_waived(const Check *check)
{
    return check->kind == CHECK_SPEED && check->max_score == 0 && *check->message;
}

/* Failures that no other case would escape, or that take long or lose the GPU. */
static bool ends_grading(const char *diagnosis)
{
    static const char *const fatal[] = {"compile",      "signature", "timeout",     "deadlock",
                                        "output-limit", "gpu-fault", "unsupported", NULL};
    return g_strv_contains(fatal, diagnosis);
}

static void take_findings(Run *run, const Trial *trial)
{
    for (guint i = 0; i < trial->findings->len; i++) {
        const Finding *finding = trial->findings->pdata[i];
        if (!trial_is_secret(trial))
            findings_add(run->report->findings, finding);
        if (finding->severity == SEVERITY_ERROR)
            report_add_diagnosis(run->report, finding_kind_name(finding->kind));
        /* An endless loop often races with itself, and then the race is the case's diagnosis. */
        run->stopped |= finding->kind == FINDING_TIMEOUT && finding->severity == SEVERITY_ERROR;
    }
}

/* Output is kept up to the first case that fails, which is the one being debugged. */
static void take_details(Run *run, Outcome *outcome)
{
    enum { MOST_OUTPUT = 1 << 16 };
    Trial *trial = outcome->trial;
    Report *report = run->report;
    outcome->first_launch = (int)report->launches->len;
    if (trial_is_secret(trial))
        return;
    outcome->launch_count = (int)trial->launches->len;
    /* The report owns the profiles from now on; the trial's checks still read them. */
    g_ptr_array_set_free_func(trial->launches, NULL);
    g_ptr_array_extend(report->launches, trial->launches, NULL, NULL);
    if (run->wrong_answer || report->output->len >= MOST_OUTPUT || trial->output->len == 0)
        return;
    g_string_append_printf(report->output, "[%s]\n%.*s", trial->subject_case->name, MOST_OUTPUT,
                           trial->output->str);
    if (!g_str_has_suffix(report->output->str, "\n"))
        g_string_append_c(report->output, '\n');
}

static void note_failure(Run *run, Check *check, const char *diagnosis)
{
    check->status = g_str_equal(diagnosis, "unsupported") ? STATUS_SKIPPED : STATUS_FAILED;
    check->diagnosis = g_strdup(diagnosis);
    report_add_diagnosis(run->report, diagnosis);
    run->stopped |= run->session->request->fail_fast || ends_grading(diagnosis);
}

/* A script that works for some cases is hard to mend without knowing which one it did not. */
static GError *error_with_case(const Trial *trial)
{
    const CaseSpec *subject = trial->subject_case;
    const char *message = trial->error->message;
    if (!g_error_matches(trial->error, WB_ERROR, ERROR_USAGE))
        return g_error_copy(trial->error);
    if (trial_is_secret(trial))
        return g_error_new(WB_ERROR, ERROR_USAGE, "%s\nThe case was one from hidden.lua.", message);
    return g_error_new(WB_ERROR, ERROR_USAGE,
                       subject->hidden ? "%s\nThe case was %s from hidden.lua."
                                       : "%s\nThe case was %s.",
                       message, subject->name);
}

static void tell_failure(const Trial *trial, Check *check)
{
    if (check->hidden)
        set_message(check, "Diagnosis: %s", trial->diagnosis);
    else if (check->kind != CHECK_CASE)
        set_message(check, "With %s: %s", trial->subject_case->name, trial->failure);
    else if (trial->device && trial->device == trial->session->gpu)
        set_message(check, "On the GPU: %s", trial->failure);
    else
        set_message(check, "%s", trial->failure);
}

/* Whether the trial went well. If not, the check says why. */
static bool accept(Run *run, Trial *trial, Check *check)
{
    if (trial->error && !run->error)
        run->error = error_with_case(trial);
    if (trial->error) {
        check->status = STATUS_ERROR;
        run->stopped = true;
        return false;
    }
    if (!trial->failure)
        return true;
    note_failure(run, check, trial->diagnosis);
    check->score = 0;
    tell_failure(trial, check);
    if (!check->hidden && trial->wrong)
        check->wrong = g_steal_pointer(&trial->wrong);
    return false;
}

static Trial *simulate(Run *run, const CaseSpec *subject, Check *check)
{
    guint index;
    g_ptr_array_find(run->spec->cases, subject, &index);
    Outcome *outcome = &run->outcomes[index];
    if (!outcome->trial) {
        outcome->trial = trial_run(run->session, subject, TRIAL_SIMULATED);
        if (patience_extend(outcome->trial)) {
            trial_free(outcome->trial);
            outcome->trial = trial_run(run->session, subject, TRIAL_SIMULATED);
        }
        blame_settle(outcome->trial, NULL, NULL);
        trial_release_device(outcome->trial);
        take_findings(run, outcome->trial);
        take_details(run, outcome);
        run->session->progress.fraction += run->step;
    }
    check->first_launch = outcome->first_launch;
    check->launch_count = outcome->launch_count;
    return outcome->trial;
}

static void run_case(Run *run, const CaseSpec *subject, Check *check)
{
    if (accept(run, simulate(run, subject, check), check)) {
        check->status = STATUS_PASSED;
        check->score = 1;
    } else {
        run->wrong_answer = true;
    }
}

static void judge(Run *run, Judging judging, ScriptBody *how)
{
    Trial *trial = judging.trial;
    if (!trial->failure && !trial->error) {
        trial_continue(trial, how, &judging);
        blame_settle(trial, how, judging.spec);
    }
    if (accept(run, trial, judging.result) && judging.result->status == STATUS_FAILED)
        note_failure(run, judging.result, judging.spec->id);
}

static void repeat_case_on_gpu(Run *run, const CaseSpec *subject, Check *check)
{
    if (subject->model || subject->gpu_count)
        return;
    g_autoptr(Trial) trial = trial_run(run->session, subject, TRIAL_ON_GPU);
    blame_settle(trial, NULL, NULL);
    take_findings(run, trial);
    run->wrong_answer |= !accept(run, trial, check);
    run->session->progress.fraction += run->step;
}

static void run_speed_check(Run *run, const CheckSpec *spec, Check *check)
{
    ScriptBody *how = spec->has_baseline ? judge_measured_speed : judge_figure;
    Fairness fairness = fairness_find(run->session, spec, how);
    if (fairness.is_waived) {
        waive(check, SOLUTION_FAILS_HERE);
        return;
    }
    g_autoptr(Trial) trial = trial_run(run->session, spec->subject,
                                       spec->has_baseline ? TRIAL_TIMED_ON_GPU : TRIAL_ON_GPU);
    blame_settle(trial, NULL, NULL);
    judge(run,
          (Judging){trial, spec, check,
                    .attainable = fairness.is_eased ? &fairness.attainable : NULL},
          how);
    take_findings(run, trial);
    run->session->progress.fraction += run->step;
}

static void run_checks_of_kind(Run *run, CheckKind kind)
{
    for (guint i = 0; i < run->spec->checks->len && !run->stopped && !run->wrong_answer; i++) {
        const CheckSpec *spec = run->spec->checks->pdata[i];
        Check *check = run->report->checks->pdata[run->spec->graded_cases + i];
        if (spec->kind == kind && kind == CHECK_SPEED)
            run_speed_check(run, spec, check);
        else if (spec->kind == kind)
            judge(run, (Judging){simulate(run, spec->subject, check), spec, .result = check},
                  judge_figure);
    }
}

static void run_on_gpu(Run *run)
{
    Session *session = run->session;
    if (!turns_take_gpus(session, &run->error))
        return;
    session_progress(session, "Starting the GPU");
    session->gpu =
        session->request->gpu
            ?: device_open(&(DeviceChoice){.kind = CHOICE_GPU, .gpu_count = session->gpu_count},
                           NULL, &run->error);
    if (!session->gpu)
        return;
    session->full_size = true;
    for (guint i = 0; i < run->spec->graded_cases && !run->stopped && !run->wrong_answer; i++)
        repeat_case_on_gpu(run, run->spec->cases->pdata[i], run->report->checks->pdata[i]);
    run_checks_of_kind(run, CHECK_SPEED);
}

static bool is_modelled(const Run *run, const CheckSpec *spec)
{
    return spec->is_modelled && !run->session->request->untimed;
}

static void list_checks(Run *run, bool with_gpu)
{
    for (guint i = 0, hidden = 0; i < run->spec->graded_cases; i++) {
        const CaseSpec *subject = run->spec->cases->pdata[i];
        bool is_secret = subject->hidden && !run->session->request->show_hidden;
        g_autofree char *name =
            is_secret ? g_strdup_printf("hidden case %u", ++hidden) : g_strdup(subject->name);
        Check *check = report_add_check(run->report, CHECK_CASE, name);
        check->hidden = is_secret;
        check->max_score = subject->points;
    }
    for (guint i = 0; i < run->spec->checks->len; i++) {
        const CheckSpec *spec = run->spec->checks->pdata[i];
        Check *check = report_add_check(run->report, spec->kind, spec->name);
        check->pictures = g_strdupv(spec->pictures);
        if (spec->kind == CHECK_SPEED && !with_gpu && !is_modelled(run, spec))
            waive(check, NEEDS_GPU);
        else
            check->max_score = spec->points;
    }
}

static void conclude(Run *run)
{
    Report *report = run->report;
    bool failed = false, incomplete = false;
    for (guint i = 0; i < report->checks->len; i++) {
        Check *check = report->checks->pdata[i];
        failed |= check->status == STATUS_FAILED;
        if (check->status != STATUS_SKIPPED || is_waived(check))
            continue;
        incomplete = true;
        if (!*check->message)
            set_message(check, run->stopped ? "not run" : "waits for right answers");
    }
    score_report(report, run->spec->points);
    report->status = failed ? STATUS_FAILED : incomplete ? STATUS_SKIPPED : STATUS_PASSED;
    report->exit_status = failed ? ERROR_LEARNER : incomplete ? ERROR_UNAVAILABLE : 0;
    if (report->status == STATUS_SKIPPED && !report->provisional)
        report->message = g_strdup(
            run->why_untimed ?: "the simulator does not support something that this file uses.");
}

/* The case that the report's focus ran; NULL when there is none on the simulator. */
static const CaseSpec *case_in_focus(const Run *run)
{
    const LabSpec *spec = run->spec;
    guint index;
    if (!g_ptr_array_find(run->report->checks, report_focus(run->report), &index))
        return NULL;
    if (index < spec->graded_cases)
        return spec->cases->pdata[index];
    const CheckSpec *check = spec->checks->pdata[index - spec->graded_cases];
    return check->kind == CHECK_SPEED ? NULL : check->subject;
}

/* Whoever passes without a GPU is told what a real one made of the lab, if the course knows. */
static void tell_recorded_gain(Run *run)
{
    const Lab *lab = run->session->request->lab;
    g_autofree char *path = lab_file(lab, "../" RECORDED_GAINS_FILE);
    g_autoptr(GKeyFile) gains = g_key_file_new();
    if (run->report->status != STATUS_PASSED ||
        !g_key_file_load_from_file(gains, path, G_KEY_FILE_NONE, NULL))
        return;
    g_autofree char *gain = g_key_file_get_string(gains, RECORDED_GAINS_GROUP, lab->id, NULL);
    Check *last = run->report->checks->pdata[run->report->checks->len - 1];
    if (gain && is_waived(last))
        set_message(last, NEEDS_GPU ". %s", gain);
}

/* A trial numbers its own launches, which in the report follow those of earlier cases. */
static void renumber_launches(Timeline *timeline, int first_launch)
{
    for (guint i = 0; i < timeline->activities->len; i++) {
        Activity *activity = &g_array_index(timeline->activities, Activity, i);
        activity->launch += activity->launch >= 0 ? first_launch : 0;
    }
}

static void take_timeline(Run *run)
{
    const CaseSpec *focus = case_in_focus(run);
    for (guint i = 0; i < run->spec->cases->len; i++) {
        Trial *trial = run->outcomes[i].trial;
        bool in_focus = run->spec->cases->pdata[i] == focus;
        if (trial && trial->timeline && !trial_is_secret(trial) && (in_focus || !focus)) {
            timeline_free(run->report->timeline);
            run->report->timeline = g_steal_pointer(&trial->timeline);
            renumber_launches(run->report->timeline, run->outcomes[i].first_launch);
            g_free(run->report->timeline_case);
            run->report->timeline_case = g_strdup(((CaseSpec *)run->spec->cases->pdata[i])->name);
        }
    }
}

/* The check keeps its weight, and the report is then no grade. */
static void leave_untimed(Run *run, const char *why)
{
    run->why_untimed = why;
    report_add_diagnosis(run->report, "unsupported");
}

static void give_rough_estimate(Run *run, Check *check, const GError *problem)
{
    leave_untimed(run, "its speed cannot be judged without NVIDIA's disassembler.");
    report_add_note(run->report, "%s.", problem->message);
    const Check *largest = report_largest_check(run->report);
    if (!largest) {
        set_message(check, "could not be graded here, without the disassembler");
        return;
    }
    set_message(check,
                "could not be graded here, without the disassembler. A rough estimate from counts, "
                "which earns no points, is %s for \"%s\"",
                spell_seconds(totals_of_check(run->report, largest).modelled_seconds).text,
                largest->name);
}

static void model_speed_check(Run *run, const CheckSpec *spec, Check *check)
{
    ModelledOutcome modelled;
    if (!modelled_check_run(run->session, spec, check, &modelled, &run->error)) {
        check->status = STATUS_ERROR;
        run->stopped = true;
        return;
    }
    g_autoptr(Trial) trial = modelled.trial;
    if (modelled.is_waived) {
        waive(check, SOLUTION_FAILS_HERE);
    } else if (modelled.ungraded) {
        leave_untimed(run, "the model cannot judge its speed. A real GPU can.");
        set_message(check, "could not be graded here. %s", modelled.ungraded);
    } else {
        if (accept(run, trial, check) && check->status == STATUS_FAILED)
            note_failure(run, check, spec->id);
        take_findings(run, trial);
    }
    if (check->figure != FIGURE_NONE) {
        Outcome outcome = {.trial = trial};
        take_details(run, &outcome);
        check->first_launch = outcome.first_launch;
        check->launch_count = outcome.launch_count;
    }
    run->session->progress.fraction += run->step;
}

/* Scoring turns weights into points, so it is done on copies of the checks. */
static void send_provisional(Run run)
{
    const Onlooker *onlooker = &run.session->onlooker;
    if (!onlooker->on_provisional)
        return;
    Report report = *run.report;
    g_autoptr(GPtrArray) checks = report.checks = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < run.report->checks->len; i++) {
        Check *check = g_memdup2(run.report->checks->pdata[i], sizeof *check);
        if (check->status == STATUS_SKIPPED && !*check->message)
            check->message = "being timed";
        g_ptr_array_add(checks, check);
    }
    report.provisional = true;
    run.report = &report;
    conclude(&run);
    onlooker->on_provisional(onlooker->context, &report);
}

static void run_on_model(Run *run)
{
    g_autoptr(GError) problem = NULL;
    bool has_begun = false;
    for (guint i = 0; i < run->spec->checks->len && !run->stopped; i++) {
        const CheckSpec *spec = run->spec->checks->pdata[i];
        Check *check = run->report->checks->pdata[run->spec->graded_cases + i];
        if (!is_modelled(run, spec))
            continue;
        const Toolkit *toolkit = has_begun ? NULL : toolkit_find(&problem);
        if (toolkit && toolkit_check_nvdisasm(toolkit, &problem))
            send_provisional(*run);
        has_begun = run->session->full_size = true;
        if (problem)
            give_rough_estimate(run, check, problem);
        else
            model_speed_check(run, spec, check);
    }
}

bool checks_run(Session *session, bool with_gpu, GError **error)
{
    const LabSpec *spec = session->spec;
    Run run = {.session = session,
               .report = session->report,
               .spec = spec,
               .outcomes = g_new0(Outcome, spec->cases->len),
               .step = 1.0 / (spec->cases->len + (with_gpu ? spec->graded_cases : 0))};
    list_checks(&run, with_gpu);
    for (guint i = 0; i < spec->graded_cases && !run.stopped; i++)
        run_case(&run, spec->cases->pdata[i], run.report->checks->pdata[i]);
    run_checks_of_kind(&run, CHECK_BUDGET);
    /* A budget's own case may have shown a fault too, and some faults hang a GPU. */
    bool is_right = !run.stopped && !run.wrong_answer && !findings_have_error(run.report->findings);
    if (with_gpu && is_right)
        run_on_gpu(&run);
    take_timeline(&run);
    if (!with_gpu && is_right)
        run_on_model(&run);
    conclude(&run);
    if (!with_gpu)
        tell_recorded_gain(&run);

    for (guint i = 0; i < spec->cases->len; i++)
        trial_free(run.outcomes[i].trial);
    g_free(run.outcomes);
    if (run.error)
        g_propagate_error(error, run.error);
    return run.error == NULL;
}
