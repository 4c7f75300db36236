/* Runs variants of a failed case, within a budget. */
#pragma once

#include "engine/grade/trial/trial.h"

typedef struct {
    const CaseSpec *subject;
    bool whole_numbers;
} Variant;

typedef struct {
    Session *session;
    const Trial *failed;
    bool has_solution;
    bool passes_with_whole_numbers; /* found by shrink_failure */
    int trials_left;
    uint64_t work_left; /* warp instructions */
    int64_t deadline;   /* in monotonic microseconds, for what those two do not count */
} Inquiry;

Inquiry inquiry_begin(const Trial *failed);
bool inquiry_is_spent(const Inquiry *inquiry);

typedef enum { BY_LEARNER, BY_SOLUTION } Author;

/* The caller frees the trial, which has no device any more. */
Trial *inquiry_run(Inquiry *inquiry, Variant variant, Author author, bool traces);

static inline bool trial_has_passed(const Trial *trial)
{
    return !trial->failure && !trial->error;
}

/* Whether it failed as the inquiry's own trial did. */
bool inquiry_recognises(const Inquiry *inquiry, const Trial *trial);
/* True without a solution, too. */
bool inquiry_solution_passes(Inquiry *inquiry, Variant variant);
