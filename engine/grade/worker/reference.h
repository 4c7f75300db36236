/* What the model makes of a lab's own file, such as its baseline or its solution. That is the same
 * for every answer, so it is kept in the cache. */
#pragma once

#include "engine/grade/judge/judging.h"
#include "engine/report/limit.h"

typedef struct {
    double seconds;
    HardwareLimit limit;
    /* Of the check, if it was judged. */
    bool passed, has_value;
    double value;
} Reference;

/* Its time and its limit, with no verdict. */
Reference reference_of(const Trial *trial);

/* `judging` is a pattern, whose `result` says only whether the file is to be judged. */
bool reference_find(Session *session, const char *file, Judging judging, Reference *reference,
                    GError **error);
