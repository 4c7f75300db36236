/* The elements of an input that went into a value: the learner's beside a right answer's. */
#pragma once

#include "ui/pictures/drawing.h"

/* Takes about `rows` rows. Without `is_compared` it draws only the learner's. */
void usage_draw(Drawing *out, const WhyInput *input, bool is_compared, int rows);
/* Adds the legend to the body, since more follows it. */
void usage_add_keys(Drawing *out, bool is_compared);
