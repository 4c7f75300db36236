/* The names that the compiler's DWARF leaves out, read from the source: macros without arguments,
 * constants outside any function, and the parameters of function templates. A name with two
 * meanings is left out, not guessed. */
#pragma once

#include <glib.h>

typedef struct {
    GHashTable *macros;    /* name to text */
    GHashTable *constants; /* name to the text of its value, cast to its type */
    GHashTable *templates; /* a function's name to its template's parameters, with their types */
} SourceNames;

/* `defines` are "NAME" or "NAME=VALUE", end with NULL and may be NULL. They come first. */
SourceNames source_names_read(const char *source, const char *const *defines);
void source_names_clear(SourceNames *names);

/* The text of what `parameter` is in `instance`, such as "tiled<16, true>"; else NULL. */
char *source_names_template_argument(const SourceNames *names, const char *instance,
                                     const char *parameter);
