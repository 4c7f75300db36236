/* The one home of a kernel's time. With a listing of the machine code it is modelled cycle by
 * cycle:
 *
 *     follower  records the blocks that one SM would get
 *     follow/   turns their way through the PTX into machine instructions
 *     sm/       issues those on one SM, with its share of L2 and DRAM
 *     estimate  scales that to the grid, through `waves`
 *     describe, gains  put the result into the profile
 *
 * Without one, `rough` estimates it from the counters. */
#pragma once

#include "engine/sim/machine/state.h"
#include "engine/sim/model/estimate.h"

/* For a launch that runs whole. Attach it last: it works from what others put in the profile.
 * Unless counters are among those, it needs a listing. */
void timing_attach(GridPlan *plan, Profile *profile, bool is_counted);

/* The module's own, made on first use. NULL without a listing. */
const MachineKernel *timing_machine_kernel(const GridPlan *plan);

/* Fills the profile from evidence that the caller gathered. */
void timing_conclude(const GridPlan *plan, const Evidence *evidence, Profile *profile);
