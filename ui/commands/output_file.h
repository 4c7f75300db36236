/* A file that an option asks for, such as --report FILE. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A bad path should not come to light only after a long run, nor cost the user their `source`.
 * `option` is as typed, and `path` is NULL if it was not. */
bool output_file_check(const char *option, const char *path, const char *source, GError **error);
bool output_file_write(const char *path, const char *text, GError **error);
