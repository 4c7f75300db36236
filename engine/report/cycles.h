/* What the cycle-level model found out about one launch. All of it is modelled: one SM is followed
 * cycle by cycle, and totals are scaled from it to the whole GPU. File names are interned. */
#pragma once

#include "engine/report/stalls.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Bytes that reach each level, over the whole GPU. Local memory counts with global. */
typedef struct {
    double shared_bytes;                  /* 128 for each wavefront */
    double l1_read_bytes, l1_write_bytes; /* in whole sectors */
    double l2_read_bytes, l2_write_bytes; /* copies that pass L1 by are among these */
    double dram_read_bytes, dram_write_bytes;
    double l1_hit_rate, l2_hit_rate; /* of reads, from 0 to 1 */
} MemoryTraffic;

// clang-format off
#define RESOURCES(X)                          \
    X(ISSUE,   "instruction issue")           \
    X(INTEGER, "integer arithmetic")          \
    X(FP32,    "FP32 arithmetic")             \
    X(FP16,    "FP16 arithmetic")             \
    X(FP64,    "FP64 arithmetic")             \
    X(SPECIAL, "special functions")           \
    X(TENSOR,  "Tensor Cores")                \
    X(INDEXED, "constants and barriers")      \
    X(SHARED,  "shared memory")               \
    X(L1,      "L1 traffic")                  \
    X(L2,      "L2 bandwidth")                \
    X(ATOMICS, "atomics")                     \
    X(DRAM,    "DRAM bandwidth")              \
    X(BLOCKS,  "starting blocks")
// clang-format on

#define AS_ENUM(id, name) RESOURCE_##id,
typedef enum { RESOURCES(AS_ENUM) RESOURCE_COUNT } Resource;
#undef AS_ENUM

/* One machine instruction, in the order of the listing. */
typedef struct {
    char *text;
    char *ptx; /* the instruction that it came from; NULL when unknown */
    const char *file;
    int line;
    uint64_t runs;     /* by warps, over the whole grid */
    double time_share; /* of all warp cycles */
    StallMix stalls;
} MachineRow;

/* Cycles in which one warp stayed in one state, on one line. */
typedef struct {
    uint32_t start, cycles;
    uint16_t slot; /* the warp's place on the SM; its scheduler is slot % 4 */
    uint8_t warp;  /* in its block */
    uint8_t stall; /* Stall */
    uint32_t block;
    int line; /* of the main source file; 0 when unknown */
} WarpSpan;

typedef enum {
    GAIN_BANK_CONFLICTS, /* on a line */
    GAIN_COALESCING,     /* on a line: neighbouring lanes at neighbouring addresses */
    GAIN_PREFETCHING,    /* the loads of a line had arrived by the time that they were needed */
    GAIN_REUSE,          /* a line loaded a quarter as often, and kept the values in registers */
    GAIN_ATOMICS,        /* those of a line did not collide */
    GAIN_SLOW_MATH,      /* a line's divisions, doubles or special functions cost what a sum does */
    GAIN_BARRIER,        /* nobody waited at a line's barrier */
    GAIN_LOCAL_MEMORY,   /* spills and local arrays stayed in registers */
    GAIN_OCCUPANCY,      /* registers and shared memory allowed twice the blocks on an SM */
    GAIN_MORE_BLOCKS,    /* the same work were spread evenly over every SM */
    GAIN_KIND_COUNT,
} GainKind;

/* The launch's time when the model runs again with one cost removed. */
typedef struct {
    GainKind kind;
    const char *file; /* NULL when it is not about one line */
    int line;
    double seconds;
} Gain;

typedef struct {
    StallMix stalls;
    double clock_hertz;
    bool compared;   /* this GPU model's constants were measured, not derived from its data sheet */
    uint64_t blocks; /* that were followed */
    MemoryTraffic traffic;
    double use[RESOURCE_COUNT]; /* the share of the launch's time that each is busy, on average */

    /* Empty unless the launch was to be explained. */
    GArray *code;     /* MachineRow */
    GArray *schedule; /* WarpSpan, in each warp's order: the SM's first few thousand cycles */
    GArray *gains;    /* Gain, the largest first */
} CycleProfile;

CycleProfile *cycle_profile_new(void);
void cycle_profile_free(CycleProfile *cycles);

const char *resource_name(Resource resource);
/* As in JSON: "bank-conflicts". */
const char *gain_kind_name(GainKind kind);
