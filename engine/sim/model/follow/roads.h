/* What stretch.c, which divides the code, shares with route.c, which searches it. */
#pragma once

#include "engine/sim/model/follow/route.h"

struct Roads {
    const MachineKernel *kernel;
    GArray *stretches;    /* Stretch */
    uint32_t *stretch_of; /* per machine instruction */
    GHashTable *routes;   /* a stretch and a goal, to a GPtrArray of Route */
};

static inline Stretch *stretch_at(const Roads *roads, uint32_t index)
{
    return &g_array_index(roads->stretches, Stretch, index);
}

void sighting_add(GArray *sightings, Sighting sighting);

/* The shortest way from the start of a stretch to a return, or NULL. */
const Route *roads_through_helper(Roads *roads, uint32_t entry);
