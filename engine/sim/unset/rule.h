/* What each PTX instruction does with taints, worked out when it first runs. */
#pragma once

#include "engine/sim/code/opcode.h"
#include "engine/sim/unset/choice.h"

typedef enum {
    RULE_COMPUTE, /* an unset bit in any source spoils all of the results */
    RULE_MOVE,    /* also packs and unpacks */
    RULE_RESIZE,  /* an integer */
    RULE_SELECT,
    RULE_BITWISE,
    RULE_PAIR,  /* of halves in one register */
    RULE_FIELD, /* it moves the bits of its first `data_operands` sources, as the others say */
    RULE_SHUFFLE,
    RULE_BALLOT,
    RULE_COLLECTIVE,
    RULE_PRODUCT,
    RULE_GROUP_PRODUCT,
    RULE_LOAD,
    RULE_STORE,
    RULE_MATRIX_STORE,
    RULE_ATOMIC,
    RULE_BRANCH,
    RULE_CALL,
    RULE_RETURN,
    RULE_DECLARE,
} RuleKind;

/* The stores that copy one struct, member by member. */
typedef enum { COPY_ALONE, COPY_FIRST, COPY_MIDDLE, COPY_LAST } CopyPlace;

typedef struct {
    RuleKind kind;
    Opcode op;
    const PtxInstruction *ptx;
    const FunctionVariables *function;

    /* Its registers, by their numbers in the kernel; the guard is not among them. */
    GArray *results, *sources, *addresses;

    Choice *choice; /* of a branch; may be NULL */
    uint32_t data_operands;
    CopyPlace copy_place;
    bool is_printed; /* it stores an argument of printf */
} Rule;

Rule *rule_new(const DecodedKernel *kernel, const OwnVariables *variables, const Instruction *in);
void rule_free(Rule *rule);

/* Whether a rule is applied as this step is about to run. Each has one such step. */
bool rule_applies_at(const Instruction *in, const PtxInstruction *ptx);

static inline uint32_t rule_register(const GArray *registers, guint index)
{
    return g_array_index(registers, uint32_t, index);
}
