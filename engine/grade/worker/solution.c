#include "engine/grade/worker/solution.h"

#include "engine/base/scratch.h"
#include "engine/base/text.h"
#include "engine/grade/judge/judging.h"

static SolutionResult take_step(Session *session, const SolutionStep *step)
{
    SolutionResult result = {0};
    g_autoptr(Trial) trial = trial_run(session, step->subject, step->way);
    if (step->judge && !trial->failure && !trial->error) {
        Check *check = report_add_check(session->report, step->check->kind, step->check->name);
        trial_continue(trial, step->judge,
                       &(Judging){.trial = trial, .spec = step->check, .result = check});
        result.passed = check->status == STATUS_PASSED;
        result.has_value = check->figure != FIGURE_NONE;
        result.value = check->value;
    }
    result.fate = trial->error     ? SOLUTION_NOT_GRADED
                  : trial->failure ? SOLUTION_FAILS
                                   : SOLUTION_GETS_THROUGH;
    return result;
}

/* Lua's bindings know one session, so for a while that one grades the solution. */
SolutionResult solution_try(Session *session, const SolutionStep *step)
{
    g_autofree char *path = lab_file(session->request->lab, "solution.cu");
    g_autofree char *source = text_read(path, NULL);
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    if (!source || !scratch)
        return (SolutionResult){.fate = source ? SOLUTION_NOT_GRADED : SOLUTION_MISSING};
    GradeRequest request = *session->request;
    request.file = path;
    request.source = source;
    request.spoil = SPOIL_NONE;
    g_autoptr(Report) report = session_new_report(&request);

    Session learners = *session;
    session->request = &request;
    session->report = report;
    session->scratch = scratch;
    session_open_builds(session);
    SolutionResult result = take_step(session, step);
    session_close_builds(session);
    *session = learners;
    return result;
}
