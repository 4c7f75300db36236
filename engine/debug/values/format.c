/* Values as text, in gdb's forms. */
#include "engine/debug/values/value.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_SCALARS = 200, FEWEST_REPEATS = 10 };

typedef struct {
    Thread thread;
    ValueFormat format;
    GString *text;
    int scalars_left;
} Printer;

/* With the fewest digits that tell it from its neighbours. */
static void append_real(GString *text, Number number)
{
    enum { MOST_DIGITS = 17, PLAIN_DIGITS = 9 };
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "";
    for (int count = 1; count <= MOST_DIGITS; count++) {
        char format[sizeof "%.17g"];
        g_snprintf(format, sizeof format, "%%.%dg", count);
        g_ascii_formatd(digits, sizeof digits, format, number.real);
        Number read = {basic_type(BASIC_DOUBLE), .real = g_ascii_strtod(digits, NULL)};
        bool has_needless_exponent = strstr(digits, "e+") && count < PLAIN_DIGITS &&
                                     fabs(number.real) < pow(10, PLAIN_DIGITS);
        if (!has_needless_exponent && number_convert(read, number.type).real == number.real)
            break;
    }
    g_string_append(text, isnan(number.real) ? "nan" : digits);
}

static void append_binary(GString *text, uint64_t bits)
{
    for (int bit = bits ? 63 - __builtin_clzll(bits) : 0; bit >= 0; bit--)
        g_string_append_c(text, bits >> bit & 1 ? '1' : '0');
}

static const char *enumerator_name(Number number)
{
    for (guint i = 0; number.type->kind == DWARF_ENUM && i < number.type->members->len; i++)
        if (dwarf_member_at(number.type, i)->value == (int64_t)number.bits)
            return dwarf_member_at(number.type, i)->name;
    return NULL;
}

void number_append(GString *text, Number number, ValueFormat format)
{
    const DwarfType *type = number.type;
    uint64_t own_bits = number.bits & UINT64_MAX >> (64 - CHAR_BIT * CLAMP(type->bytes, 1, 8));
    if (format == 't')
        append_binary(text, own_bits);
    else if (format == 'x' || (!format && type->target))
        g_string_append_printf(text, "0x%" PRIx64, own_bits);
    else if (type_is_real(type))
        append_real(text, number);
    else if (format == 'c' && g_ascii_isprint(number.bits))
        g_string_append_printf(text, "%d '%c'", (char)number.bits, (char)number.bits);
    else if (!format && type->kind == DWARF_BOOL)
        g_string_append(text, number.bits ? "true" : "false");
    else if (!format && enumerator_name(number))
        g_string_append(text, enumerator_name(number));
    else if (format == 'u' || (format != 'd' && type->kind == DWARF_UNSIGNED))
        g_string_append_printf(text, "%" PRIu64, own_bits);
    else
        g_string_append_printf(text, "%" PRId64, (int64_t)number.bits);
}

/* An address says nothing to a learner, so a pointer also names the element that it points at. */
static void append_target(const Printer *printer, Number pointer)
{
    uint64_t offset, size = pointer.type->target->bytes;
    g_autofree char *name = address_name(printer->thread, pointer.bits, &offset);
    if (name && offset == 0)
        g_string_append_printf(printer->text, " <%s>", name);
    else if (name && size && offset % size == 0)
        g_string_append_printf(printer->text, " <%s + %" PRIu64 ">", name, offset / size);
    else if (name)
        g_string_append_printf(printer->text, " <%s + %" PRIu64 " bytes>", name, offset);
}

static void append_scalar(Printer *printer, Value value)
{
    Number number;
    Contents contents = value_fetch(printer->thread, value, &number);
    printer->scalars_left--;
    if (contents != CONTENTS_KNOWN) {
        g_string_append(printer->text, contents == CONTENTS_UNSET ? UNSET_TEXT : "<no memory>");
        return;
    }
    number_append(printer->text, number, printer->format);
    if (value.type->kind == DWARF_POINTER && !printer->format)
        append_target(printer, number);
}

static void append_value(Printer *printer, Value value);

/* How many elements from `first` on look like it, whose text is `shown`. */
static uint64_t count_repeats(const Printer *printer, Value array, uint64_t first, uint64_t count,
                              const char *shown)
{
    enum { MOST_COMPARED_BYTES = 1 << 16 };
    const DwarfType *element = array.type->target;
    uint64_t end = first + 1;
    for (; end < count && (end - first) * element->bytes < MOST_COMPARED_BYTES; end++) {
        g_autofree char *text = value_to_text(
            printer->thread, value_part(array, element, end * element->bytes), printer->format);
        if (!g_str_equal(text, shown))
            break;
    }
    return end - first;
}

static void append_array(Printer *printer, Value array)
{
    GString *text = printer->text;
    const DwarfType *element = array.type->target;
    uint64_t count = array.type->count, index = 0;
    g_string_append_c(text, '{');
    while (index < count && printer->scalars_left > 0) {
        size_t start = g_string_append(text, index ? ", " : "")->len;
        append_value(printer, value_part(array, element, index * element->bytes));
        uint64_t repeats = count_repeats(printer, array, index, count, text->str + start);
        if (repeats >= FEWEST_REPEATS)
            g_string_append_printf(text, " <repeats %" PRIu64 " times>", repeats);
        index += repeats >= FEWEST_REPEATS ? repeats : 1;
    }
    g_string_append(text, index < count ? "...}" : "}");
}

static void append_struct(Printer *printer, Value value)
{
    GString *text = printer->text;
    g_string_append_c(text, '{');
    for (guint i = 0; i < value.type->members->len; i++) {
        const DwarfMember *member = dwarf_member_at(value.type, i);
        if (printer->scalars_left <= 0) {
            g_string_append(text, "...");
            break;
        }
        g_string_append(text, i ? ", " : "");
        if (member->name)
            g_string_append_printf(text, "%s = ", member->name);
        append_value(printer, value_member(printer->thread, value, member));
    }
    g_string_append_c(text, '}');
}

static void append_value(Printer *printer, Value value)
{
    Number address;
    if (value.type->kind == DWARF_REFERENCE && type_is_scalar(value.type->target) &&
        value_fetch(printer->thread, value, &address) == CONTENTS_KNOWN)
        append_scalar(printer, value_at(value.type->target, address.bits));
    else if (type_is_scalar(value.type) || value.type->kind == DWARF_REFERENCE)
        append_scalar(printer, value);
    else if (value.type->kind == DWARF_ARRAY)
        append_array(printer, value);
    else if (value.type->kind == DWARF_STRUCT)
        append_struct(printer, value);
    else
        g_string_append_printf(printer->text, "<%s>", value.type->name);
}

char *value_to_text(Thread thread, Value value, ValueFormat format)
{
    Printer printer = {thread, format, g_string_new(NULL), MOST_SCALARS};
    append_value(&printer, value);
    return g_string_free(printer.text, FALSE);
}
