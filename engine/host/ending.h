/* What is left to say once a program has ended. */
#pragma once

#include "engine/host/streams/queue.h"

/* Reports how it ended, what it never waited for and what it never freed. */
void ending_report(const Queue *queue);

/* Turns the numbers of call sites in the result's records into lines. */
void ending_fill_in_lines(HostResult *result, CallSites *sites);
