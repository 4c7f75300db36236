/* What a running warp can ask of its grid: to wait for earlier blocks, to start again or to stop.
 * run/grid.h says why. */
#pragma once

#include "engine/sim/machine/state.h"

/* Each of these returns false when the warp must stop instead. */
bool grid_await_turn(Warp *warp);
bool grid_require_serial(Warp *warp);

/* Abandons the attempt, for another in which a listener is better prepared. */
void grid_restart(Warp *warp);
/* Ends the launch, as a fault does on the hardware. */
void grid_halt(Warp *warp, DeviceStatus status);

/* Stops every thread, unless one has done so already. `serial` is for the next attempt. */
void grid_stop(Warp *warp, GridState state, DeviceStatus status, bool serial);
/* Stops this thread only, which has seen that the grid has stopped. */
void warp_stop(Warp *warp);

/* With the mutex held, waits until every block before `index` has finished. False if the grid
 * stops first. */
bool grid_await_blocks_before(Grid *grid, uint32_t index);
