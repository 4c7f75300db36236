#include "engine/debug/values/arithmetic.h"

#include "engine/base/error.h"

#include <math.h>

Number number_of_truth(bool truth)
{
    return (Number){basic_type(BASIC_BOOL), .bits = truth};
}

/* These come in the order of C's ranks. */
static BasicType promoted(const DwarfType *type)
{
    if (type_is_real(type))
        return type->bytes == sizeof(double) ? BASIC_DOUBLE : BASIC_FLOAT;
    bool is_unsigned = type->kind == DWARF_UNSIGNED || type->kind == DWARF_POINTER;
    if (type->bytes == sizeof(uint64_t))
        return is_unsigned ? BASIC_UNSIGNED_LONG : BASIC_LONG;
    return is_unsigned && type->bytes == sizeof(uint32_t) ? BASIC_UNSIGNED : BASIC_INT;
}

static Number whole(uint64_t bits, const DwarfType *type)
{
    return number_convert((Number){basic_type(BASIC_LONG), .bits = bits}, type);
}

static Number real(double value, const DwarfType *type)
{
    return number_convert((Number){basic_type(BASIC_DOUBLE), .real = value}, type);
}

static bool needs_integers(const char *word, GError **error)
{
    return error_set(error, ERROR_USAGE, "\"%s\" works only on whole numbers.", word);
}

bool arithmetic_unary(const char *word, Number operand, Number *result, GError **error)
{
    const DwarfType *type = basic_type(promoted(operand.type));
    operand = number_convert(operand, type);
    if (*word == '~' && type_is_real(type))
        return needs_integers(word, error);
    switch (*word) {
    case '!': *result = number_of_truth(!number_is_true(operand)); break;
    case '~': *result = whole(~operand.bits, type); break;
    case '-':
        *result = type_is_real(type) ? real(-operand.real, type) : whole(-operand.bits, type);
        break;
    default: *result = operand;
    }
    return true;
}

static bool is_less(Number left, Number right)
{
    if (type_is_real(left.type))
        return left.real < right.real;
    return left.type->kind == DWARF_SIGNED ? (int64_t)left.bits < (int64_t)right.bits
                                           : left.bits < right.bits;
}

static bool compare(const char *word, Number left, Number right)
{
    bool is_equal = type_is_real(left.type) ? left.real == right.real : left.bits == right.bits;
    if (*word == '=' || *word == '!')
        return is_equal == (*word == '=');
    return (*word == '<' ? is_less(left, right) : is_less(right, left)) || (word[1] && is_equal);
}

/* As on the GPU, shifting too far leaves nothing, or only the sign. */
static Number shift(const char *word, Number number, uint64_t places)
{
    bool is_negative = number.type->kind == DWARF_SIGNED && (int64_t)number.bits < 0;
    if (places >= number.type->bytes * CHAR_BIT)
        return whole(*word == '>' && is_negative ? UINT64_MAX : 0, number.type);
    uint64_t down = is_negative ? ~(~number.bits >> places) : number.bits >> places;
    return whole(*word == '<' ? number.bits << places : down, number.type);
}

static uint64_t quotient(Number left, Number right)
{
    if (left.type->kind != DWARF_SIGNED)
        return left.bits / right.bits;
    return (int64_t)right.bits == -1 ? -left.bits
                                     : (uint64_t)((int64_t)left.bits / (int64_t)right.bits);
}

static uint64_t integer_result(char operation, Number left, Number right)
{
    switch (operation) {
    case '+': return left.bits + right.bits;
    case '-': return left.bits - right.bits;
    case '*': return left.bits * right.bits;
    case '/': return quotient(left, right);
    case '%': return left.bits - quotient(left, right) * right.bits;
    case '&': return left.bits & right.bits;
    case '|': return left.bits | right.bits;
    default: return left.bits ^ right.bits;
    }
}

static double real_result(char operation, double left, double right)
{
    switch (operation) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    default: return left / right;
    }
}

static const DwarfType *convert_both(Number *left, Number *right)
{
    const DwarfType *type = basic_type(MAX(promoted(left->type), promoted(right->type)));
    *left = number_convert(*left, type);
    *right = number_convert(*right, type);
    return type;
}

bool arithmetic_binary(const char *word, Number left, Number right, Number *result, GError **error)
{
    bool is_real = type_is_real(left.type) || type_is_real(right.type);
    bool is_shift = g_str_equal(word, "<<") || g_str_equal(word, ">>");
    if (is_real && (is_shift || strchr("%&|^", *word)))
        return needs_integers(word, error);
    if (is_shift) {
        *result = shift(word, number_convert(left, basic_type(promoted(left.type))), right.bits);
        return true;
    }
    const DwarfType *type = convert_both(&left, &right);
    if (strchr("<>=!", *word))
        *result = number_of_truth(compare(word, left, right));
    else if (is_real)
        *result = real(real_result(*word, left.real, right.real), type);
    else if (strchr("/%", *word) && right.bits == 0)
        return error_set(error, ERROR_USAGE, "That divides by zero.");
    else
        *result = whole(integer_result(*word, left, right), type);
    return true;
}

static bool is_one_of(const char *name, const char *first, const char *second, const char *third)
{
    return g_strv_contains((const char *[]){first, second, third, NULL}, name);
}

bool arithmetic_call(const char *name, Number first, const Number *second, Number *result,
                     GError **error)
{
    Number other = second ? *second : whole(0, basic_type(BASIC_INT));
    const DwarfType *type = convert_both(&first, &other);
    if (second && is_one_of(name, "min", "fminf", "fmin"))
        *result = is_less(other, first) ? other : first;
    else if (second && is_one_of(name, "max", "fmaxf", "fmax"))
        *result = is_less(first, other) ? other : first;
    else if (!second && is_one_of(name, "abs", "fabsf", "fabs"))
        return arithmetic_unary(is_less(first, other) ? "-" : "+", first, result, error);
    else if (!second && g_str_equal(name, "isnan"))
        *result = number_of_truth(type_is_real(type) && isnan(first.real));
    else if (!second && g_str_equal(name, "isinf"))
        *result = number_of_truth(type_is_real(type) && isinf(first.real));
    else
        return error_set(error, ERROR_USAGE,
                         "The debugger cannot call %s so. It has min(a, b), max(a, b), abs(a), "
                         "isnan(a) and isinf(a).",
                         name);
    return true;
}
