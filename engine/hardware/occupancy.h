/* How many blocks of a kernel fit on one SM, and which resource decides it. */
#pragma once

#include "engine/hardware/model.h"

typedef enum { LIMIT_WARPS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_BLOCKS, LIMIT_COUNT } Limit;

typedef struct {
    int blocks;                 /* resident on one SM; 0 when the kernel cannot launch */
    int warps, max_warps;       /* resident on one SM, and the SM's limit */
    Limit limit;                /* the first resource that allows no more */
    int blocks_by[LIMIT_COUNT]; /* what each resource alone would allow; INT_MAX when unused */
} Occupancy;

Occupancy occupancy_of(const GpuModel *model, int block_threads, int registers, int shared_bytes);

/* "warps", "registers", "shared memory" or "blocks". */
const char *occupancy_limit_name(Limit limit);
