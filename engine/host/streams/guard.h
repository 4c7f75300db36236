/* Host code runs at full speed, so the only way to learn of its accesses is to have them fault.
 * A page is protected while pending work uses it, or while its managed contents are on a GPU. The
 * fault is judged by its exact byte, and then let through. Other faults are the program's own. */
#pragma once

#include "engine/host/streams/queue.h"

typedef struct {
    Queue *queue;
    Address last_fault;
    int repeated_faults;
} Guard;

/* Brings the program's page protections up to date, during a call. */
void guard_update(const Guard *guard);

/* Judges a segmentation fault. True if it came of the guard's own protection, which then lifts. */
bool guard_let_through(Guard *guard, Address address, FaultKind kind);
