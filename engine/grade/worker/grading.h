/* Grading from start to end, in the calling process. */
#pragma once

#include "engine/grade/trial/session.h"

/* `scratch` is an empty folder. */
Report *session_grade(const GradeRequest *request, const char *scratch, Onlooker onlooker);
