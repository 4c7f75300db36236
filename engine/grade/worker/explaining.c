#include "engine/grade/worker/explaining.h"

#include "engine/grade/why/why.h"

/* The graded cases come first in both lists. */
static const Trial *trial_of_case(const Run *run, guint check)
{
    guint index = check;
    if (run->session->only_case)
        g_ptr_array_find(run->spec->cases, run->session->only_case, &index);
    return run->outcomes[index].trial;
}

void run_explain(Run *run)
{
    Report *report = run->report;
    const Check *focus = report_focus(report);
    guint index;
    if (!run->session->request->explains || run->error || !focus || focus->kind != CHECK_CASE ||
        focus->status != STATUS_FAILED || !g_ptr_array_find(report->checks, focus, &index) ||
        !why_applies(trial_of_case(run, index)))
        return;
    const Onlooker *onlooker = &run->session->onlooker;
    report->awaits_why = true;
    if (onlooker->on_provisional)
        onlooker->on_provisional(onlooker->context, report);
    session_progress(run->session, "Looking for the reason");
    Check *check = report->checks->pdata[index];
    check->why = why_explain(trial_of_case(run, index));
    report->awaits_why = false;
}
