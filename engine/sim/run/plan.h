/* A launch from its checking to its end: plan_init, plan_listen for each listener, plan_run and
 * plan_clear. To step through it, set `serial`, listen to instructions and pause at them:
 *
 *     for (Warp *warp; (warp = plan_advance(&plan));)
 *         show(warp);
 *     plan_run(&plan, STORES_KEPT, NULL, NULL);
 *
 * Pausing changes no result, counter or finding. To give up, call grid_halt on the paused warp. */
#pragma once

#include "engine/sim/machine/audience.h"

/* DEVICE_OK unless the launch would be refused. */
DeviceStatus plan_check(const Launch *launch, Findings *findings);

/* If the launch is refused, there is nothing to clear, and `findings` (which may be NULL) says why.
 * The launch must outlive the plan. */
DeviceStatus plan_init(GridPlan *plan, const Launch *launch, Findings *findings);
void plan_clear(GridPlan *plan);

/* Runs until a listener calls warp_pause, and returns that warp; or until an attempt stands, and
 * returns NULL. */
Warp *plan_advance(GridPlan *plan);

/* For a launch with `has_company`: runs until an attempt stands or, unless it is `alone`, until its
 * blocks only poll global memory. Other launches may then run, and memory change, before its next
 * turn. plan_run gives up a launch that still stands aside. */
LaunchState plan_take_turn(GridPlan *plan, bool alone);

typedef enum { STORES_KEPT, STORES_UNDONE } StoreFate;

/* Runs what is left and lets the listeners finish. Call it once. The strings may be NULL: see
 * LaunchResults. */
DeviceStatus plan_run(GridPlan *plan, StoreFate stores, GString *output, GString *assertions);
