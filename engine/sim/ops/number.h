/* Floating-point values of any type, carried as doubles and rounded once on the way back. */
#pragma once

#include "engine/sim/code/opcode.h"

/* The low byte of a floating-point instruction's `mode`. */
enum {
    FLOAT_ROUNDING = 7, /* Rounding */
    FLOAT_FLUSH = 8,
    FLOAT_SATURATE = 16, /* to [0, 1] */
    FLOAT_RELU = 32,
    FLOAT_FINITE = 64,
    FLOAT_KEEP_NAN = 128,
};

/* Takes the modifiers above. */
uint32_t number_take_mode(Opcode *opcode);

/* One part of a register of this type, and the bits that put a value there. */
double number_unpack(const Type *type, uint64_t bits, int part, uint32_t mode);
uint64_t number_pack(const Type *type, double value, int part, uint32_t mode);

/* a + b such that rounding it to any type narrower than double rounds the exact sum. */
double number_sum(double a, double b, uint32_t mode);
/* The same for an integer. */
double number_of_integer(uint64_t magnitude, bool negative);
