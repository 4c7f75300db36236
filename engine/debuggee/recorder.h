/* The worker's side. It sends messages on a socket, and after each launch's image waits for a byte.
 * What the program prints, and how cases went, goes to the worker's log. */
#pragma once

#include "engine/debuggee/debuggee.h"
#include "engine/grade/worker/worker.h"

typedef enum {
    MESSAGE_FRAME, /* of an image */
    MESSAGE_CASE,  /* a case begins: its name */
    MESSAGE_END,   /* `code` is 0, or an ErrorCode with its message */
} MessageKind;

/* So many `bytes` follow. */
typedef struct {
    uint32_t kind, code;
    uint64_t bytes;
} MessageHeader;

/* For a process that has just been forked. */
G_GNUC_NORETURN void recorder_run(WorkerSetup setup, const DebugRequest *request);
