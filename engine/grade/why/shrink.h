/* Makes a failure easier to read. A variant counts only if it fails in the same way and the lab's
 * solution passes it. Without a solution, no size goes below the least that the lab itself uses. */
#pragma once

#include "engine/grade/why/inquiry.h"

/* The inquiry's own case at the smallest sizes found, and with whole numbers if it fails with them.
 * No size can be lowered by one step any more, unless the budget ran out. */
Variant shrink_failure(Inquiry *inquiry);

/* A little larger again, if that still fails: in a matrix of 1 x 2, a row looks like a column. */
Variant shrink_loosen(Inquiry *inquiry, Variant smallest);
