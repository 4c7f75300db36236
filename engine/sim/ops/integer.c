/* Integer arithmetic. The common forms are in vector/forms.c. */
#include "engine/sim/ops/ops.h"

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

enum {
    HIGH = 1,
    SATURATE = 2,
    SUBTRACT = 4,
    CARRY_IN = 8,
    CARRY_OUT = 16,
    MULTIPLY = 32,
    SECOND_SIGNED = 64,
    TWO_WAY = 128
};

static Wide wide(uint64_t value, const Type *type)
{
    return type->kind == KIND_SIGNED ? (Wide)integer_value(value, type) : (Wide)value;
}

static uint64_t saturate(const Instruction *in, Wide value)
{
    return (uint64_t)(in->mode & SATURATE ? CLAMP(value, INT32_MIN, INT32_MAX) : value);
}

static uint64_t product_part(const Instruction *in, const uint64_t *x)
{
    UnsignedWide product = (UnsignedWide)wide(x[0], in->type) * (UnsignedWide)wide(x[1], in->type);
    return (uint64_t)(in->mode & HIGH ? product >> in->type->bits : product);
}

static uint64_t multiply_add(const Instruction *in, const uint64_t *x)
{
    return saturate(in, wide(product_part(in, x), in->type) + wide(x[2], in->type));
}

static uint64_t multiply_add_24(const Instruction *in, const uint64_t *x)
{
    Type narrow = {.kind = in->type->kind, .bits = 24};
    int64_t product = integer_value(x[0], &narrow) * integer_value(x[1], &narrow);
    uint32_t part = (uint32_t)(in->mode & HIGH ? product >> 16 : product);
    return saturate(in, wide(part, in->type) + wide(x[2], in->type));
}

static uint64_t add_saturating(const Instruction *in, const uint64_t *x)
{
    Wide b = wide(x[1], in->type);
    return saturate(in, wide(x[0], in->type) + (in->mode & SUBTRACT ? -b : b));
}

