/* A kernel's machine code, tied to the PTX that the simulator runs.
 *
 * ptxas unrolls, predicates, merges and expands, so a warp's way through the machine code cannot be
 * read off its way through the PTX. Instead each basic block of PTX gets a landmark: one of its
 * instructions whose copies can be recognised in the listing. A warp that ran the basic block must
 * have passed one copy, and between two landmarks it is taken to go the shortest way (route.h). */
#pragma once

#include "engine/sass/sass.h"
#include "engine/sim/code/code.h"

/* How surely a copy runs exactly when its basic block does. */
typedef enum {
    LANDMARK_NONE,
    LANDMARK_BRANCH,  /* an unrolled loop keeps only some of its branches */
    LANDMARK_LOOSE,   /* integer work and shared accesses, which ptxas may fold or merge */
    LANDMARK_FLOAT,   /* never folded, but it may run when it need not */
    LANDMARK_CERTAIN, /* it has effects, or may fault */
} Certainty;

typedef struct {
    Certainty certainty;
    uint32_t origin;   /* in the kernel's counted instructions */
    uint32_t per_copy; /* machine instructions that one copy makes */
    uint32_t loop;     /* the innermost loop around the basic block: its first and last pc */
    uint32_t loop_end; /* 0 when there is none */
} Landmark;

/* What is known of one machine instruction. Both are counted instructions, or NO_ORIGIN. */
typedef struct {
    uint32_t origin;  /* for its source line */
    uint32_t partner; /* of the same kind, whose addresses it takes */
    bool is_landmark;
    bool in_helper;    /* ptxas's own routine, which has no lines of its own */
    bool merges_lanes; /* an atomic of which one lane does the work of all */
} Provenance;

typedef struct Roads Roads;

typedef struct {
    const DecodedKernel *ptx;
    SassKernel *sass;
    Provenance *provenance; /* per machine instruction */
    Landmark *landmarks;    /* per basic block of PTX */
    uint8_t *roles;         /* per counted instruction: the Role of its partners, if any */
    bool *returns_value;    /* per counted instruction: whether the machine code uses its result */
    Roads *roads;
} MachineKernel;

/* NULL if the listing lacks the kernel. */
MachineKernel *machine_kernel_new(const DecodedKernel *ptx, const char *listing);
void machine_kernel_free(MachineKernel *kernel);

static inline const CountedInstruction *machine_counted(const MachineKernel *kernel,
                                                        uint32_t origin)
{
    return &g_array_index(kernel->ptx->counted, CountedInstruction, origin);
}
