/* Host functions that have to wait for their stream. Each is a job that is running from when its
 * turn comes until the runtime's thread for callbacks has run it. */
#pragma once

#include "engine/host/streams/job.h"

typedef struct {
    GQueue due;      /* jobs whose turn has come; the first may be in the program's hands */
    uint64_t queued; /* those and all that are still to come */
    bool has_thread;
} Callbacks;

/* What CALL_cudaLaunchHostFunc and CALL_next_callback return; the second also CALL_AGAIN. */
int callbacks_add(Callbacks *callbacks, Queue *queue, Stream *stream, const Callback *callback);
int callbacks_next(Callbacks *callbacks, Queue *queue, Callback *next);
