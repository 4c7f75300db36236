/* The order is: cases on the simulator, budgets, cases on the GPU, speed checks. Without a GPU,
 * the model judges those speed checks that ask for it, after a provisional report. Nothing after
 * the first step runs unless every case passed there, since a kernel that does nothing is within
 * every budget. The report lists the graded cases, then the spec's other checks. */
#include "engine/grade/worker/checks.h"
#include "engine/grade/judge/figure.h"
#include "engine/grade/worker/blame.h"
#include "engine/grade/worker/on_gpu.h"
#include "engine/grade/worker/on_model.h"
#include "engine/grade/worker/patience.h"

#define NEEDS_GPU "needs a real GPU, and does not count without one"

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
        run_take_findings(run, outcome->trial);
        run_take_details(run, outcome);
        run->session->progress.fraction += run->step;
    }
    check->first_launch = outcome->first_launch;
    check->launch_count = outcome->launch_count;
    return outcome->trial;
}

static void run_case(Run *run, const CaseSpec *subject, Check *check)
{
    Trial *trial = simulate(run, subject, check);
    if (trial->needs_hung_kernel)
        return;
    if (run_accept(run, trial, check)) {
        check->status = STATUS_PASSED;
        check->score = 1;
    } else {
        run->wrong_answer = true;
    }
}

static bool has_hung(const Trial *trial)
{
    for (guint i = 0; trial->last_kernel && i < trial->findings->len; i++) {
        const Finding *finding = trial->findings->pdata[i];
        if (finding->kind == FINDING_TIMEOUT || finding->kind == FINDING_DEADLOCK)
            return true;
    }
    return false;
}

/* A kernel that hangs costs only the cases that launch it. */
static void run_cases(Run *run)
{
    Session *session = run->session;
    for (guint i = 0; i < run->spec->graded_cases && !run->stopped; i++) {
        run_case(run, run->spec->cases->pdata[i], run->report->checks->pdata[i]);
        const Trial *trial = run->outcomes[i].trial;
        if (!run->stopped || run->error || session->request->fail_fast || !has_hung(trial))
            continue;
        session->hung_kernels = g_slist_prepend(session->hung_kernels, (void *)trial->last_kernel);
        run->stopped = g_slist_length(session->hung_kernels) == run->spec->signatures->len;
    }
    run->stopped |= session->hung_kernels != NULL;
}

static void run_budgets(Run *run)
{
    for (guint i = 0; i < run->spec->checks->len && !run->stopped && !run->wrong_answer; i++) {
        const CheckSpec *spec = run->spec->checks->pdata[i];
        Check *check = run_check_at(run, i);
        if (spec->kind == CHECK_BUDGET)
            run_judge(run, (Judging){simulate(run, spec->subject, check), spec, .result = check},
                      judge_figure);
    }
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
        if (spec->kind == CHECK_SPEED && !with_gpu && !run_wants_modelled(run, spec))
            check_waive(check, NEEDS_GPU);
        else
            check->max_score = spec->points;
    }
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
    if (gain && check_is_waived(last))
        check_set_message(last, NEEDS_GPU ". %s", gain);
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

bool checks_run(Session *session, bool with_gpu, GError **error)
{
    const LabSpec *spec = session->spec;
    Run run = {.session = session,
               .report = session->report,
               .spec = spec,
               .outcomes = g_new0(Outcome, spec->cases->len),
               .step = 1.0 / (spec->cases->len + (with_gpu ? spec->graded_cases : 0))};
    list_checks(&run, with_gpu);
    run_cases(&run);
    run_budgets(&run);
    /* A budget's own case may have shown a fault too, and some faults hang a GPU. */
    bool is_right = !run.stopped && !run.wrong_answer && !findings_have_error(run.report->findings);
    if (with_gpu && is_right)
        run_on_gpu(&run);
    take_timeline(&run);
    if (!with_gpu && is_right)
        run_on_model(&run);
    run_conclude(&run);
    if (!with_gpu)
        tell_recorded_gain(&run);

    for (guint i = 0; i < spec->cases->len; i++)
        trial_free(run.outcomes[i].trial);
    g_free(run.outcomes);
    if (run.error)
        g_propagate_error(error, run.error);
    return run.error == NULL;
}
