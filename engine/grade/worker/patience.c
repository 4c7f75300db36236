#include "engine/grade/worker/patience.h"

#include "engine/grade/worker/solution.h"

/* In doublings of the limit. The learner gets one step more than the solution needs. */
enum { STEP = 2, MOST_PATIENCE = 6 };

bool patience_extend(const Trial *trial)
{
    Session *session = trial->session;
    const LabSpec *spec = session->spec;
    /* Building a program's solution would take longer than the verdict may. */
    if (g_strcmp0(trial->diagnosis, "timeout") != 0 || spec->block_instruction_limit ||
        spec->is_program)
        return false;
    int given = session->patience, needed = given;
    SolutionStep step = {.subject = trial->subject_case};
    SolutionFate fate;
    do {
        session->patience = needed - STEP;
        fate = solution_try(session, &step).fate;
    } while (fate == SOLUTION_FAILS && (needed += STEP) <= MOST_PATIENCE);
    session->patience = fate == SOLUTION_GETS_THROUGH ? needed : given;
    return session->patience > given;
}
