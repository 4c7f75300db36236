/* What each source line costs and wastes. */
#pragma once

#include "ui/pictures/picture.h"

/* A smaller share of the time would be written as 0%. */
#define LEAST_TIME_SHARE 0.005

typedef enum { WASTE_SECTORS, WASTE_BANKS, WASTE_LANES, WASTE_COUNT } Waste;

typedef struct {
    const Report *report;
    GArray *lines;      /* LineProfile: the learner's file in order, and then any headers */
    double total, most; /* cost: of all lines, and of the costliest */
    int tag_widths[WASTE_COUNT]; /* in the gutter; 0 if no line of the learner's file wastes so */
    bool is_timed;    /* the lines have shares of time, which rank them in place of their cost */
    bool uses_shared; /* for stall_word */
    double most_time; /* the largest such share */
} Heat;

/* Of all the launches of the scene's case, or of the whole program. Time comes from those of the
 * speed check, where there is one. */
Heat *heat_new(const Scene *scene);
void heat_free(Heat *heat);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Heat, heat_free)

static inline const LineProfile *heat_line(const Heat *heat, int index)
{
    return &g_array_index(heat->lines, LineProfile, index);
}

/* A line's part of the time, or else of the cost; and the same beside the largest line's. */
double heat_share(const Heat *heat, const LineProfile *line);
double heat_relative_share(const Heat *heat, const LineProfile *line);

/* The index of the line of the learner's file nearest to `line`; for 0, of the costliest line. */
int heat_find(const Heat *heat, int line);

/* How many times the necessary sectors, wavefronts or instructions were spent. 0 when none was. */
double waste_factor(const Counters *counters, Waste waste);
/* The part of counters_cost that is such waste; 0 when it is too slight to point out. */
double waste_cost(const Counters *counters, Waste waste);
/* The waste that costs most; WASTE_COUNT when there is none. */
Waste waste_worst(const Counters *counters);
/* "8×", or for lanes the share that was active, "50%". */
Spelt waste_spell(const Counters *counters, Waste waste);
Style waste_style(const Counters *counters, Waste waste);

/* The gutter beside a line of source: its share of the time and its main stall, or else a bar
 * for its cost; then tags such as "S8×". */
int heat_gutter_width(const Heat *heat);
void heat_add_gutter(const Heat *heat, Line *out, int line);
void heat_add_gutter_legend(const Heat *heat, Line *out);
/* Spells out the time of a line of the learner's file. Adds nothing if it has none. */
void heat_add_time_of_line(const Heat *heat, Line *out, int line);

/* source.c: the `aim` and `line` of a picture whose items are a Heat's lines. */
void heat_aim(Scene *scene, int line);
int heat_chosen_line(const Scene *scene);
