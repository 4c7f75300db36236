/* A listener that labels every byte of the registers and of memory with what it was made from (see
 * engine/lineage). It reads each PTX instruction's operands and moves labels, never values. */
#pragma once

#include "engine/lineage/lineage.h"
#include "engine/sim/machine/state.h"

/* Makes the launch serial. */
void tracer_attach(GridPlan *plan, Lineage *lineage);
