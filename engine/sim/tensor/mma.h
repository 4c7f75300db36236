#pragma once

#include "engine/sim/tensor/operands.h"

/* Emits a product whose operands are d, a, b and c, and for a sparse one metadata and selector. */
void emit_warp_product(Decoder *d, Product product);

/* Where a warp holds A, B, C and D, for whoever shows them. NULL for what lies in shared memory. */
typedef struct {
    const Product *product;
    const Registers *operands[4];
} ProductRegisters;

/* Each is false for any other instruction. */
bool mma_registers(const Instruction *in, ProductRegisters *held);
bool wgmma_registers(const Instruction *in, ProductRegisters *held);
