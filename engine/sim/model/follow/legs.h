/* Chooses the routes that take a warp past the landmarks of the basic blocks that it ran. */
#pragma once

#include "engine/sim/model/follow/recording.h"
#include "engine/sim/model/follow/route.h"

typedef struct {
    const Route *route;
    uint32_t step;        /* the one that made the warp take it */
    uint32_t step_before; /* that of the leg from whose end it sets out */
    uint32_t credits;     /* private: where its landmarks' unclaimed copies are counted */
    bool leaves_lanes;    /* some that were on the leg before do not take this one */
} Leg;

/* A new array of Leg. Lanes that diverge take their legs one after the other. */
GArray *legs_of(const MachineKernel *kernel, const WarpRecord *record);
