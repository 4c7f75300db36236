/* What `check` and `run` say about time: how long, where it goes, and what would help. */
#pragma once

#include "engine/report/report.h"
#include "engine/styled/styled.h"

/* Where the rows go. The target of each is the line of the learner's file that it is about. */
typedef struct {
    const Report *report;
    StyledText *rows;
    Wrapping wrapping;
} TimeLayout;

/* The whole of it for `check`, or nothing if nothing was timed. `others` holds the TimeTaken of
 * earlier attempts, oldest first, and of the solution; it may be NULL. */
void time_text_add_all(const TimeLayout *layout, const GArray *others);

/* The parts that `run` puts under each kernel. */
/* LineProfile: the few that take most time, the largest first. They borrow their strings. */
GArray *time_text_choose_lines(Profile *const *launches, guint count);
void time_text_add_stalls(const TimeLayout *layout, const LineProfile *line, int indent);
/* The largest gains for launches that take `seconds`. Gives the share of them that the first saves,
 * or 0 if there is none. */
double time_text_add_gains(const TimeLayout *layout, Profile *const *launches, guint count,
                           double seconds);
/* Says so if some of the launches' times are rough, or come from a model that was not compared. */
void time_text_add_caveats(const TimeLayout *layout, Profile *const *launches, guint count);
