/* Compares two texts line by line. */
#pragma once

#include "engine/styled/styled.h"

/* For each line of `now`, the line of `before` that it is, or -1 if it is new: a GArray of int.
 * Lines count from 0. */
GArray *diff_origins(const char *before, const char *now);

/* Adds all of `now` as highlighted CUDA, with "+" before new lines and "-" before removed ones.
 * Gives the index of the first such line in `out`, or -1 if the texts are the same. */
int diff_draw(StyledText *out, const char *before, const char *now, int width);
