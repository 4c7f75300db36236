#include "engine/base/median.h"

#include "engine/base/order.h"

#include <stdlib.h>

double median_of(double *samples, int count, double *noise)
{
    const double error_per_quartile_range = 1.253 / 1.349; /* for a normal distribution */
    qsort(samples, count, sizeof *samples, compare_doubles);
    double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    double range = samples[count * 3 / 4] - samples[count / 4];
    *noise = median > 0 ? error_per_quartile_range * range / sqrt(count) / median : 0;
    return median;
}
