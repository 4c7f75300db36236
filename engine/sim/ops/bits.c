/* Logic, shifts and bit fields. */
#include "engine/sim/ops/ops.h"

enum { CLAMPS = 1, LEFT = 2, AS_SHIFT = 4 };

static void run_predicate_logic(Warp *warp, const Instruction *in, uint32_t mask)
{
    uint32_t a = predicate_of(warp, in->operands[1]), b = predicate_of(warp, in->operands[2]);
    predicate_commit(warp, in->operands[0],
                     in->mode == LOGIC_AND  ? a & b
                     : in->mode == LOGIC_OR ? a | b
                                            : a ^ b,
                     mask);
}

void emit_predicate_logic(Decoder *d, Logic logic, Operand to, Operand a, Operand b)
{
    emit(d, (Instruction){.run = run_predicate_logic, .mode = logic, .operands = {to, a, b}});
}

void decode_logic(Decoder *d)
{
    Mnemonic mnemonic = d->op.mnemonic;
    if (d->type->kind != KIND_PREDICATE) {
        bool keeps_sign = d->type->kind == KIND_SIGNED && mnemonic == PTX_SHR;
        decode_as_form(d, find_form(d, "%s.%c%d", mnemonic_spelling(mnemonic),
                                    keeps_sign ? 's' : 'u', d->type->bits));
        return;
    }
    d->failed |= mnemonic == PTX_SHL || mnemonic == PTX_SHR;
    emit_predicate_logic(d,
                         mnemonic == PTX_AND  ? LOGIC_AND
                         : mnemonic == PTX_OR ? LOGIC_OR
                                              : LOGIC_XOR,
                         result_operand(d, 1), source_at(d, 1, 1),
                         mnemonic == PTX_NOT ? PREDICATE_TRUE : source_at(d, 2, 1));
}

static uint64_t low_ones(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static int bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

static uint64_t count_ones(G_GNUC_UNUSED const Instruction *in, const uint64_t *x)
{
    return (uint64_t)__builtin_popcountll(x[0]);
}

static uint64_t count_leading_zeros(const Instruction *in, const uint64_t *x)
{
    return (uint64_t)(in->type->bits - bit_length(x[0]));
}

static uint64_t reverse(const Instruction *in, const uint64_t *x)
{
    uint64_t result = 0;
    for (int i = 0; i < in->type->bits; i++)
        result = result << 1 | (x[0] >> i & 1);
    return result;
}

static uint64_t find_top_bit(const Instruction *in, const uint64_t *x)
{
    bool negative = in->type->kind == KIND_SIGNED && integer_value(x[0], in->type) < 0;
    int length = bit_length(negative ? ~(uint64_t)integer_value(x[0], in->type) : x[0]);
    if (length == 0)
        return UINT32_MAX;
    return (uint64_t)(in->mode & AS_SHIFT ? in->type->bits - length : length - 1);
}

static uint64_t extract_field(const Instruction *in, const uint64_t *x)
{
    uint64_t bits = (uint64_t)in->type->bits, start = x[1] & 0xff, length = x[2] & 0xff;
    uint64_t kept = start < bits ? low_ones(MIN(length, bits - start)) : 0;
    bool negative = in->type->kind == KIND_SIGNED && length > 0 &&
                    (x[0] >> MIN(start + length - 1, bits - 1) & 1);
    return (x[0] >> (start & 63) & kept) | (negative ? ~kept : 0);
}

static uint64_t insert_field(G_GNUC_UNUSED const Instruction *in, const uint64_t *x)
{
    uint64_t start = x[2] & 0xff, field = start < 64 ? low_ones(x[3] & 0xff) << start : 0;
    return (x[1] & ~field) | (x[0] << (start & 63) & field);
}

/* `mode` is 0, or one more than the position of a named mode in decode_bit_field. */
static uint64_t permute(const Instruction *in, const uint64_t *x)
{
    static const uint16_t named_selectors[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
    uint64_t selectors = in->mode ? named_selectors[in->mode - 1][x[2] & 3] : x[2];
    uint64_t bytes = x[1] << 32 | x[0], result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        uint64_t byte = bytes >> (selectors & 7) * 8 & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << i * 8;
    }
    return result;
}

static uint64_t amount_of(const Instruction *in, uint64_t value)
{
    return in->mode & CLAMPS ? MIN(value, 32) : value & 31;
}

static uint64_t funnel_shift(const Instruction *in, const uint64_t *x)
{
    uint64_t both = x[1] << 32 | x[0];
    return in->mode & LEFT ? both << amount_of(in, x[2]) >> 32 : both >> amount_of(in, x[2]);
}

static uint64_t look_up_logic(G_GNUC_UNUSED const Instruction *in, const uint64_t *x)
{
    uint64_t result = 0;
    for (int row = 0; row < 8; row++)
        if (x[3] >> row & 1)
            result |=
                (row & 4 ? x[0] : ~x[0]) & (row & 2 ? x[1] : ~x[1]) & (row & 1 ? x[2] : ~x[2]);
    return result;
}

static uint64_t is_zero(G_GNUC_UNUSED const Instruction *in, const uint64_t *x)
{
    return x[0] == 0;
}

static uint64_t find_nth_set(G_GNUC_UNUSED const Instruction *in, const uint64_t *x)
{
    int64_t wanted = (int32_t)x[2], left = ABS(wanted);
    for (uint64_t at = x[1]; at < 32; at += wanted < 0 ? UINT64_MAX : 1) {
        if ((x[0] >> at & 1) && --left <= 0)
            return at;
        if (wanted == 0)
            break;
    }
    return UINT32_MAX;
}

static uint64_t make_mask(const Instruction *in, const uint64_t *x)
{
    return low_ones(amount_of(in, x[1])) << amount_of(in, x[0]);
}

static uint64_t extend_field(const Instruction *in, const uint64_t *x)
{
    Type field = {.kind = in->type->kind, .bits = (int)amount_of(in, x[1])};
    return field.bits ? (uint64_t)integer_value(x[0], &field) : 0;
}

void decode_bit_field(Decoder *d)
{
    static const struct {
        Mnemonic mnemonic;
        const char *shape;
        ScalarFunction *function;
    } table[] = {
        {PTX_POPC, "wt", count_ones},       {PTX_CLZ, "wt", count_leading_zeros},
        {PTX_BREV, "tt", reverse},          {PTX_BFIND, "wt", find_top_bit},
        {PTX_BFE, "ttww", extract_field},   {PTX_BFI, "tttww", insert_field},
        {PTX_PRMT, "wwww", permute},        {PTX_SHF, "wwww", funnel_shift},
        {PTX_LOP3, "wwwww", look_up_logic}, {PTX_CNOT, "tt", is_zero},
        {PTX_FNS, "wwww", find_nth_set},    {PTX_BMSK, "www", make_mask},
        {PTX_SZEXT, "www", extend_field},
    };
    uint32_t mode = 0;
    if (d->op.mnemonic == PTX_PRMT)
        mode = (uint32_t)(1 + opcode_choose(&d->op, "f4e b4e rc8 ecl ecr rc16"));
    else
        mode = (opcode_choose(&d->op, "wrap clamp") == 1 ? CLAMPS : 0) |
               (opcode_choose(&d->op, "r l") == 1 ? LEFT : 0) |
               (opcode_take(&d->op, "shiftamt") ? AS_SHIFT : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (d->op.mnemonic == table[i].mnemonic)
            decode_as_scalar(d, table[i].function, mode, table[i].shape);
}
