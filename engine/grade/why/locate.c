#include "engine/grade/why/locate.h"

#include <math.h>

static bool is_result(const Tracing *tracing, guint array)
{
    const TracedArray *traced = tracing_array(tracing, array);
    return traced->array->role != ROLE_INPUT && tracing_find(tracing, traced->array) == traced;
}

/* The script may have scaled an output before comparing it. */
static bool find_by_size(const Tracing *tracing, size_t index, OutputPlace *place)
{
    guint count = 0;
    for (guint i = 0; i < tracing->arrays->len; i++) {
        if (is_result(tracing, i) &&
            array_size(tracing_array(tracing, i)->array) == array_size(tracing->unmet.got)) {
            *place = (OutputPlace){i, index};
            count++;
        }
    }
    return count == 1;
}

static bool holds_values(const Traces *traces, OutputPlace place, size_t index)
{
    const Expectation *unmet = &traces->yours->unmet;
    double got = array_get(unmet->got, index),
           own = array_get(tracing_array(traces->yours, place.array)->array, place.index);
    if (own != got && !(isnan(own) && isnan(got)))
        return false;
    return !traces->right ||
           compare_accepts(
               unmet, index,
               array_get(tracing_array(traces->right, place.array)->array, place.index));
}

/* Or it may have cut a piece out of one. */
static bool find_by_value(const Traces *traces, size_t index, OutputPlace *place)
{
    guint count = 0;
    for (guint i = 0; i < traces->yours->arrays->len; i++) {
        size_t size =
            is_result(traces->yours, i) ? array_size(tracing_array(traces->yours, i)->array) : 0;
        for (OutputPlace each = {i, 0}; each.index < size; each.index++)
            if (holds_values(traces, each, index) && count++ == 0)
                *place = each;
    }
    /* With a solution, any of them is wrong in just this way. */
    return count == 1 || (count > 1 && traces->right);
}

bool locate_compared(const Traces *traces, size_t index, OutputPlace *place)
{
    const Tracing *yours = traces->yours;
    const TracedArray *own = tracing_find(yours, yours->unmet.got);
    if (!own)
        return find_by_size(yours, index, place) || find_by_value(traces, index, place);
    *place = (OutputPlace){(guint)(own - tracing_array(yours, 0)), index};
    return true;
}
