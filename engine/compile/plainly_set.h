#pragma once

#include "engine/compile/words.h"

/* Whether the local variable declared at the word `name` is set in full before each use: by an
 * assignment that comes first in its block or, for an array, by loops that count through it. */
bool is_plainly_set(const GArray *words, int name);
