/* A speed check that its lab wants judged by the model, where there is no GPU. */
#pragma once

#include "engine/grade/trial/trial.h"

typedef struct {
    Trial *trial;         /* the learner's, judged unless it has a failure or an error; or NULL */
    const char *ungraded; /* a sentence on why there is no verdict; else NULL */
    bool is_waived;       /* the lab's own solution fails it on this model of GPU */
} ModelledOutcome;

/* Fills in `check`. An error is a fault of the lab's own files, or of the machine. */
bool modelled_check_run(Session *session, const CheckSpec *spec, Check *check,
                        ModelledOutcome *outcome, GError **error);
