/* What can be proved about a function's registers without running it: where they are set and
 * used, their low bits, and which shared variable they point into. */
#pragma once

#include "engine/sim/code/code.h"
#include "engine/sim/decode/flow.h"

enum { SEVERAL_VARIABLES = NO_VARIABLE - 1 };

typedef struct {
    bool defined;       /* false until some definition has been seen */
    uint8_t known_bits; /* the value's lowest bits, at most 8, are those of `low_bits` */
    uint8_t low_bits;
    int16_t variable; /* in the kernel's shared variables */
} ValueFacts;

typedef struct {
    uint32_t definitions, uses;
    uint32_t first, last; /* the instructions that mention it */
    uint32_t definition;  /* the last that sets it */
    bool temporary;       /* set and used up within one basic block, so its planes can be reused */
    ValueFacts value;
} RegisterFacts;

typedef struct {
    const DecodedKernel *kernel;
    const PtxFunction *function;
    RegisterFacts *registers;
} Facts;

Facts facts_of(const DecodedKernel *kernel, const PtxFunction *function, const Flow *flow);
void facts_clear(Facts *facts);

/* Of an operand's value, or of its address if it is in brackets. */
ValueFacts facts_about(const Facts *facts, const PtxOperand *operand);
ValueFacts facts_result(const Facts *facts, const PtxInstruction *instruction);

/* An address as a register or variable plus a constant, seen through copies and additions. */
typedef struct {
    const void *base; /* equal for equal bases */
    int64_t offset;
} AddressForm;

AddressForm facts_address(const Facts *facts, const PtxOperand *address);

/* Calls `visit` for each register that the instruction mentions. */
typedef void RegisterVisitor(void *context, uint32_t index, bool is_set);
void instruction_visit_registers(const PtxInstruction *instruction, RegisterVisitor *visit,
                                 void *context);

/* The index of a shared variable in the kernel, or NO_VARIABLE. */
int shared_variable_index(const DecodedKernel *kernel, const PtxVariable *variable);
