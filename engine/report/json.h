/* A report as JSON, and back. docs/report.md describes the fields. */
#pragma once

#include "engine/report/report.h"

enum { REPORT_SCHEMA = 1 };

typedef enum {
    JSON_PUBLIC,   /* what `--format json` prints */
    JSON_COMPLETE, /* adds the source text, traces and PTX, so that nothing is lost */
} JsonDetail;

Report *report_from_json_object(json_t *object);
json_t *report_to_json_object(const Report *report, JsonDetail detail);
/* The text ends with a newline. JSON_COMPLETE gives a single line. */
char *report_to_json(const Report *report, JsonDetail detail);
Report *report_from_json(const char *text, GError **error);
