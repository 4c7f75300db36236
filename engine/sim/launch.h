#pragma once

#include "engine/sim/run/plan.h"

/* Runs a whole launch with every observer listening, and reports on it. */
DeviceStatus launch_run(const Launch *launch, LaunchResults results);

/* Those observers, for a caller that drives the plan itself. They must be its first listeners.
 * `findings` may be NULL, and the profile has been through launch_describe. */
void launch_attach_observers(GridPlan *plan, Findings *findings, Profile *profile);

/* The same as launch_run in steps, with other launches in between: Device.start and the rest. */
RunningLaunch *launch_start(const Launch *launch, LaunchResults results);
LaunchState launch_advance(RunningLaunch *running, bool alone, Footprint *footprint);
DeviceStatus launch_finish(RunningLaunch *running);
