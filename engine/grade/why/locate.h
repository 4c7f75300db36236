/* Finds in the kernel's own arrays an element that the lab's script compared. */
#pragma once

#include "engine/grade/trial/tracing.h"

typedef struct {
    const Tracing *yours;
    const Tracing *right; /* NULL without a solution; else it has arrays of the same sizes */
} Traces;

typedef struct {
    guint array; /* among those of both traces */
    size_t index;
} OutputPlace;

/* `index` is in the learner's unmet expectation. False if there is no telling. */
bool locate_compared(const Traces *traces, size_t index, OutputPlace *place);
