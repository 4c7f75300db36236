/* What a trial keeps when its values are traced: their lineage, and the lab's arrays in it. */
#pragma once

#include "engine/grade/trial/compare.h"
#include "engine/lineage/lineage.h"

typedef struct {
    const Array *array; /* anchored in the trial */
    LineageArea *area;
    void *initial; /* its elements when they were declared as sources */
} TracedArray;

typedef struct {
    Lineage *lineage;
    GArray *arrays;    /* TracedArray, in the order in which the learner's code first got them */
    Expectation unmet; /* that failed the case, with its arrays anchored; else zeros */
} Tracing;

/* Only the learner's code is ever described, and needs the shapes of its arrays. */
Tracing *tracing_new(bool is_learners);
void tracing_free(Tracing *tracing);

/* Makes sources of the elements of the array, which lies at `address` or, until a program is given
 * it, LINEAGE_NOWHERE. NULL if it is empty, or there is no room. */
LineageArea *tracing_declare(Tracing *tracing, const Array *array, uint64_t address,
                             const char *name);
/* NULL if it has not been declared. */
const TracedArray *tracing_find(const Tracing *tracing, const Array *array);

static inline const TracedArray *tracing_array(const Tracing *tracing, guint index)
{
    return &g_array_index(tracing->arrays, TracedArray, index);
}
