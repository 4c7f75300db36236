/* The variables that calls were given, read off the source line. */
#pragma once

#include "engine/host/findings/reporter.h"

/* Where a call put the stream or the allocation that it made. */
typedef struct {
    CallSite *site;
    int position; /* see call_site_position */
} Birth;

/* For the call in hand, which stores a pointer at `result`. */
Birth birth_at(Reporter *reporter, Address result);

/* "d_out" for cudaMalloc((void **)&d_out, bytes), or "streams[2]" in the third trip of a loop.
 * `functions` is a regular expression. NULL if the line does not show it. */
char *birth_variable(Reporter *reporter, Birth birth, const char *functions);

/* Whether the line of the call in hand matches a regular expression. */
bool call_line_matches(Reporter *reporter, const char *pattern);
