/* The machine instructions that each warp of a recorded block ran, with what they accessed. */
#pragma once

#include "engine/sim/model/follow/recording.h"

typedef struct {
    uint32_t start, end; /* machine instructions */
    bool diverges;       /* the warp's lanes have just parted, or it turns to others */
} Visit;

typedef struct {
    GArray *visits; /* Visit */
    /* For each instruction visited that has a partner, in order: its Operation, or NULL if its
     * predicate was false. */
    GPtrArray *operations;
    uint64_t instructions;
    bool cut_short;
} Itinerary;

typedef struct {
    const BlockRecord *record;
    Itinerary *warps;
    uint32_t phase_count;
    uint32_t *contributions; /* per phase of an mbarrier: the arrivals and copies that end it */
    uint64_t instructions;
} BlockItinerary;

/* The record must outlive the result. */
BlockItinerary *block_itinerary_new(const BlockRecord *record);
void block_itinerary_free(BlockItinerary *block);
