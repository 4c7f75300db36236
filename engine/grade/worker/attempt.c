#include "engine/grade/worker/attempt.h"

#include "engine/base/error.h"
#include "engine/grade/judge/figure.h"
#include "engine/grade/judge/modelled.h"
#include "engine/grade/trial/modelling.h"

/* The lab's own files always get these inputs, so that their times can be kept. */
enum { SEED_OF_REFERENCES = 1 };

ScriptBody *attempt_judge_of(const CheckSpec *check)
{
    return check->has_baseline ? judge_modelled_speed : judge_figure;
}

bool attempt_has_time(const Trial *trial)
{
    const Modelling *modelling = &trial->modelling;
    return !trial->failure && !trial->error &&
           (modelling->doubt == DOUBT_NONE || !modelling->follows_a_sample);
}

static Trial *try_once(Session *session, const char *file, Judging judging, TrialWay way)
{
    Trial *trial = trial_run_file(session, judging.spec->subject, way, file,
                                  file ? SEED_OF_REFERENCES : session->request->seed);
    judging.trial = trial;
    if (judging.result)
        check_forget_result(judging.result);
    if (judging.result && !trial->failure && !trial->error)
        trial_continue(trial, attempt_judge_of(judging.spec), &judging);
    trial_release_device(trial);
    return trial;
}

Trial *attempt_run(Session *session, const char *file, Judging judging)
{
    Trial *trial = try_once(session, file, judging, TRIAL_MODELLED);
    const Check *result = judging.result;
    bool time_decides = file || (result->status == STATUS_FAILED && result->score == 0);
    if (trial->modelling.doubt == DOUBT_NONE || (time_decides && attempt_has_time(trial)) ||
        trial->modelling.whole_work > MODELLING_WHOLE_WORK ||
        g_error_matches(trial->error, WB_ERROR, ERROR_UNAVAILABLE))
        return trial;
    trial_free(trial);
    return try_once(session, file, judging, TRIAL_MODELLED_WHOLE);
}
