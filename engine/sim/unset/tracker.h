/* What the search for unset values keeps while it follows one launch, on one thread. */
#pragma once

#include "engine/sim/machine/access.h"
#include "engine/sim/unset/rule.h"
#include "engine/sim/unset/taint.h"

/* It listens alone. */
enum { TRACKER_SLOT = 0 };

typedef struct {
    RegisterTaint *registers;
    MemoryTaint stacks;

    /* Lanes may wait at different shuffles for each other. */
    const Rule *exchanges[WARP_SIZE];
    uint32_t partners[WARP_SIZE]; /* the lanes that each takes from */

    /* The lanes that are within a choice which they made on an unset value. */
    uint32_t choosing;
    const Choice *choices[WARP_SIZE];
    Taint choice_taints[WARP_SIZE];

    /* Of the struct that is being stored: the lanes that have stored something that is set. */
    uint32_t copied_set;
} WarpTaints;

typedef struct {
    MemoryTaint shared;
    uint32_t warp_count, register_count;
    WarpTaints warps[];
} BlockTaints;

typedef struct {
    const DecodedKernel *kernel;
    OwnVariables *variables;
    Rule **rules;      /* for each of the kernel's counted instructions; NULL until it runs */
    GArray *uses;      /* SourceLine; see TaintSource */
    GPtrArray *blocks; /* BlockTaints */
    Findings *findings;
    GHashTable *reported; /* DwarfVariable */
    uint64_t work;
} Tracker;

/* An instruction of a warp, as it is about to run or makes an access. */
typedef struct {
    Tracker *tracker;
    Warp *warp;
    WarpTaints *taints;
    const Instruction *in;
    const Rule *rule;
    uint32_t lanes;
} Step;

static inline Step tracker_step(Tracker *tracker, Warp *warp, const Instruction *in, uint32_t lanes)
{
    Rule **rule = &tracker->rules[in->origin];
    if (!*rule)
        *rule = rule_new(tracker->kernel, tracker->variables, in);
    return (Step){tracker, warp, warp->notes[TRACKER_SLOT], in, *rule, lanes};
}

/* ---- registers.c ---- */

/* The step's lanes in which any of the registers is tainted. */
uint32_t tainted_lanes(const Step *step, const GArray *registers);
Taint joined_taint(const Step *step, const GArray *registers, uint32_t lane);
Taint operand_taint(const Step *step, const PtxOperand *operand, uint32_t lane);
/* Does nothing unless the operand is a register. */
void operand_taint_set(const Step *step, const PtxOperand *operand, uint32_t lane, Taint taint);
/* The taint of a value of `type` that is put in a wider register. */
Taint taint_extended(Taint taint, const Type *type);

/* Gives the step's results their taints. */
void registers_follow(const Step *step);
void registers_hear_exchange(void *context, const WarpEvent *event);

/* ---- guards.c ---- */

void guards_follow(const Step *step);

/* ---- memory.c ---- */

void memory_hear_access(void *context, const AccessEvent *event);
/* For a call, a return and a declaration. */
void frames_follow(const Step *step);
void frames_begin(Tracker *tracker, Warp *warp);

/* ---- verdict.c ---- */

/* Whether the learner wrote the instruction itself, and not only a call that led to it. */
bool step_is_in_own_line(const Step *step);

/* The same taint, once the step has computed with it. */
Taint taint_used(const Step *step, uint32_t lane, Taint taint);

/* Where an unset value makes a difference. */
typedef enum { SINK_STORE, SINK_BRANCH, SINK_ADDRESS, SINK_PRINT } Sink;

/* `store` is NULL for any other sink. */
void verdict_report(const Step *step, uint32_t lane, TaintSource source, Sink sink,
                    const AccessEvent *store);
