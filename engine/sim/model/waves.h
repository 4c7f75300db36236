/* From the time of the blocks that were followed to that of the whole grid. A coarse model deals
 * blocks to SMs as the hardware does, and only the ratio of two of its results is used. It accounts
 * for waves, tails and uneven blocks. */
#pragma once

#include <stdint.h>

/* In instructions of PTX. */
typedef struct {
    float total, longest_warp;
} BlockLoad;

BlockLoad mean_load(const BlockLoad *loads, uint64_t count);
BlockLoad largest_load(const BlockLoad *loads, uint64_t count);

typedef struct {
    uint32_t resident_blocks;
    double shared_cycles; /* for each instruction, of what an SM's blocks have to share */
    double lone_cycles;   /* for each instruction of a warp that nothing gets in the way of */
} Pace;

double waves_cycles(const BlockLoad *loads, uint64_t count, uint32_t sms, Pace pace);
/* The same for blocks that are all alike. */
double waves_even_cycles(BlockLoad load, uint64_t count, uint32_t sms, Pace pace);
