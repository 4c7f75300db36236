/* Finds declarations inside device functions, by the look of the text: those of shared variables,
 * and those that give no value and are not plainly followed by one. The second kind only decides
 * whether the simulator searches for unset values, so one listed in vain costs time and no finding.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name; /* NULL where no statement can follow the declaration, as in a for or a macro */
    size_t end; /* the offset just past its semicolon */
    bool is_shared;
} Declaration;

/* Declaration, in the order of the text. */
GArray *declarations_find(const char *text);
