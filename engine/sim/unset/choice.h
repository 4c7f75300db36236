/* A branch that only chooses values, as `a > b ? a : b` and `if (a > b) b = a;` do. Spare lanes may
 * take it on an unset value, since nothing comes of that unless what it chose is used. */
#pragma once

#include "engine/sim/unset/variables.h"

/* Bytes of the function's frame. */
typedef struct {
    uint32_t offset, bytes;
} FrameRange;

typedef struct {
    const PtxInstruction *branch, *end; /* its arms lie between the two */
    GArray *registers;                  /* uint32_t, in the kernel: all that the arms set */
    GArray *stores;                     /* FrameRange */
} Choice;

/* NULL if an arm does more than set registers and local scalars. */
Choice *choice_new(const FunctionVariables *function, const PtxInstruction *branch);
void choice_free(Choice *choice);
