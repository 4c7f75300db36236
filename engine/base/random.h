/* SplitMix64: seeded numbers that are the same on every machine and in every release. */
#pragma once

#include <stdint.h>

#define RANDOM_STEP UINT64_C(0x9E3779B97F4A7C15)

/* The state after that many numbers have been drawn. */
static inline uint64_t random_skip(uint64_t state, uint64_t count)
{
    return state + count * RANDOM_STEP;
}

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += RANDOM_STEP;
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

/* From 0 up to, but not including, 1. */
static inline double random_fraction(uint64_t bits)
{
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

/* From 0 to `most`, both included. */
static inline uint64_t random_up_to(uint64_t bits, uint64_t most)
{
    return (uint64_t)(((unsigned __int128)most + 1) * bits >> 64);
}
