#include "engine/grade/worker/followed.h"

#include "engine/base/error.h"
#include "engine/grade/trial/trial.h"

static bool follow_case(Session *session, const CaseSpec *subject, GError **error)
{
    const CaseFollower *follower = session->request->follower;
    follower->on_case(follower->tap.context, subject->name);
    g_autoptr(Trial) trial = trial_run(session, subject, TRIAL_SIMULATED);
    if (trial->error) {
        g_propagate_error(error, g_steal_pointer(&trial->error));
        return false;
    }
    if (g_strcmp0(trial->diagnosis, "compile") == 0 ||
        g_strcmp0(trial->diagnosis, "signature") == 0) {
        for (guint i = 0; i < trial->findings->len; i++)
            findings_add(session->report->findings, trial->findings->pdata[i]);
        return error_set(error, ERROR_LEARNER, "%s", trial->failure);
    }
    follower->on_verdict(follower->tap.context, trial->failure, trial->output);
    return true;
}

bool followed_run(Session *session, GError **error)
{
    if (session->only_case)
        return follow_case(session, session->only_case, error);
    for (guint i = 0; i < session->spec->graded_cases; i++) {
        const CaseSpec *subject = session->spec->cases->pdata[i];
        if (!subject->hidden && !follow_case(session, subject, error))
            return false;
    }
    return true;
}
