/* An answer written as edits to the solution:
 *
 *     // A remark, such as this one or: expect: race
 *       tile[y][x] = in[i];       an indented line stays, and only tells where the edit is
 *     - __syncthreads();          this line goes
 *     + __syncwarp();             and this one comes
 *
 * An empty line ends an edit. Its lines that stay or go must follow each other at exactly one place
 * of the solution. Spacing, empty lines and // comments do not count in that, so rewording or
 * reformatting a solution within its lines breaks no edit. */
#pragma once

#include <glib.h>

/* The solution with every edit made. Errors open with `name`, the file of `edits`, and the line. */
char *edits_apply(const char *solution, const char *edits, const char *name, GError **error);
