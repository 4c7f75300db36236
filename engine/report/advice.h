/* Why launches take as long as they do, and what to try, in a learner's words. Each function that
 * gives a `char *` gives a new string. */
#pragma once

#include "engine/report/report.h"

/* One cost, and the time that its removal would save over some launches. */
typedef struct {
    GainKind kind;
    const char *file; /* NULL when it is not about one line */
    int line;
    double saved_seconds;
} Saving;

/* Saving, the largest first. Those too small a part of `seconds` to be trusted are left out. */
GArray *savings_of(Profile *const *launches, guint count, double seconds);

/* "Without the bank conflicts on line 31 this would take 20 µs, not 74." */
char *saving_describe(const Saving *saving, const Report *report, double seconds);
const char *saving_next_step(const Saving *saving);

/* What to do about the bottleneck that the launch names. Never NULL. */
const char *bottleneck_next_step(const Profile *launch);
const char *resource_next_step(Resource resource);

/* What to do about warps that spend their time in this state. */
const char *stall_next_step(Stall stall);
/* The largest state that is a wait, and not a turn to issue or a place in the queue for one. */
Stall stalls_main_wait(const StallMix *mix);

/* The largest few, as "81% waiting for global memory (long_scoreboard), 12% ...". */
char *stalls_describe(const StallMix *mix, int most);
/* At most six letters, for a margin. Two states are about slow functions if the launch has no
 * shared memory to wait for. */
const char *stall_word(Stall stall, bool uses_shared);
