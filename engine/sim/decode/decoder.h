/* What the decoding of one PTX instruction works with. A decode function (ops/) reads the opcode,
 * binds the operands and emits one or more instructions. It need not check each step: anything
 * malformed or unknown sets `failed`, and the whole becomes an instruction that reports itself as
 * unsupported if it is ever executed. */
#pragma once

#include "engine/sim/code/opcode.h"
#include "engine/sim/decode/facts.h"
#include "engine/sim/decode/merge.h"
#include "engine/sim/decode/stalls.h"
#include "engine/sim/machine/module.h"
#include "engine/sim/vector/vector.h"

struct Decoder {
    /* For the whole kernel. */
    DeviceModule *module;
    int gpu;
    DecodedKernel *kernel;
    GHashTable *forms; /* name to Form */
    GArray *constants; /* uint64_t */
    GHashTable *constant_indices;
    GHashTable *offsets; /* a parameter or local PtxVariable to its offset */
    bool has_fence;
    uint32_t global_atomic; /* identifies the one operation of its global atomics so far */

    /* For the function. */
    Function *function;
    Flow flow;
    Facts facts;
    Stalls stalls;
    Merge *merged;
    bool *product_registers; /* see tensor/sums.h */
    bool *decoded;           /* per instruction; a batch takes some out of turn */
    Operand *factors; /* per register: copies of the factors of a product to be fused, or 0 */
    uint32_t first_basic_block; /* the kernel's number for the function's first basic block */
    Operand *homes;             /* of each register; 0 until it has one */
    GArray *free_homes[3];      /* Operand, for registers of 1, 2 and 4 planes */

    /* For the instruction. */
    uint32_t at, basic_block;
    const PtxInstruction *ptx;
    Opcode op;
    const Type *type; /* the opcode's first, or b32 */
    Operand guard;
    uint32_t line;
    uint32_t scratch_used;
    CountedInstruction counted;
    int capability;    /* the compute capability that it needs, times ten */
    bool starts_round; /* see stalls.h */
    bool failed;
};

typedef void DecodeFunction(Decoder *d);

/* The instruction's `index`th operand, and an item of a list. A lone operand is its own item 0. */
const PtxOperand *operand_at(Decoder *d, uint32_t index);
const PtxOperand *item_at(Decoder *d, const PtxOperand *list, uint32_t index);

/* `bits` is 1 for a predicate. */
Operand bind_source(Decoder *d, const PtxOperand *operand, int bits);
Operand bind_destination(Decoder *d, const PtxOperand *operand, int bits);
Operand source_at(Decoder *d, uint32_t index, int bits);
Operand result_operand(Decoder *d, int bits);
Operand constant_operand(Decoder *d, uint64_t value);
/* Room for a value between the steps of this instruction. */
Operand scratch_operand(Decoder *d, int bits);
/* The value of a register such as %tid.x. */
Operand bind_special_register(Decoder *d, const char *name);
bool special_register_is_clock(const char *name);
int register_width(const Decoder *d, const PtxOperand *operand);

/* Binds "[base + offset]" and fills the space, offset and variable of `detail`. */
Operand bind_address(Decoder *d, const PtxOperand *address, PtxSpace space, MemoryDetail *detail);
uint32_t variable_offset(const Decoder *d, const PtxVariable *variable);

/* Frees the planes of the temporaries that the current instruction used last. */
void release_temporaries(Decoder *d);

/* Zeroed memory that the kernel owns, for `Instruction.extra`. */
void *decoder_allocate(Decoder *d, size_t bytes);

/* Appends an instruction, with the current guard and line. */
void emit(Decoder *d, Instruction in);
void emit_form(Decoder *d, const char *name, Operand to, Operand a, Operand b, Operand c);
/* Writes the low `type->bits` of `value` to a register, extended to the register's width. */
void emit_extended(Decoder *d, const PtxOperand *to, Operand value, const Type *type);

/* The form with this name, or NULL. */
G_GNUC_PRINTF(2, 3) const Form *find_form(const Decoder *d, const char *format, ...);
/* Emits the whole PTX instruction as one form; without one it is unsupported. */
void decode_as_form(Decoder *d, const Form *form);
/* Emits it as a function of each lane. `shape` has a letter for each operand: 't' for the
 * opcode's type, 'w' for 32 bits. */
void decode_as_scalar(Decoder *d, ScalarFunction *function, uint32_t mode, const char *shape);
Handler run_scalar;

/* Makes each active lane of this instruction add `weight` to a counter. */
void decoder_count(Decoder *d, CounterId counter, uint32_t weight);
