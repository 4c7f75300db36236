/* What the adapter's requests share.
 *
 * The protocol's threads are the warps of the selected block, numbered from 1, each seen from the
 * selected lane. The debugger's own commands choose lanes and blocks, in the editor's console. */
#pragma once

#include "engine/base/error.h"
#include "ui/dap/dap.h"
#include "ui/dap/wire.h"
#include "ui/debugger/console.h"

typedef struct {
    const DapSetup *setup;
    Wire wire;
    int first_line; /* the client's number for it */
    bool is_configured, has_left;
    guint queued_before; /* requests that were waiting when the present one began */

    DebugSession session;
    Console console;
    char *path; /* of the main file */
    bool stops_on_entry, stops_at_end;

    json_t *wishes; /* by file or kind: the client's breakpoints, each with an "id" and a "trap" */
    json_int_t last_id;
    GArray *branches; /* what each variablesReference stands for, until the next move */
} Adapter;

/* Gives the response's body, or NULL: for none, or with an error. */
typedef json_t *RequestHandler(Adapter *adapter, const json_t *arguments, GError **error);

static inline json_int_t adapter_line(const Adapter *adapter, int line)
{
    return line - 1 + adapter->first_line;
}

/* ---- breakpoints.c ---- */

RequestHandler set_line_breakpoints, set_function_breakpoints, set_data_breakpoints;
/* For those that were set before there was a session. */
void breakpoints_apply_all(Adapter *adapter);
/* The protocol's id for a trap, or 0. */
json_int_t breakpoint_id(const Adapter *adapter, int trap);

/* ---- threads.c ---- */

RequestHandler list_threads, trace_stack;
/* Fail for an id that is of none. */
bool adapter_thread(const Adapter *adapter, json_int_t id, Thread *thread, GError **error);
/* 0 is the selected frame. */
bool adapter_frame(const Adapter *adapter, json_int_t id, Frame *frame, GError **error);

/* ---- variables.c ---- */

RequestHandler list_scopes, list_variables, evaluate_expression, describe_data_breakpoint;
void variables_forget(Adapter *adapter);
