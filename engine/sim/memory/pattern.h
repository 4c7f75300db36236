/* A pattern is the shape of one warp-wide access: each lane's distance from the first active
 * lane. A kernel repeats a few shapes millions of times, so what follows from the shape alone,
 * such as sectors and bank conflicts, is worked out once and cached. */
#pragma once

#include "engine/sim/code/lanes.h"

typedef enum {
    PATTERN_GLOBAL,
    PATTERN_PRIVATE,
    PATTERN_SHARED_LOAD,
    PATTERN_SHARED_STORE,
    PATTERN_SHARED_QUEUE
} PatternKind;

typedef struct {
    uint32_t mask;
    uint8_t width, counted_width;
    uint8_t phase; /* the first lane's offset in its sector, or in its word of shared memory */
    uint8_t kind;  /* PatternKind */
} PatternKey;

enum { LINE_BYTES = 128, LINE_SECTORS = LINE_BYTES / SECTOR_BYTES };

typedef enum { LANES_SCATTERED, LANES_SAME, LANES_CONSECUTIVE } LaneRun;

typedef struct {
    Plane offsets; /* signed; 0 for inactive lanes */
    PatternKey key;
    int64_t start, end;          /* the bytes spanned, relative to the first lane */
    bool aligned;                /* every offset is a multiple of the width */
    bool dense;                  /* all lanes, one after the other */
    uint8_t runs[PLANE_VECTORS]; /* LaneRun of each vector of lanes, for 4-byte words */

    uint8_t cost, ideal;              /* wavefronts or sectors, and the fewest possible */
    uint8_t distinct;                 /* global: how many different addresses */
    int32_t sectors[WARP_SIZE];       /* global: those touched, ascending, from the first lane's */
    uint32_t sector_bytes[WARP_SIZE]; /* global: for each of those, a bit for each byte touched */
} Pattern;

/* Fills the rest of a pattern from its offsets and key. */
void pattern_analyse(Pattern *pattern);

ALWAYS_INLINE int32_t pattern_offset(const Pattern *pattern, uint32_t lane)
{
    return (int32_t)pattern->offsets.lane[lane];
}
