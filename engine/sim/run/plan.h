/* A launch from its checking to its end: plan_init, plan_listen for each listener, plan_run and
 * plan_clear. */
#pragma once

#include "engine/sim/machine/audience.h"

/* If the launch is refused, there is nothing to clear, and `findings` (which may be NULL) says why.
 * The launch must outlive the plan. */
DeviceStatus plan_init(GridPlan *plan, const Launch *launch, Findings *findings);
void plan_clear(GridPlan *plan);

typedef enum { STORES_KEPT, STORES_UNDONE } StoreFate;

/* Runs the plan until an attempt stands, once only. The strings may be NULL: see LaunchResults. */
DeviceStatus plan_run(GridPlan *plan, StoreFate stores, GString *output, GString *assertions);
