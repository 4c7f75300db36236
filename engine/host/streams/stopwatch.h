/* Finds host code that times a kernel without waiting for it: it reads a clock, launches, and reads
 * a clock again while the kernel is pending. A program that then just waits and reads once more,
 * or asks events for the time, meant to time the launch alone. */
#pragma once

#include "engine/host/streams/queue.h"

typedef struct {
    bool has_started;
    uint64_t issued; /* the queue's, at the last reading */

    /* A reading that came too early, unless `work.name` is NULL. */
    CallSite *early_site;
    Origin work;
} HostStopwatch;

void host_stopwatch_read(HostStopwatch *stopwatch, const Queue *queue);
void host_stopwatch_excuse(HostStopwatch *stopwatch);
/* The program does something other than wait, or ends. */
void host_stopwatch_settle(HostStopwatch *stopwatch, Reporter *reporter);
