/* What the parts of the tracer share. */
#pragma once

#include "engine/sim/code/opcode.h"
#include "engine/sim/lineage/tracer.h"

enum { MAX_VALUE_BYTES = 32, MAX_REGISTER_BYTES = 16, COPY_BYTES = 16 };

/* What the tracer needs of a PTX instruction, worked out when it first runs. */
typedef struct {
    const PtxInstruction *ptx;
    const PtxFunction *function;
    uint32_t first_register; /* of its function, among a warp's */
    Mnemonic mnemonic;
    const Type *type, *source_type; /* never NULL */
    bool adds;                      /* an atomic or a reduction that does */
    bool replaces;                  /* an exchange */
    bool has_result;
    uint32_t site;      /* 0 until it has one */
    const void *memory; /* that the site is for */
} Rule;

typedef struct {
    Label **registers;          /* the bytes of each lane in turn; NULL while none has a label */
    Label *local;               /* likewise, of the lanes' stacks */
    Label steering[WARP_SIZE];  /* a NODE_STEER of all that the lane has branched on */
    const Instruction *meeting; /* that the whole warp is about to run together */
    const Instruction *exchanges[WARP_SIZE]; /* the last that each lane came to */
    Label in_transit[WARP_SIZE][COPY_BYTES]; /* between the two halves of a copy */
} WarpLabels;

typedef struct {
    Lineage *lineage;
    const GridPlan *plan;
    uint32_t slot, launch;
    Rule *rules; /* of each counted instruction */
    uint32_t register_count;
    GPtrArray *warps;  /* WarpLabels */
    GPtrArray *shared; /* the labels of each block's shared memory */
} Tracer;

/* One warp at one instruction. */
typedef struct {
    Tracer *tracer;
    Warp *warp;
    WarpLabels *labels;
    const Instruction *in;
    Rule *rule;
} Moment;

/* Distinct labels, none of them NO_LABEL. */
typedef struct {
    uint32_t count;
    Label items[MAX_PARENTS];
} LabelSet;

/* state.c */

Moment moment_of(Tracer *tracer, Warp *warp, const Instruction *in);
void tracer_free(void *context);

/* A node that this lane makes at this instruction. */
LineageNode moment_node(const Moment *at, NodeKind kind, uint32_t lane);
/* Gives the instruction's nodes from now on a site in that memory: an area, or a shared variable.
 */
void moment_use_memory(const Moment *at, const LineageArea *area, const SharedVariable *variable);

void label_set_add(LabelSet *set, Label label);
/* NO_LABEL for an empty set. */
Label label_set_make(const Moment *at, NodeKind kind, uint32_t lane, const LabelSet *set);
/* The same, but a lone label stays what it is. */
Label label_set_join(const Moment *at, uint32_t lane, const LabelSet *set);

/* Item `index` of a list, or a lone operand itself; NULL past the end. */
const PtxOperand *operand_item(const PtxOperand *operand, uint32_t index);
uint32_t register_bytes(const Moment *at, const PtxOperand *operand);
/* Whether a register, or any in a list, may have a label in some lane. */
bool operand_has_labels(const Moment *at, const PtxOperand *operand);
/* These take any operand or NULL. What is no byte of a register has no label. */
Label register_label(const Moment *at, const PtxOperand *operand, uint32_t lane, uint32_t byte);
void register_set_label(const Moment *at, const PtxOperand *operand, uint32_t lane, uint32_t byte,
                        Label label);
/* Gives all bytes of a register, or of all in a list, one label. */
void operand_fill(const Moment *at, const PtxOperand *operand, uint32_t lane, Label label);
void operand_collect(const Moment *at, const PtxOperand *operand, uint32_t lane, LabelSet *set);

/* A value whose items of `item_bytes` lie in the low bytes of a list's registers. */
typedef struct {
    const PtxOperand *list;
    uint32_t bytes, item_bytes;
} ValueShape;

void value_read(const Moment *at, ValueShape shape, uint32_t lane, Label *labels);
void value_write(const Moment *at, ValueShape shape, uint32_t lane, const Label *labels);

/* arithmetic.c: any instruction that works within each lane's registers. */
void trace_arithmetic(const Moment *at, uint32_t lanes);

/* memory.c */

/* One lane's bytes of memory. */
typedef struct {
    Label *labels;   /* NULL if there are none to be had */
    uint64_t offset; /* in its area or variable */
    const LineageArea *area;
    bool is_private;
} Stretch;

/* `address` is generic if `space` is. It also calls moment_use_memory. */
Stretch stretch_at(const Moment *at, PtxSpace space, uint64_t address, uint32_t bytes,
                   uint32_t lane);
/* `index` is the NODE_INDEX of the address, or NO_LABEL. */
void stretch_load(const Moment *at, Stretch from, uint32_t lane, Label index, Label *to,
                  uint32_t bytes);
void stretch_store(const Moment *at, Stretch to, uint32_t lane, Label index, const Label *from,
                   uint32_t bytes);

void trace_access(void *context, const AccessEvent *event);
void trace_remote_access(void *context, const RemoteAccessEvent *event);
void trace_frame_copy(void *context, const FrameCopyEvent *event);

/* tensor.c */

/* ldmatrix, stmatrix, movmatrix and wmma's loads and stores. */
void trace_fragment_move(const Moment *at);
void trace_product(void *context, const ProductEvent *event);
