/* The figures that follow from counters and profiles: ratios, totals and extremes. Budgets are set
 * on them by name. */
#pragma once

#include "engine/report/report.h"

/* Several launches taken together, or with only `counters`, one source line. */
typedef struct {
    Counters counters;
    int launch_count;
    int registers, spill_bytes, stack_bytes, shared_bytes; /* the most */
    int resident_warps;                                    /* the least */
    double occupancy;                                      /* the least */
    double modelled_seconds, saturated_seconds;
} Totals;

Totals totals_of(Profile *const *launches, guint count);

/* A list of Profile for each kernel, in the order of their first launches. */
GPtrArray *launches_by_kernel(const GPtrArray *launches);

/* LineProfile, each line summed over the launches. They borrow their strings. A launch weighs in
 * the shares of time by its own time. */
GArray *lines_of(Profile *const *launches, guint count);

static inline double line_whole_time_share(const LineProfile *line)
{
    return line->time_share + line->called_time_share;
}

/* Roughly the cycles of one SM that the counted work takes. It ranks source lines. */
double counters_cost(const Counters *counters);

typedef struct {
    const char *name;
    const char *sign; /* "×", or "%" for a fraction; else NULL */
    const char *unit; /* follows the number in a sentence */
    double (*value)(const Totals *totals);
    /* How much of the fault lies with a source line. NULL for a figure of whole launches. */
    double (*blame)(const Totals *line);
    bool is_modelled;   /* else counted */
    const char *advice; /* for a budget that has none of its own; may be NULL */
} Figure;

/* Ended by a NULL name. Plain counters are not among them. */
extern const Figure figures[];

const Figure *figure_find(const char *name);

/* The counter of that name, or COUNTER_COUNT. */
CounterId counter_find(const char *name);

/* A number as people write it, with three digits or as a whole number: "1,048,576" or "3.97". */
typedef struct {
    char text[40];
} Spelt;
Spelt spell_number(double value);
/* "12.3 µs", "4.5 ms" or "1.2 s". */
Spelt spell_seconds(double seconds);
/* "512 bytes" or "1.5 MiB". */
Spelt spell_bytes(double bytes);
