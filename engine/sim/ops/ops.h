/* The instruction set. Each file of this folder decodes and runs one family of instructions. */
#pragma once

#include "engine/sim/decode/decoder.h"

// clang-format off
/*    decode function      mnemonics */
#define INSTRUCTIONS(X)                                                                      \
    X(decode_arithmetic,   "add sub mul mad div min max abs neg")       /* integer.c */      \
    X(decode_with_carry,   "addc subc madc")                                                 \
    X(decode_integer,      "rem sad mul24 mad24 dp4a dp2a")                                  \
    X(decode_differences,  "vabsdiff2 vabsdiff4")                       /* packed.c */       \
    X(decode_logic,        "and or xor not shl shr")                    /* bits.c */         \
    X(decode_bit_field,    "popc clz brev bfind bfe bfi prmt shf lop3 cnot fns bmsk szext")  \
    X(decode_float,        "fma copysign rcp sqrt rsqrt sin cos lg2 ex2 tanh") /* float.c */ \
    X(decode_compare,      "setp set")                                  /* compare.c */      \
    X(decode_select,       "selp slct")                                                      \
    X(decode_test,         "testp")                                                          \
    X(decode_convert,      "cvt")                                       /* convert.c */      \
    X(decode_move,         "mov")                                       /* move.c */         \
    X(decode_address,      "cvta")                                                           \
    X(decode_space_test,   "isspacep")                                                       \
    X(decode_load,         "ld ldu")                                    /* memory.c */       \
    X(decode_store,        "st")                                                             \
    X(decode_atomic,       "atom red")                                  /* atomic.c */       \
    X(decode_shuffle,      "shfl")                                      /* exchange.c */     \
    X(decode_collective,   "vote match redux elect")                                         \
    X(decode_active_mask,  "activemask")                                                     \
    X(decode_barrier,      "bar barrier")                               /* sync.c */         \
    X(decode_fence,        "membar fence")                                                   \
    X(decode_sleep,        "nanosleep")                                                      \
    X(decode_hint,         "prefetch prefetchu createpolicy applypriority discard "          \
                           "griddepcontrol setmaxnreg pmevent")                              \
    X(decode_wmma,         "wmma")                                     /* ../tensor/ */      \
    X(decode_mma,          "mma")                                                            \
    X(decode_wgmma,        "wgmma")                                                          \
    X(decode_squares,      "ldmatrix stmatrix movmatrix")                                    \
    X(decode_copy,         "cp")                                       /* ../async/ */       \
    X(decode_mbarrier,     "mbarrier")                                                       \
    X(decode_cluster_address, "mapa getctarank")  /* cluster.c */                            \
    X(decode_branch,       "bra brx")                                   /* control.c */      \
    X(decode_exit,         "ret exit")                                                       \
    X(decode_trap,         "trap brkpt")                                                     \
    X(decode_call,         "call")                                      /* call.c */
// clang-format on

#define AS_DECLARATION(function, mnemonics) DecodeFunction function;
INSTRUCTIONS(AS_DECLARATION)
#undef AS_DECLARATION

/* NULL for a mnemonic that the simulator lacks. */
DecodeFunction *decode_function_for(const char *mnemonic);

/* ---- What the families share ---- */

void decode_packed(Decoder *d, bool relu);

typedef enum { LOGIC_AND, LOGIC_OR, LOGIC_XOR } Logic;
void emit_predicate_logic(Decoder *d, Logic logic, Operand to, Operand a, Operand b);

/* Joins `count` items of `list`, each of `bits` bits, into one word; and the reverse. */
Operand emit_pack(Decoder *d, const PtxOperand *list, uint32_t first, uint32_t count, int bits);
void emit_unpack(Decoder *d, const PtxOperand *list, uint32_t first, uint32_t count, Operand word,
                 const Type *type);

/* Takes the modifiers that order a memory access, emits the fence of a release, and returns the
 * access's flags. */
uint8_t decode_ordering(Decoder *d, PtxSpace space);
/* Takes the modifiers that only advise the caches. */
void decode_cache_hints(Decoder *d);
/* Tells the race checks about an access that the kernel makes. `commuting_operation` identifies
 * an atomic whose order does not matter, and is otherwise 0. */
void note_access(Decoder *d, const MemoryDetail *detail, uint32_t commuting_operation);
void emit_fence(Decoder *d, bool across_blocks);

/* Forms of cp and barrier that have files of their own. */
DecodeFunction decode_bulk_copy, decode_copy_arrival, decode_cluster_barrier;
/* Decodes commit_group, wait_group or wait_all. False if the instruction is none of them. */
bool decode_group(Decoder *d, AsyncKind kind);

/* Takes the operation of an atomic, and gives the instruction that applies it. */
int take_reduction(Decoder *d);
Instruction reduction_of(int operation, const Type *type);

/* Ends the basic block with `in`. The instruction's guard becomes operand 0. */
void emit_basic_block_end(Decoder *d, Instruction in);
void emit_fall_through(Decoder *d);
/* Sends the running lanes in `mask` to a basic block. */
void continue_at_basic_block(Warp *warp, uint32_t basic_block, uint32_t mask);
Handler run_return;
Handler run_warp_barrier;

/* Where a call's arguments and results lie in the caller's frame. */
typedef struct {
    uint32_t offset, bytes;
} FrameSlot;

typedef struct {
    const Function *caller, *callee; /* no callee: operand 1 points to it */
    uint32_t argument_count, result_count;
    FrameSlot *arguments, *results;
} Call;

/* Decodes a call of a function that the driver provides, such as vprintf; false for any other. */
bool decode_builtin(Decoder *d, const char *name, const Call *call);

static inline uint8_t *current_frame(const Warp *warp, uint32_t lane)
{
    return local_memory(warp, lane) + planes_of(warp, plane_operand(PLANE_STACK))->lane[lane];
}

/* `value`'s low bits as the type's signedness reads them. */
static inline int64_t integer_value(uint64_t value, const Type *type)
{
    int spare = 64 - type->bits;
    return type->kind == KIND_SIGNED ? (int64_t)(value << spare) >> spare
                                     : (int64_t)(value << spare >> spare);
}

/* Whether the result of `in` goes straight to a shuffle towards higher lanes, as in a scan. */
bool feeds_upward_shuffle(const Instruction *in);
