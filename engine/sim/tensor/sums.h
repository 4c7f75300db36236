/* Follows a wgmma's sums through the registers, so that a listener can find their use before the
 * wait. Each instruction that mentions a register that may hold one announces that first. */
#pragma once

#include "engine/sim/decode/decoder.h"

/* For each register, whether it may hold such a sum. NULL if the function has no wgmma. */
bool *find_product_registers(const PtxFunction *function);

/* Emits the announcements that go before the instruction about to be decoded. */
void guard_product_registers(Decoder *d);
