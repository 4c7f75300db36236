/* Integer instructions that work on the halves or bytes of a word: Hopper's DPX, and the absolute
 * differences behind the SIMD intrinsics. */
#include "engine/sim/ops/ops.h"

enum { MINIMUM = 1, MAXIMUM = 2, RELU = 4, ACCUMULATES = 1, PARTS_SHIFT = 1 };

static uint64_t combine_parts(const Instruction *in, const uint64_t *x)
{
    Type part = {.kind = in->type->kind, .bits = in->type->bits / in->type->parts};
    uint64_t result = 0;
    for (int shift = 0; shift < in->type->bits; shift += part.bits) {
        int64_t a = integer_value(x[0] >> shift, &part), b = integer_value(x[1] >> shift, &part);
        int64_t value = in->mode & MINIMUM ? MIN(a, b) : in->mode & MAXIMUM ? MAX(a, b) : a + b;
        if (in->mode & RELU)
            value = MAX(value, 0);
        result |= ((uint64_t)value & UINT64_MAX >> (64 - part.bits)) << shift;
    }
    return result;
}

void decode_packed(Decoder *d, bool relu)
{
    Mnemonic mnemonic = d->op.mnemonic;
    d->failed |=
        (mnemonic != PTX_ADD && mnemonic != PTX_MIN && mnemonic != PTX_MAX) || d->type->bits != 32;
    d->capability = 90;
    decode_as_scalar(d, combine_parts,
                     (mnemonic == PTX_MIN   ? MINIMUM
                      : mnemonic == PTX_MAX ? MAXIMUM
                                            : 0) |
                         (relu ? RELU : 0),
                     "ttt");
}

static uint64_t differences(const Instruction *in, const uint64_t *x)
{
    Type part = {.kind = in->type->kind, .bits = 32 / (int)(in->mode >> PARTS_SHIFT)};
    uint64_t packed = 0, sum = x[2];
    for (int shift = 0; shift < 32; shift += part.bits) {
        int64_t difference =
            integer_value(x[0] >> shift, &part) - integer_value(x[1] >> shift, &part);
        packed |= (uint64_t)ABS(difference) << shift;
        sum += (uint64_t)ABS(difference);
    }
    return in->mode & ACCUMULATES ? sum : packed;
}

void decode_differences(Decoder *d)
{
    uint32_t parts = d->op.mnemonic == PTX_VABSDIFF4 ? 4 : 2;
    d->failed |= d->op.type_count != 3 || d->op.types[1] != d->op.types[2];
    if (!d->failed)
        d->type = d->op.types[1];
    decode_as_scalar(d, differences,
                     parts << PARTS_SHIFT | (opcode_take(&d->op, "add") ? ACCUMULATES : 0), "wwww");
}
