/* A copy of what a warp gave to a Tensor Core instruction and got from it. The registers are soon
 * reused, and an mma written as asm has no variable that knows its shape. */
#pragma once

#include "engine/sim/tensor/operands.h"

typedef enum { OPERAND_A, OPERAND_B, OPERAND_C, OPERAND_D, PRODUCT_OPERANDS } ProductOperand;

typedef struct {
    Fragment fragment;
    const Element *element; /* NULL for one that is not in registers */
    uint32_t first;         /* in `entries` */
} OperandCopy;

typedef struct {
    size_t bytes; /* of all this */
    const Instruction *in;
    int line;        /* of the learner's; for the caller to fill in */
    bool is_pending; /* it has not run yet */
    OperandCopy operands[PRODUCT_OPERANDS];
    Entry entries[]; /* each matrix row by row */
} ProductCopy;

/* Only the shapes and types. False if `in` is no product. */
bool product_describe(const Instruction *in, OperandCopy operands[PRODUCT_OPERANDS]);
/* Before `in` runs, and for g_free. D comes with product_copy_result. */
ProductCopy *product_copy(const Warp *warp, const Instruction *in);
void product_copy_result(ProductCopy *copy, const Warp *warp);
