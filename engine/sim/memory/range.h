/* A stretch of a block's shared memory. */
#pragma once

#include "engine/sim/code/lanes.h"

#include <glib.h>

typedef struct {
    uint32_t start, end;
} ByteRange;

#define EMPTY_RANGE ((ByteRange){UINT32_MAX, 0})

ALWAYS_INLINE bool ranges_overlap(ByteRange a, ByteRange b)
{
    return a.start < b.end && b.start < a.end;
}

ALWAYS_INLINE void range_extend(ByteRange *range, ByteRange part)
{
    *range = (ByteRange){MIN(range->start, part.start), MAX(range->end, part.end)};
}
