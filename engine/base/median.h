#pragma once

/* Sorts `samples`. The noise is the median's standard error, relative to it, estimated from the
 * quartiles so that a few interrupted samples do not count. */
double median_of(double *samples, int count, double *noise);
