/* The ways through a kernel's machine code, from one landmark to the next (machine.h). */
#pragma once

#include "engine/sim/model/follow/machine.h"

/* Copies of one basic block's landmark. */
typedef struct {
    uint32_t basic_block;
    uint32_t copies;
    uint32_t unpredicated; /* how many of them run whatever the data */
} Sighting;

/* NULL when the array has none of that basic block. */
Sighting *sighting_find(const GArray *sightings, uint32_t basic_block);

typedef struct Route Route;

/* Machine instructions that always run together: a basic block of the machine code. */
typedef struct {
    uint32_t start, end;
    GArray *successors; /* uint32_t */
    GArray *sightings;  /* Sighting */
    bool exits, returns, in_helper;
    const Route *helper; /* the way through the routine that it ends by calling, or NULL */
    uint32_t length;     /* in instructions, with that routine's */
} Stretch;

struct Route {
    GArray *stretches; /* uint32_t; not the one that it sets out from */
    GArray *sightings; /* Sighting: all that it passes */
    /* Having taken it, a warp passes at least this many copies of the landmark that it leads to.
     * That tells an unrolled loop from the one for its remainder. */
    uint32_t commitment;
    uint32_t cost;
};

#define BEFORE_ENTRY UINT32_MAX

Roads *roads_new(const MachineKernel *kernel);
void roads_free(Roads *roads);
/* Call it once, when the kernel's landmarks are chosen. */
void roads_place_landmarks(Roads *roads);

const Stretch *roads_stretch_of(const Roads *roads, uint32_t instruction);
const Stretch *roads_stretch(const Roads *roads, uint32_t index);

/* The routes (perhaps none) from the end of a stretch to the next copies of a basic block's
 * landmark, the greatest commitment first. The roads own them. */
const GPtrArray *roads_to_landmark(Roads *roads, uint32_t from, uint32_t basic_block);
/* NULL when the stretch itself exits, or no exit can be reached. */
const Route *roads_to_exit(Roads *roads, uint32_t from);
