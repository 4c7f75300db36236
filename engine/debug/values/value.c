#include "engine/debug/values/value.h"

#include "engine/sim/machine/access.h"

#include <math.h>

static const struct {
    DwarfTypeKind kind;
    uint64_t bytes;
    const char *spellings;
} basics[BASIC_COUNT] = {
    [BASIC_BOOL] = {DWARF_BOOL, 1, "bool"},
    [BASIC_CHAR] = {DWARF_SIGNED, 1, "char,signed char,int8_t"},
    [BASIC_UNSIGNED_CHAR] = {DWARF_UNSIGNED, 1, "unsigned char,uint8_t"},
    [BASIC_SHORT] = {DWARF_SIGNED, 2, "short,int16_t"},
    [BASIC_UNSIGNED_SHORT] = {DWARF_UNSIGNED, 2, "unsigned short,uint16_t"},
    [BASIC_INT] = {DWARF_SIGNED, 4, "int,signed,int32_t"},
    [BASIC_UNSIGNED] = {DWARF_UNSIGNED, 4, "unsigned int,unsigned,uint32_t"},
    [BASIC_LONG] = {DWARF_SIGNED, 8, "long,long long,int64_t,ptrdiff_t"},
    [BASIC_UNSIGNED_LONG] = {DWARF_UNSIGNED, 8,
                             "unsigned long,unsigned long long,uint64_t,size_t,uintptr_t"},
    [BASIC_FLOAT] = {DWARF_FLOAT, 4, "float"},
    [BASIC_DOUBLE] = {DWARF_FLOAT, 8, "double"},
    [BASIC_HALF] = {DWARF_STRUCT, 2, "__half,half"},
    [BASIC_BFLOAT] = {DWARF_STRUCT, 2, "__nv_bfloat16,nv_bfloat16"},
    [BASIC_VOID] = {DWARF_VOID, 0, "void"},
};

/* Made once, and kept for the life of the process. */
static struct {
    DwarfTypes *owner;
    GHashTable *by_name;
    const DwarfType *basic[BASIC_COUNT];
    DwarfType *dim3;
} known;

static void make_types(void)
{
    if (known.owner)
        return;
    known.owner = dwarf_types_new();
    known.by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < BASIC_COUNT; i++) {
        g_auto(GStrv) names = g_strsplit(basics[i].spellings, ",", -1);
        known.basic[i] = dwarf_types_add(known.owner, basics[i].kind, names[0], basics[i].bytes);
        for (char **name = names; *name; name++)
            g_hash_table_insert(known.by_name, (void *)g_intern_string(*name),
                                (void *)known.basic[i]);
    }
    known.dim3 = dwarf_types_add(known.owner, DWARF_STRUCT, "uint3", sizeof(Dim3));
    for (size_t axis = 0; axis < 3; axis++) {
        DwarfMember member = {.name = (const char *[]){"x", "y", "z"}[axis],
                              .type = known.basic[BASIC_UNSIGNED],
                              .offset = axis * sizeof(uint32_t)};
        g_array_append_val(known.dim3->members, member);
    }
}

const DwarfType *basic_type(BasicType type)
{
    make_types();
    return known.basic[type];
}

const DwarfType *basic_type_named(const char *name)
{
    make_types();
    return g_hash_table_lookup(known.by_name, name);
}

const DwarfType *dim3_type(void)
{
    make_types();
    return known.dim3;
}

static const Minifloat *narrow_format(const DwarfType *type)
{
    static const struct {
        const char *name;
        const Minifloat *format;
    } formats[] = {{"__half", &minifloat_f16},
                   {"__nv_bfloat16", &minifloat_bf16},
                   {"__nv_fp8_e4m3", &minifloat_e4m3},
                   {"__nv_fp8_e5m2", &minifloat_e5m2}};
    for (size_t i = 0; type->kind == DWARF_STRUCT && i < G_N_ELEMENTS(formats); i++)
        if (g_str_equal(type->plain_name, formats[i].name))
            return formats[i].format;
    return NULL;
}

bool type_is_real(const DwarfType *type)
{
    return type->kind == DWARF_FLOAT || narrow_format(type);
}

bool type_is_integer(const DwarfType *type)
{
    return (type->kind == DWARF_BOOL || type->kind == DWARF_SIGNED ||
            type->kind == DWARF_UNSIGNED || type->kind == DWARF_ENUM) &&
           type->bytes > 0 && type->bytes <= sizeof(uint64_t);
}

Value value_holding(const DwarfType *type, uint64_t bits)
{
    Value value = {.type = type};
    memcpy(value.held, &bits, sizeof bits);
    return value;
}

Value value_of_number(Number number)
{
    return value_holding(number.type, number.bits);
}

Value value_part(Value whole, const DwarfType *type, uint64_t offset)
{
    if (whole.in_memory)
        return value_at(type, whole.address + offset);
    Value part = {.type = type, .is_unset = whole.is_unset || offset >= HELD_BYTES};
    if (offset < HELD_BYTES)
        memcpy(part.held, whole.held + offset, HELD_BYTES - offset);
    return part;
}