/* Division by zero does not fault on a GPU. */
static uint64_t divide(const Instruction *in, const uint64_t *x)
{
    if (x[1] == 0)
        return UINT64_MAX;
    if (in->type->kind != KIND_SIGNED)
        return x[0] / x[1];
    int64_t a = integer_value(x[0], in->type), b = integer_value(x[1], in->type);
    return b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

static uint64_t remainder_of(const Instruction *in, const uint64_t *x)
{
    return x[1] == 0 ? UINT64_MAX : x[0] - divide(in, x) * x[1];
}

/* With one source this is abs. */
static uint64_t absolute_difference(const Instruction *in, const uint64_t *x)
{
    Wide difference = wide(x[0], in->type) - wide(x[1], in->type);
    return (uint64_t)ABS(difference) + x[2];
}

static uint64_t dot_product(const Instruction *in, const uint64_t *x)
{
    int count = in->mode & TWO_WAY ? 2 : 4, skipped = in->mode & HIGH ? 2 : 0;
    Type first = {.kind = in->type->kind, .bits = 32 / count};
    Type second = {.kind = in->mode & SECOND_SIGNED ? KIND_SIGNED : KIND_UNSIGNED, .bits = 8};
    uint64_t sum = x[2];
    for (int i = 0; i < count; i++)
        sum += (uint64_t)(integer_value(x[0] >> (i * first.bits), &first) *
                          integer_value(x[1] >> ((i + skipped) * 8), &second));
    return sum;
}

/* The hardware subtracts by adding the complement and a carry of 1, so the flag that a subtraction
 * takes and leaves is NOT borrow. The ISA calls it the borrow, which agrees within a chain of
 * subtractions, but the compiler's 128-bit division passes the flag on to addc. */
static void run_with_carry(Warp *warp, const Instruction *in, uint32_t mask)
{
    int bits = in->type->bits;
    uint64_t all = UINT64_MAX >> (64 - bits);
    bool subtracts = in->mode & SUBTRACT;
    uint32_t first_carries = subtracts ? UINT32_MAX : 0, carried = 0;
    uint32_t carries = in->mode & CARRY_IN ? predicate_of(warp, PREDICATE_CARRY) : first_carries;
    Plane result[2] = {0};
    FOR_ACTIVE_LANES (lane, mask) {
        uint64_t x[3];
        for (int i = 0; i < 3; i++) {
            const Plane *source = planes_of(warp, in->operands[i + 1]);
            x[i] = bits == 64 ? wide_value(source, lane) : source->lane[lane];
        }
        Wide a = in->mode & MULTIPLY ? product_part(in, x) & all : x[0];
        uint64_t b = x[in->mode & MULTIPLY ? 2 : 1];
        Wide sum = a + (subtracts ? ~b & all : b) + has_lane(carries, lane);
        carried |= (uint32_t)(sum >> bits != 0) << lane;
        set_wide_value(result, lane, (uint64_t)sum);
    }
    for (int i = 0; i < bits / 32; i++)
        plane_commit(planes_of(warp, in->operands[0]) + i, &result[i], mask);
    if (in->mode & CARRY_OUT)
        predicate_commit(warp, PREDICATE_CARRY, carried, mask);
}

static void decode_carry_chain(Decoder *d, uint32_t mode)
{
    int bits = d->type->bits;
    Mnemonic mnemonic = d->op.mnemonic;
    mode |= mnemonic == PTX_SUB || mnemonic == PTX_SUBC ? SUBTRACT : 0;
    mode |= mnemonic == PTX_MAD || mnemonic == PTX_MADC ? MULTIPLY : 0;
    mode |= opcode_choose(&d->op, "lo hi") == 1 ? HIGH : 0;
    d->failed |= bits != 32 && bits != 64;
    emit(d, (Instruction){.run = run_with_carry,
                          .type = d->type,
                          .mode = mode,
                          .operands = {result_operand(d, bits), source_at(d, 1, bits),
                                       source_at(d, 2, bits),
                                       mode & MULTIPLY ? source_at(d, 3, bits) : 0}});
}

void decode_with_carry(Decoder *d)
{
    decode_carry_chain(d, CARRY_IN | (opcode_take(&d->op, "cc") ? CARRY_OUT : 0));
}

static void decode_product(Decoder *d, uint32_t mode)
{
    static const char *const parts[] = {"", "lo", "hi", "wide"};
    const char *name = mnemonic_spelling(d->op.mnemonic);
    const char *part = parts[1 + opcode_choose(&d->op, "lo hi wide")];
    const Form *form = part[0] == 'l' ? find_form(d, "%s.lo.u%d", name, d->type->bits)
                                      : find_form(d, "%s.%s.%s", name, part, d->type->name);
    if (part[0] == 'h' && !form)
        decode_as_scalar(d, multiply_add, mode | HIGH, d->op.mnemonic == PTX_MAD ? "tttt" : "ttt");
    else
        decode_as_form(d, form);
}

void decode_arithmetic(Decoder *d)
{
    Mnemonic mnemonic = d->op.mnemonic;
    const char *name = mnemonic_spelling(mnemonic);
    if (d->type->kind == KIND_FLOAT) {
        decode_float(d);
        return;
    }
    uint32_t mode = opcode_take(&d->op, "sat") ? SATURATE : 0;
    bool relu = opcode_take(&d->op, "relu");
    if (relu || d->type->parts > 1)
        decode_packed(d, relu);
    else if (opcode_take(&d->op, "cc"))
        decode_carry_chain(d, CARRY_OUT);
    else if (mnemonic == PTX_MUL || mnemonic == PTX_MAD)
        decode_product(d, mode);
    else if (mnemonic == PTX_DIV)
        decode_as_scalar(d, divide, 0, "ttt");
    else if (mnemonic == PTX_ABS)
        decode_as_scalar(d, absolute_difference, 0, "tt");
    else if (mnemonic == PTX_MIN || mnemonic == PTX_MAX)
        decode_as_form(d, find_form(d, "%s.%s", name, d->type->name));
    else if (mode)
        decode_as_scalar(d, add_saturating, mode | (mnemonic == PTX_SUB ? SUBTRACT : 0), "ttt");
    else
        decode_as_form(d, find_form(d, "%s.u%d", name, d->type->bits));
}

void decode_integer(Decoder *d)
{
    Mnemonic mnemonic = d->op.mnemonic;
    uint32_t mode = (opcode_choose(&d->op, "lo hi") == 1 ? HIGH : 0) |
                    (opcode_take(&d->op, "sat") ? SATURATE : 0);
    if (d->op.types[1] && d->op.types[1]->kind == KIND_SIGNED)
        mode |= SECOND_SIGNED;
    if (mnemonic == PTX_REM)
        decode_as_scalar(d, remainder_of, 0, "ttt");
    else if (mnemonic == PTX_SAD)
        decode_as_scalar(d, absolute_difference, 0, "tttt");
    else if (mnemonic == PTX_MUL24 || mnemonic == PTX_MAD24)
        decode_as_scalar(d, multiply_add_24, mode, mnemonic == PTX_MUL24 ? "www" : "wwww");
    else
        decode_as_scalar(d, dot_product, mode | (mnemonic == PTX_DP2A ? TWO_WAY : 0), "wwww");
}
