/* A register is stored as planes: one 32-bit word for each of a warp's 32 lanes. A 64-bit
 * register is two neighbouring planes, low words first. Narrower values leave the upper bits of
 * their word undefined. A set of lanes is a mask whose bit n is lane n. */
#pragma once

#include "engine/hardware/model.h"

#include <stdint.h>
#include <string.h>

enum { PLANE_VECTORS = 4, VECTOR_LANES = WARP_SIZE / PLANE_VECTORS };

typedef uint32_t LaneVector __attribute__((vector_size(VECTOR_LANES * 4), aligned(32)));

typedef union {
    uint32_t lane[WARP_SIZE];
    LaneVector vector[PLANE_VECTORS];
} Plane;

#define ALL_LANES UINT32_MAX
#define FOR_LANES(lane) for (int lane = 0; lane < WARP_SIZE; lane++)
#define FOR_ACTIVE_LANES(lane, mask)                                                           \
    for (uint32_t lanes_left = (mask), lane; lanes_left && (lane = first_lane(lanes_left), 1); \
         lanes_left &= lanes_left - 1)

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* 1 << lane as a table, which compilers vectorise on every instruction set. */
#define EIGHT_BITS(n) \
    1U << (n), 2U << (n), 4U << (n), 8U << (n), 16U << (n), 32U << (n), 64U << (n), 128U << (n)
static const Plane lane_bits = {{EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16), EIGHT_BITS(24)}};
#undef EIGHT_BITS

ALWAYS_INLINE uint32_t first_lane(uint32_t mask)
{
    return (uint32_t)__builtin_ctz(mask);
}

ALWAYS_INLINE uint32_t lane_count(uint32_t mask)
{
    return mask == ALL_LANES ? WARP_SIZE : (uint32_t)__builtin_popcount(mask);
}

ALWAYS_INLINE bool has_lane(uint32_t mask, uint32_t lane)
{
    return (mask & lane_bits.lane[lane]) != 0;
}

ALWAYS_INLINE uint64_t wide_value(const Plane *planes, uint32_t lane)
{
    return planes[0].lane[lane] | (uint64_t)planes[1].lane[lane] << 32;
}

ALWAYS_INLINE void set_wide_value(Plane *planes, uint32_t lane, uint64_t value)
{
    planes[0].lane[lane] = (uint32_t)value;
    planes[1].lane[lane] = (uint32_t)(value >> 32);
}

ALWAYS_INLINE void plane_fill(Plane *plane, uint32_t value)
{
    for (int i = 0; i < PLANE_VECTORS; i++)
        plane->vector[i] = (LaneVector){0} + value;
}

/* Copies the lanes in `mask`; the others keep their values. */
ALWAYS_INLINE void plane_commit(Plane *to, const Plane *from, uint32_t mask)
{
    if (__builtin_expect(mask == ALL_LANES, 1)) {
        for (int i = 0; i < PLANE_VECTORS; i++)
            to->vector[i] = from->vector[i];
        return;
    }
    for (int i = 0; i < PLANE_VECTORS; i++) {
        LaneVector kept = (LaneVector)((lane_bits.vector[i] & mask) == 0);
        to->vector[i] = (to->vector[i] & kept) | (from->vector[i] & ~kept);
    }
}

/* The lanes whose word, in the bits of `relevant`, equals `value`. */
ALWAYS_INLINE uint32_t lanes_matching(const Plane *plane, uint32_t value, uint32_t relevant)
{
    uint32_t mask = 0;
    FOR_LANES (lane)
        mask |= ((plane->lane[lane] ^ value) & relevant) == 0 ? lane_bits.lane[lane] : 0;
    return mask;
}

#define DEFINE_BIT_CAST(name, From, To) \
    ALWAYS_INLINE To name(From from)    \
    {                                   \
        To to;                          \
        memcpy(&to, &from, sizeof to);  \
        return to;                      \
    }
DEFINE_BIT_CAST(float_of, uint32_t, float)
DEFINE_BIT_CAST(double_of, uint64_t, double)
DEFINE_BIT_CAST(float_bits, float, uint32_t)
DEFINE_BIT_CAST(double_bits, double, uint64_t)
#undef DEFINE_BIT_CAST

/* Every float NaN that the hardware computes has these bits. */
#define FLOAT_NAN_BITS 0x7fffffffU

ALWAYS_INLINE uint32_t float_result(float value)
{
    return value != value ? FLOAT_NAN_BITS : float_bits(value);
}

/* A double NaN comes from the first of these operands that is one, made quiet. */
ALWAYS_INLINE double double_result(double value, double first, double second, double third)
{
    double source = first != first     ? first
                    : second != second ? second
                    : third != third   ? third
                                       : double_of(UINT64_C(0xfff8) << 48);
    return value != value ? double_of(double_bits(source) | UINT64_C(1) << 51) : value;
}

/* What .ftz does: a subnormal becomes a zero of the same sign. */
ALWAYS_INLINE float flush_subnormal(float value)
{
    uint32_t bits = float_bits(value);
    return float_of(bits & 0x7f800000U ? bits : bits & 0x80000000U);
}