static uint64_t extend(uint64_t bits, uint64_t width, const DwarfType *type)
{
    uint64_t spare = width >= 64 || width == 0 ? 0 : 64 - width;
    bool is_signed = type->kind == DWARF_SIGNED || type->kind == DWARF_ENUM;
    return is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

Value value_member(Thread thread, Value whole, const DwarfMember *member)
{
    Value part = value_part(whole, member->type, member->offset);
    Number word;
    if (!member->bits || value_fetch(thread, part, &word) != CONTENTS_KNOWN)
        return part;
    return value_holding(member->type,
                         extend(word.bits >> member->first_bit % 64, member->bits, member->type));
}

static Number number_of_bits(const DwarfType *type, uint64_t bits)
{
    const Minifloat *narrow = narrow_format(type);
    Number number = {type, extend(bits, type->bytes * CHAR_BIT, type), 0};
    if (narrow)
        number.real = minifloat_decode(narrow, (uint32_t)bits);
    else if (type->kind == DWARF_FLOAT)
        number.real = type->bytes == sizeof(float) ? float_of((uint32_t)bits) : double_of(bits);
    return number;
}

/* A byte of poison may well be a number, so it takes a whole word of it. */
static bool is_unwritten(Thread thread, uint64_t address, size_t bytes)
{
    const Allocation *allocation =
        memory_holding(&thread.replay->plan.simulator->memory, address, bytes);
    if (allocation) {
        uint64_t start = address - allocation->base;
        return allocation_find(allocation, start, start + bytes, true) == start + bytes;
    }
    const SharedMemory *shared = &thread.warp->block->shared;
    uint32_t word = (uint32_t)address / sizeof word * sizeof word, contents = 0;
    if (address >> 32 == WINDOW_SHARED && word + sizeof word <= shared->bytes)
        memcpy(&contents, shared->data + word, sizeof contents);
    return contents == SHARED_POISON;
}

Contents value_fetch(Thread thread, Value value, Number *number)
{
    size_t bytes = MIN(value.type->bytes, sizeof(uint64_t)), available = HELD_BYTES;
    const uint8_t *data = value.in_memory
                              ? access_peek(thread.warp, thread.lane, value.address, &available)
                              : value.held;
    uint64_t bits = 0;
    bool is_readable = data && available >= bytes;
    if (is_readable)
        memcpy(&bits, data, bytes);
    *number = number_of_bits(value.type, bits);
    if (!is_readable)
        return CONTENTS_UNREADABLE;
    bool is_unset = value.in_memory ? is_unwritten(thread, value.address, bytes) : value.is_unset;
    return is_unset ? CONTENTS_UNSET : CONTENTS_KNOWN;
}

bool number_is_true(Number number)
{
    return type_is_real(number.type) ? number.real != 0 : number.bits != 0;
}

/* As the GPU converts: towards zero, to the nearest value that there is. */
static uint64_t whole_part(double real, const DwarfType *type)
{
    int digits = (int)MAX(type->bytes, 1) * CHAR_BIT - (type->kind == DWARF_SIGNED);
    double end = ldexp(1, digits), least = type->kind == DWARF_SIGNED ? -end : 0;
    if (isnan(real))
        return 0;
    if (real >= end)
        return UINT64_MAX >> (64 - digits);
    return real < 0 ? (uint64_t)(int64_t)MAX(real, least) : (uint64_t)real;
}

Number number_convert(Number number, const DwarfType *type)
{
    bool is_real = type_is_real(number.type);
    if (type->kind == DWARF_BOOL)
        return number_of_bits(type, number_is_true(number));
    if (!type_is_real(type))
        return number_of_bits(type, is_real ? whole_part(number.real, type) : number.bits);
    double real = is_real                               ? number.real
                  : number.type->kind == DWARF_UNSIGNED ? (double)number.bits
                                                        : (double)(int64_t)number.bits;
    const Minifloat *narrow = narrow_format(type);
    return number_of_bits(type, narrow ? minifloat_encode(narrow, real, ROUND_NEAREST_EVEN, false)
                                : type->bytes == sizeof(float) ? float_bits((float)real)
                                                               : double_bits(real));
}

uint64_t value_extent(Thread thread, const DwarfType *element, uint64_t address)
{
    size_t available = 0;
    access_peek(thread.warp, thread.lane, address, &available);
    const SharedVariable *shared =
        address >> 32 == WINDOW_SHARED
            ? shared_variable_near(thread.replay->plan.kernel, (uint32_t)address)
            : NULL;
    if (shared && !shared->dynamic)
        available = MIN(available, shared->address + shared->ptx->bytes - (uint32_t)address);
    return element->bytes ? available / element->bytes : 0;
}

char *address_name(Thread thread, uint64_t address, uint64_t *offset)
{
    const GridPlan *plan = &thread.replay->plan;
    if (address >> 32 == WINDOW_SHARED) {
        const SharedVariable *shared = shared_variable_near(plan->kernel, (uint32_t)address);
        *offset = shared ? (uint32_t)address - shared->address : 0;
        return shared ? variable_source_name(shared->ptx->name) : NULL;
    }
    const Allocation *allocation = memory_holding(&plan->simulator->memory, address, 0);
    const Launch *launch = plan->launch;
    *offset = allocation ? address - allocation->base : 0;
    if (!allocation || allocation->name)
        return allocation ? g_strdup(allocation->name) : NULL;
    for (int i = 0; i < launch->kernel->parameter_count; i++) {
        const KernelParameter *parameter = &launch->kernel->parameters[i];
        DevicePtr origin = 0;
        if (parameter->size == sizeof origin)
            memcpy(&origin, (const char *)launch->parameters + parameter->offset, sizeof origin);
        if (origin >= allocation->base && origin <= address) {
            *offset = address - origin;
            return g_strdup(parameter->name);
        }
    }
    return NULL;
}
