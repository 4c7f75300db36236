/* The way that one source took. A route is an array of Label: the source, and then the nodes that
 * it went through. It is the shortest, and leaves branches out of account. */
#pragma once

#include "engine/lineage/lineage.h"

/* Empty if the source does not feed the value. */
GArray *route_between(const Lineage *lineage, uint32_t source, Label value);

/* To the first element of a declared area that it feeds in the end, or else as far as it got. Only
 * the source, if nothing read it. */
GArray *route_onwards(const Lineage *lineage, uint32_t source);
