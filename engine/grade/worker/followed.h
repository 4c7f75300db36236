#pragma once

#include "engine/grade/trial/session.h"

/* Runs the cases for the request's follower. The report gets only a failure to compile. */
bool followed_run(Session *session, GError **error);
