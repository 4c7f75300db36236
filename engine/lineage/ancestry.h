/* All that one value was made from. */
#pragma once

#include "engine/lineage/lineage.h"

typedef enum {
    USE_NONE,
    USE_STEERS, /* a thread on the way branched on it, perhaps for the sake of another value */
    USE_FEEDS,
} SourceUse;

/* Two sources that were multiplied; `first` has the lower number. */
typedef struct {
    uint32_t first, second;
} SourcePair;

typedef struct {
    uint8_t *uses; /* SourceUse, of each source */
    /* What each source counts for, if the value is only a weighted sum of sources or of their
     * products; else NULL. */
    float *weights;
    GArray *pairs;               /* SourcePair, sorted and distinct */
    Label truncation, narrowing; /* the last such node on the way, or NO_LABEL */
    bool is_partial;             /* some of it came out of host code */
} Ancestry;

Ancestry ancestry_of(const Lineage *lineage, Label value);
void ancestry_clear(Ancestry *ancestry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ancestry, ancestry_clear)

bool ancestry_has_pair(const Ancestry *ancestry, SourcePair pair);
