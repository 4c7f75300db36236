#include "engine/grade/worker/blame.h"
#include "engine/grade/judge/judging.h"

#include "engine/base/error.h"
#include "engine/base/scratch.h"
#include "engine/base/text.h"

static bool gets_through(const Trial *original, ScriptBody *judge, const CheckSpec *check)
{
    Session *session = original->session;
    bool on_gpu = original->device && original->device == session->gpu;
    g_autoptr(Trial) trial = trial_run(session, original->subject_case, on_gpu, original->timed);
    if (judge && !trial->failure && !trial->error) {
        Check *result = report_add_check(session->report, check->kind, check->name);
        trial_continue(trial, judge, &(Judging){trial, check, result});
    }
    return !trial->failure && !trial->error;
}

/* Lua's bindings know one session, so for a while that one grades the solution. */
static bool solution_gets_through(const Trial *trial, ScriptBody *judge, const CheckSpec *check)
{
    Session *session = trial->session;
    g_autofree char *path = lab_file(session->request->lab, "solution.cu");
    g_autofree char *source = text_read(path, NULL);
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    if (!source || !scratch)
        return false;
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
    bool got_through = gets_through(trial, judge, check);
    session_close_builds(session);
    *session = learners;
    return got_through;
}

void blame_settle(Trial *trial, ScriptBody *judge, const CheckSpec *check)
{
    if (!g_error_matches(trial->error, WB_ERROR, ERROR_USAGE) ||
        !solution_gets_through(trial, judge, check))
        return;
    g_autoptr(GError) error = g_steal_pointer(&trial->error);
    g_autoptr(GString) reason = g_string_new(error->message);
    g_autofree char *folder = lab_file(trial->session->request->lab, G_DIR_SEPARATOR_S);
    g_string_replace(reason, folder, "", 0);
    trial->failure = g_strdup_printf(
        "The lab could not make sense of your code's results, as it can of the solution's (%s).",
        reason->str);
    g_free(trial->diagnosis);
    trial->diagnosis = g_strdup("wrong-output");
}
