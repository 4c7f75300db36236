/* Waiting for workers so that Ctrl-C leaves nothing behind. */
#pragma once

#include "engine/grade/grade.h"

/* From now on, SIGINT, SIGTERM and SIGHUP only interrupt a wait and are noted. */
void waiting_catch_signals(void);
bool waiting_interrupted(void);
/* If one was noted, dies of it, as the shell expects. */
void waiting_resend_signal(void);

/* Either function may be NULL. */
typedef struct {
    bool (*outdated)(void *context); /* asked a few times a second */
    void (*on_provisional)(const Report *report);
    void *context;
} Waiter;

/* Waits for the job, with its progress on a terminal. If it is outdated, or on a signal, the job is
 * cancelled and the result is NULL. */
Report *waiting_for_report(GradeJob *job, Waiter waiter);

/* How often a wait looks up from its job. */
enum { WAITING_TICK_MS = 150 };
