/* Runs the one case that a request names, in place of the lab's checks. */
#pragma once

#include "engine/grade/trial/session.h"

/* As checks_run. */
bool one_case_run(Session *session, bool with_gpu, GError **error);
