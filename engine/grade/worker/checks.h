/* Runs a lab's checks in their order, and scores them. */
#pragma once

#include "engine/grade/trial/session.h"

/* A key file beside the labs, with a sentence for each: what its solution gained on a real GPU. */
#define RECORDED_GAINS_FILE "gains.ini"
#define RECORDED_GAINS_GROUP "gains"

/* Fills in the session's report. `with_gpu` adds the checks on a real GPU. An error means that the
 * file could not be graded. */
bool checks_run(Session *session, bool with_gpu, GError **error);
