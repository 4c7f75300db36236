/* Runs a whole CUDA program. Its host code runs natively in a child process, linked to a stand-in
 * for the CUDA runtime, and this process carries out its calls on a Device. */
#pragma once

#include "engine/host/request/request.h"

/* What the program does wrong is in the findings. An error means that it could not be run. */
bool host_run(const HostRequest *request, HostResult *result, GError **error);

void host_result_clear(HostResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HostResult, host_result_clear)

const char *host_call_name(CallId call);
