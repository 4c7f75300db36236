/* Comparisons and selections, built from the vector forms setp and selp. */
#include "engine/sim/ops/number.h"
#include "engine/sim/ops/ops.h"

#include <math.h>

static uint32_t take_relation(Decoder *d)
{
    enum { LT = IF_LESS, EQ = IF_EQUAL, GT = IF_GREATER, UN = IF_UNORDERED };
    static const uint8_t outcomes[] = {EQ,           LT | GT,      LT,      LT | EQ,      GT,
                                       GT | EQ,      LT,           LT | EQ, GT,           GT | EQ,
                                       EQ | UN,      LT | GT | UN, LT | UN, LT | EQ | UN, GT | UN,
                                       GT | EQ | UN, LT | EQ | GT, UN};
    int relation =
        opcode_choose(&d->op, "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan");
    d->failed |= relation < 0;
    return outcomes[MAX(relation, 0)];
}

enum { PART_SHIFT = 8 };

static uint64_t part_as_float(const Instruction *in, const uint64_t *x)
{
    return float_bits(
        (float)number_unpack(in->type, x[0], (int)(in->mode >> PART_SHIFT), in->mode));
}

/* Halves are compared as the floats that they equal. */
static Operand comparable(Decoder *d, Operand value, const Type *type, int part, bool flush)
{
    if (!type->narrow)
        return value;
    Operand widened = scratch_operand(d, 32);
    emit(d, (Instruction){.run = run_scalar,
                          .scalar = part_as_float,
                          .type = type,
                          .mode = (uint32_t)part << PART_SHIFT | (flush ? FLOAT_FLUSH : 0),
                          .operands = {widened, value},
                          .operand_bits = {32, (uint8_t)type->bits}});
    return widened;
}

typedef struct {
    const Type *type;
    uint32_t relation;
    bool flush;
    Operand a, b;
} Comparison;

static void emit_comparison(Decoder *d, const Comparison *c, int part, Operand to)
{
    const Type *type = c->type;
    const Form *form =
        type->narrow ? find_form(d, "setp.f32")
        : type->kind == KIND_FLOAT
            ? find_form(d, "setp.%s", c->flush && type->bits == 32 ? "ftz" : type->name)
            : find_form(d, "setp.%c%d", type->kind == KIND_SIGNED ? 's' : 'u', type->bits);
    d->failed |= !form;
    if (form)
        emit(d, (Instruction){.run = form->run,
                              .mode = c->relation,
                              .operands = {to, comparable(d, c->a, type, part, c->flush),
                                           comparable(d, c->b, type, part, c->flush)}});
}

/* set writes 1.0 or all ones, into each part of its destination. */
static Operand emit_truth(Decoder *d)
{
    uint64_t truth = d->type->kind == KIND_FLOAT ? number_pack(d->type, 1, 0, 0) : UINT32_MAX;
    Operand value = scratch_operand(d, 32);
    emit_form(d, "selp.u32", value, constant_operand(d, truth), constant_operand(d, 0),
              PREDICATE_SCRATCH);
    return value;
}

static void decode_set(Decoder *d, const Comparison *c, Logic logic, Operand other)
{
    Operand parts[2] = {0};
    d->failed |= d->type->bits != 32 && (d->type->bits != 16 || c->type->parts > 1);
    for (int part = 0; part < c->type->parts && !d->failed; part++) {
        emit_comparison(d, c, part, PREDICATE_SCRATCH);
        emit_predicate_logic(d, logic, PREDICATE_SCRATCH, PREDICATE_SCRATCH, other);
        parts[part] = emit_truth(d);
    }
    emit_form(d, c->type->parts > 1 ? "append" : "mov.u32", result_operand(d, d->type->bits),
              parts[0], parts[1], constant_operand(d, 16));
}

void decode_compare(Decoder *d)
{
    bool sets_predicate = d->op.mnemonic == PTX_SETP;
    const Type *type = !sets_predicate && d->op.types[1] ? d->op.types[1] : d->type;
    Comparison c = {type, take_relation(d), opcode_take(&d->op, "ftz"), source_at(d, 1, type->bits),
                    source_at(d, 2, type->bits)};
    int combination = opcode_choose(&d->op, "and or xor");
    Logic logic = combination < 0 ? LOGIC_AND : (Logic)combination;
    Operand other = combination < 0 ? PREDICATE_TRUE : source_at(d, 3, 1);
    const PtxOperand *results = operand_at(d, 0);
    if (!sets_predicate) {
        decode_set(d, &c, logic, other);
    } else if (combination < 0 && results->kind != PTX_LIST) {
        emit_comparison(d, &c, 0, bind_destination(d, results, 1));
    } else {
        /* A second result is that of a pair's upper half, or else the first one's opposite. */
        for (uint32_t i = 0; i < MAX(results->count, 1) && i < 2; i++) {
            bool is_pair = type->parts > 1;
            emit_comparison(d, &c, is_pair ? (int)i : 0, PREDICATE_SCRATCH);
            emit_predicate_logic(d, logic, bind_destination(d, item_at(d, results, i), 1),
                                 PREDICATE_SCRATCH | (i && !is_pair ? PREDICATE_NEGATED : 0),
                                 other);
        }
    }
}

void decode_select(Decoder *d)
{
    int bits = d->type->bits;
    const Form *select = find_form(d, "selp.u%d", bits);
    if (d->op.mnemonic == PTX_SELP || !select || !d->op.types[1]) {
        decode_as_form(d, select);
        return;
    }
    Comparison c = {d->op.types[1], IF_GREATER | IF_EQUAL, opcode_take(&d->op, "ftz"),
                    source_at(d, 3, 32), constant_operand(d, 0)};
    d->failed |= c.type->bits != 32;
    emit_comparison(d, &c, 0, PREDICATE_SCRATCH);
    emit_form(d, select->name, result_operand(d, bits), source_at(d, 1, bits),
              source_at(d, 2, bits), PREDICATE_SCRATCH);
}

/* `mode` is a position in the list of decode_test. */
static uint64_t classify(const Instruction *in, const uint64_t *x)
{
    int class =
        in->type->bits == 32 ? fpclassify(float_of((uint32_t)x[0])) : fpclassify(double_of(x[0]));
    bool answers[] = {class != FP_NAN && class != FP_INFINITE,
                      class == FP_INFINITE,
                      class != FP_NAN,
                      class == FP_NAN,
                      class == FP_NORMAL || class == FP_ZERO,
                      class == FP_SUBNORMAL};
    return answers[in->mode];
}

void decode_test(Decoder *d)
{
    int property = opcode_choose(&d->op, "finite infinite number notanumber normal subnormal");
    d->failed |= property < 0 || (d->type->bits != 32 && d->type->bits != 64);
    Comparison c = {type_named("u32"), IF_GREATER, false, scratch_operand(d, 32),
                    constant_operand(d, 0)};
    emit(d, (Instruction){.run = run_scalar,
                          .scalar = classify,
                          .mode = (uint32_t)property,
                          .type = d->type,
                          .operands = {c.a, source_at(d, 1, d->type->bits)},
                          .operand_bits = {32, (uint8_t)d->type->bits}});
    emit_comparison(d, &c, 0, result_operand(d, 1));
}
