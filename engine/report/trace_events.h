/* A report in Chrome's trace-event JSON, which Perfetto opens. docs/report.md describes it. */
#pragma once

#include "engine/report/report.h"

/* The caller frees it. */
char *report_to_trace_events(const Report *report);
