/* The model of a real card, which may be one that the table lacks. */
#pragma once

#include "engine/hardware/model.h"

/* `told` has what a driver says: the name, capability, SMs and their limits, clock, L2 and memory.
 * The rest comes from the table's nearest relative, whose id it keeps, with the peak rates scaled
 * to this card's SMs and clock. A card that the table has keeps its published peaks. */
GpuModel card_model(const GpuModel *told);

/* Whether it is that very model: not a cut-down edition of it, nor a slice of one. */
bool card_is(const GpuModel *card, const GpuModel *model);
