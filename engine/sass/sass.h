/* A kernel's machine code, read from NVIDIA's listing of it (`nvdisasm -c -gp -hex`). It is shown
 * and timed, never executed. Besides an instruction's text, the listing gives the line of PTX that
 * it came from and its encoding, whose top bits tell the scheduler what to wait for. */
#pragma once

#include "engine/sass/opcodes.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SCOREBOARDS = 6, NO_SCOREBOARD = 7, REGISTER_BANKS = 2 };

typedef struct {
    const char *text, *opcode; /* "@P0 LDG.E R2, [R4.64]" and "LDG.E" */
    int ptx_line;       /* that of an earlier instruction, if the compiler made this one up */
    uint8_t unit, role; /* Unit and Role */
    uint8_t passes;     /* through its unit */

    uint8_t stall_cycles;  /* until the warp's next instruction may issue */
    bool yields;           /* to another warp, if one is ready */
    uint8_t waits_for;     /* a mask of scoreboards */
    uint8_t result_board;  /* held until its result is there */
    uint8_t operand_board; /* held until it has read its operands */
    /* Registers read from each bank: all of them, and those that earlier instructions did not leave
     * in the reuse cache. */
    uint8_t bank_reads[REGISTER_BANKS], fresh_bank_reads[REGISTER_BANKS];
    bool is_wide; /* a multiplication with 64 bits of result */

    bool predicated, never_runs;
    uint8_t width;       /* bytes per lane of an access */
    bool skips_l1;       /* a load that goes to L2 whatever L1 holds */
    bool on_stack;       /* a local access at the fixed offset `immediate`, as a spill is */
    bool retries;        /* a compare-and-swap that ptxas loops around */
    bool merges_lanes;   /* an atomic that takes lanes with one address together */
    bool adds_floats;    /* an atomic */
    bool is_sparse;      /* a product */
    bool a_in_registers; /* a wgmma */
    bool ends_group;     /* a wgmma */
    uint8_t awaited_board;
    /* An offset, the count that a wait leaves pending, or the multiply-adds of a product. For
     * those, narrower and sparse factors count as the halves that would take as long. */
    int32_t immediate;

    uint32_t first_target, target_count; /* in the kernel's `targets` */
    bool calls_helper;                   /* a routine of ptxas's own, such as a division */
} SassInstruction;

typedef struct {
    GArray *code;    /* SassInstruction; the functions that it calls come after it */
    GArray *targets; /* uint32_t: indices into `code` */
    GStringChunk *strings;
    bool uses_tensor_cores;
} SassKernel;

/* Drops from nvdisasm's output what sass_read does not need, which is most of it. */
char *sass_condense(const char *listing);

/* NULL if the condensed listing has no such kernel. */
SassKernel *sass_read(const char *condensed, const char *symbol);
void sass_kernel_free(SassKernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SassKernel, sass_kernel_free)

static inline const SassInstruction *sass_at(const SassKernel *kernel, uint32_t index)
{
    return &g_array_index(kernel->code, SassInstruction, index);
}

static inline uint32_t sass_target(const SassKernel *kernel, const SassInstruction *in, uint32_t n)
{
    return g_array_index(kernel->targets, uint32_t, in->first_target + n);
}
