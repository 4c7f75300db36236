/* The number formats of array elements. Arithmetic happens on doubles or, where those would round
 * an integer, on 64-bit words. So a format needs only a way to load and to store them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*    id    name   bytes  fraction bits; 0 for an integer */
#define ELEMENT_TYPES(X)   \
    X(F64, "f64", 8, 52)   \
    X(F32, "f32", 4, 23)   \
    X(TF32, "tf32", 4, 10) \
    X(F16, "f16", 2, 10)   \
    X(BF16, "bf16", 2, 7)  \
    X(E4M3, "e4m3", 1, 3)  \
    X(E5M2, "e5m2", 1, 2)  \
    X(E2M1, "e2m1", 1, 1)  \
    X(I8, "i8", 1, 0)      \
    X(U8, "u8", 1, 0)      \
    X(I16, "i16", 2, 0)    \
    X(U16, "u16", 2, 0)    \
    X(I32, "i32", 4, 0)    \
    X(U32, "u32", 4, 0)    \
    X(I64, "i64", 8, 0)    \
    X(U64, "u64", 8, 0)

#define AS_ENUM(id, name, bytes, fraction) ELEMENT_##id,
typedef enum { ELEMENT_TYPES(AS_ENUM) ELEMENT_TYPE_COUNT } ElementType;
#undef AS_ENUM

/* By ElementType, then NULL. */
extern const char *const element_names[];

size_t element_bytes(ElementType type);
bool element_is_float(ElementType type);
/* The gap between 1 and the next value of a floating-point type. */
double element_epsilon(ElementType type);

void element_load(ElementType type, const void *from, double *to, size_t count);
void element_store(ElementType type, const double *from, void *to, size_t count);

/* A double holds every whole number up to here. */
#define LARGEST_EXACT_DOUBLE 0x1p53

/* Whether it is an integer type whose values a double may round. */
bool element_is_wide(ElementType type);

/* For integer types. A word is an element extended to 64 bits, and storing one wraps as in C. */
void element_load_words(ElementType type, const void *from, uint64_t *to, size_t count);
void element_store_words(ElementType type, const uint64_t *from, void *to, size_t count);

/* From one integer type to another it goes through words, and otherwise through doubles. */
void element_convert(ElementType from_type, const void *from, ElementType to_type, void *to,
                     size_t count);

/* Holds any element, and any Lua number, without rounding. It is too slow for bulk work. */
typedef long double Exact;

Exact element_value(ElementType type, const void *from);
void element_set(ElementType type, Exact value, void *to);
