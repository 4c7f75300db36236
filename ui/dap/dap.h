/* The debugger for editors: a server of the Debug Adapter Protocol on standard input and output. */
#pragma once

#include "engine/debuggee/debuggee.h"

typedef struct {
    /* What the command line has said, which the client's launch request can override. */
    const char *lab; /* an id, or NULL */
    DebugRequest request;
    /* Opens a session on a lab's id or NULL, and gives the path of the file in `path`. */
    bool (*open)(void *context, const char *lab, DebugRequest request, Patience patience,
                 DebugSession *session, char **path, GString *said, GError **error);
    void *context;
    Patience patience; /* ends the server */
} DapSetup;

/* Until the client leaves. False if what it sends is not the protocol. */
bool dap_serve(const DapSetup *setup, GError **error);
