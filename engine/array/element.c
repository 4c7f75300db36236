#include "engine/array/element.h"

#include "engine/base/minifloat.h"

#include <float.h>
#include <math.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "an Exact must hold a 64-bit integer");

#define AS_NAME(id, name, bytes, fraction) name,
const char *const element_names[] = {ELEMENT_TYPES(AS_NAME) NULL};

#define AS_LAYOUT(id, name, bytes, fraction) {bytes, fraction},
static const struct {
    size_t bytes;
    int fraction_bits;
} layouts[] = {ELEMENT_TYPES(AS_LAYOUT)};

/* TF32 lies in the top 19 bits of a word. */
enum { TF32_SHIFT = 13 };

size_t element_bytes(ElementType type)
{
    return layouts[type].bytes;
}

bool element_is_float(ElementType type)
{
    return layouts[type].fraction_bits > 0;
}

bool element_is_wide(ElementType type)
{
    return type == ELEMENT_I64 || type == ELEMENT_U64;
}

double element_epsilon(ElementType type)
{
    return ldexp(1, -layouts[type].fraction_bits);
}

/* Converts each element `x`, and ends a case of a switch. */
#define CONVERT(From, To, expression)     \
    for (size_t i = 0; i < count; i++) {  \
        From x = ((const From *)from)[i]; \
        ((To *)to)[i] = (To)(expression); \
    }                                     \
    break

void element_load(ElementType type, const void *from, double *to, size_t count)
{
    switch (type) {
    case ELEMENT_F64: CONVERT(double, double, x);
    case ELEMENT_F32:
    case ELEMENT_TF32: CONVERT(float, double, x);
    case ELEMENT_F16: CONVERT(uint16_t, double, minifloat_decode(&minifloat_f16, x));
    case ELEMENT_BF16: CONVERT(uint16_t, double, minifloat_decode(&minifloat_bf16, x));
    case ELEMENT_E4M3: CONVERT(uint8_t, double, minifloat_decode(&minifloat_e4m3, x));
    case ELEMENT_E5M2: CONVERT(uint8_t, double, minifloat_decode(&minifloat_e5m2, x));
    case ELEMENT_E2M1: CONVERT(uint8_t, double, minifloat_decode(&minifloat_e2m1, x));
    case ELEMENT_I8: CONVERT(int8_t, double, x);
    case ELEMENT_U8: CONVERT(uint8_t, double, x);
    case ELEMENT_I16: CONVERT(int16_t, double, x);
    case ELEMENT_U16: CONVERT(uint16_t, double, x);
    case ELEMENT_I32: CONVERT(int32_t, double, x);
    case ELEMENT_U32: CONVERT(uint32_t, double, x);
    case ELEMENT_I64: CONVERT(int64_t, double, x);
    default: CONVERT(uint64_t, double, x);
    }
}

/* Casting a double that is out of range would differ between machines. */
static uint64_t truncated(double x)
{
    if (fabs(x) < 0x1p63)
        return (uint64_t)(int64_t)x;
    return x > 0 && x < 0x1p64 ? (uint64_t)x : 0;
}

static uint32_t nearest(const Minifloat *format, double x, bool saturate)
{
    return minifloat_encode(format, x, ROUND_NEAREST_EVEN, saturate);
}

void element_store(ElementType type, const double *from, void *to, size_t count)
{
    switch (type) {
    case ELEMENT_F64: CONVERT(double, double, x);
    case ELEMENT_F32: CONVERT(double, float, x);
    case ELEMENT_TF32:
        CONVERT(double, uint32_t,
                minifloat_encode(&minifloat_tf32, x, ROUND_NEAREST_AWAY, false) << TF32_SHIFT);
    case ELEMENT_F16: CONVERT(double, uint16_t, nearest(&minifloat_f16, x, false));
    case ELEMENT_BF16: CONVERT(double, uint16_t, nearest(&minifloat_bf16, x, false));
    case ELEMENT_E4M3: CONVERT(double, uint8_t, nearest(&minifloat_e4m3, x, true));
    case ELEMENT_E5M2: CONVERT(double, uint8_t, nearest(&minifloat_e5m2, x, true));
    case ELEMENT_E2M1: CONVERT(double, uint8_t, nearest(&minifloat_e2m1, x, true));
    case ELEMENT_I8:
    case ELEMENT_U8: CONVERT(double, uint8_t, truncated(x));
    case ELEMENT_I16:
    case ELEMENT_U16: CONVERT(double, uint16_t, truncated(x));
    case ELEMENT_I32:
    case ELEMENT_U32: CONVERT(double, uint32_t, truncated(x));
    default: CONVERT(double, uint64_t, truncated(x));
    }
}

void element_load_words(ElementType type, const void *from, uint64_t *to, size_t count)
{
    switch (type) {
    case ELEMENT_I8: CONVERT(int8_t, uint64_t, x);
    case ELEMENT_U8: CONVERT(uint8_t, uint64_t, x);
    case ELEMENT_I16: CONVERT(int16_t, uint64_t, x);
    case ELEMENT_U16: CONVERT(uint16_t, uint64_t, x);
    case ELEMENT_I32: CONVERT(int32_t, uint64_t, x);
    case ELEMENT_U32: CONVERT(uint32_t, uint64_t, x);
    default: CONVERT(uint64_t, uint64_t, x);
    }
}

void element_store_words(ElementType type, const uint64_t *from, void *to, size_t count)
{
    switch (element_bytes(type)) {
    case 1: CONVERT(uint64_t, uint8_t, x);
    case 2: CONVERT(uint64_t, uint16_t, x);
    case 4: CONVERT(uint64_t, uint32_t, x);
    default: CONVERT(uint64_t, uint64_t, x);
    }
}

void element_convert(ElementType from_type, const void *from, ElementType to_type, void *to,
                     size_t count)
{
    enum { BATCH = 512 };
    if (from_type == to_type) {
        memcpy(to, from, count * element_bytes(to_type));
        return;
    }
    for (size_t done = 0; done < count; done += BATCH) {
        const void *source = (const char *)from + done * element_bytes(from_type);
        void *target = (char *)to + done * element_bytes(to_type);
        size_t batch = count - done < BATCH ? count - done : BATCH;
        if (element_is_float(from_type) || element_is_float(to_type)) {
            double values[BATCH];
            element_load(from_type, source, values, batch);
            element_store(to_type, values, target, batch);
        } else {
            uint64_t words[BATCH];
            element_load_words(from_type, source, words, batch);
            element_store_words(to_type, words, target, batch);
        }
    }
}

Exact element_value(ElementType type, const void *from)
{
    if (type == ELEMENT_I64)
        return (Exact)(*(const int64_t *)from);
    if (type == ELEMENT_U64)
        return (Exact)(*(const uint64_t *)from);
    double value;
    element_load(type, from, &value, 1);
    return value;
}

void element_set(ElementType type, Exact value, void *to)
{
    bool fits_a_word = value >= -0x1p63L && value < 0x1p64L;
    if (element_is_float(type) || !fits_a_word) {
        element_store(type, &(double){(double)value}, to, 1);
        return;
    }
    uint64_t word = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    element_store_words(type, &word, to, 1);
}
