/* Where the debugger has stopped, and why. */
#pragma once

#include "engine/debug/replay/scout.h"
#include "engine/debug/traps.h"

typedef enum {
    STOP_ARRIVED, /* where it was asked to go */
    STOP_BREAKPOINT,
    STOP_WATCHPOINT,
    STOP_FINDING,
    STOP_THREAD_ENDED, /* a step has gone past the thread's last line, and on to another thread */
    STOP_THREAD_BEGAN, /* the same backwards */
    STOP_START,        /* nothing is earlier */
    STOP_END,          /* nothing is later */
    STOP_INTERRUPTED,
} StopReason;

enum { STOP_TEXT_BYTES = 400 };

/* What a watchpoint saw. `before` is empty for a read. */
typedef struct {
    char what[STOP_TEXT_BYTES], before[STOP_TEXT_BYTES], after[STOP_TEXT_BYTES];
    int line;
} Change;

typedef struct {
    StopReason reason;
    uint64_t tick;
    ThreadId thread;
    int trap; /* its number */
    TrapKind trap_kind;
    bool was_temporary;
    Change change;
    Sighting sighting;
} Stop;
