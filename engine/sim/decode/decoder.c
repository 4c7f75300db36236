/* Emitting instructions. Binding their operands is in binding.c. */
#include "engine/sim/decode/decoder.h"
#include "engine/sim/machine/watchdog.h"

void *decoder_allocate(Decoder *d, size_t bytes)
{
    void *memory = g_malloc0(MAX(bytes, 1));
    g_ptr_array_add(d->kernel->storage, memory);
    return memory;
}

void emit(Decoder *d, Instruction in)
{
    in.guard = d->guard;
    in.line = d->line;
    in.origin = NO_ORIGIN; /* until the PTX instruction is whole */
    g_array_append_val(d->kernel->code, in);
}

const Form *find_form(const Decoder *d, const char *format, ...)
{
    char name[MAX_OPCODE_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return g_hash_table_lookup(d->forms, name);
}

void emit_form(Decoder *d, const char *name, Operand to, Operand a, Operand b, Operand c)
{
    const Form *form = g_hash_table_lookup(d->forms, name);
    g_assert(form);
    emit(d, (Instruction){.run = form->run, .operands = {to, a, b, c}});
}

void emit_extended(Decoder *d, const PtxOperand *to, Operand value, const Type *type)
{
    bool is_signed = type->kind == KIND_SIGNED;
    int width = register_width(d, to);
    Operand destination = bind_destination(d, to, 8);
    if (type->bits > 32) {
        emit_form(d, width > 32 ? "mov.u64" : "mov.u32", destination, value, 0, 0);
        return;
    }
    if (type->bits < 32 || width <= 32) {
        emit_form(d, is_signed ? "extend.s" : "extend.u", destination, value,
                  constant_operand(d, 32 - (uint64_t)type->bits), 0);
        value = destination;
    }
    if (width > 32)
        emit_form(d, is_signed ? "widen.s32" : "widen.u32", destination, value, 0, 0);
}

static void bind_all(Decoder *d, Instruction *in, const uint8_t *bits, uint32_t most)
{
    uint32_t count = 1;
    for (; count < most && bits[count]; count++)
        in->operands[count] = source_at(d, count, bits[count]);
    in->operands[0] = result_operand(d, bits[0]);
    d->failed |= count != d->ptx->operand_count;
}

void decode_as_form(Decoder *d, const Form *form)
{
    d->failed |= !form;
    if (!form)
        return;
    Instruction in = {.run = form->run};
    bind_all(d, &in, form->operand_bits, G_N_ELEMENTS(form->operand_bits));
    emit(d, in);
}

void run_scalar(Warp *warp, const Instruction *in, uint32_t mask)
{
    const Plane *sources[MAX_OPERANDS - 1];
    int count = 0;
    for (; count < MAX_OPERANDS - 1 && in->operand_bits[count + 1]; count++)
        sources[count] = planes_of(warp, in->operands[count + 1]);
    bool is_narrow = in->type && in->type->narrow;
    watchdog_charge(warp, (uint64_t)lane_count(mask) *
                              (is_narrow ? WORK_OF_NARROW_LANE : WORK_OF_SCALAR_LANE));
    Plane *destination = planes_of(warp, in->operands[0]);
    FOR_ACTIVE_LANES (lane, mask) {
        uint64_t x[MAX_OPERANDS - 1] = {0};
        for (int i = 0; i < count; i++) {
            int bits = in->operand_bits[i + 1];
            x[i] = bits > 32 ? wide_value(sources[i], lane)
                             : sources[i]->lane[lane] & UINT32_MAX >> (32 - bits);
        }
        uint64_t result = in->scalar(in, x);
        if (in->operand_bits[0] > 32)
            set_wide_value(destination, lane, result);
        else
            destination->lane[lane] = (uint32_t)result;
    }
}

void decode_as_scalar(Decoder *d, ScalarFunction *function, uint32_t mode, const char *shape)
{
    Instruction in = {.run = run_scalar, .scalar = function, .mode = mode, .type = d->type};
    d->failed |= d->type->bits < 8 || d->type->bits > 64;
    for (int i = 0; shape[i]; i++)
        in.operand_bits[i] = shape[i] == 't' ? (uint8_t)d->type->bits : 32;
    bind_all(d, &in, in.operand_bits, MAX_OPERANDS);
    emit(d, in);
}

void decoder_count(Decoder *d, CounterId counter, uint32_t weight)
{
    d->counted.counter = counter;
    d->counted.weight = weight;
}
