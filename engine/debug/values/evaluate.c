#include "engine/debug/values/evaluate.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/debug/values/arithmetic.h"
#include "engine/debug/values/names.h"

#include <inttypes.h>

enum { DEEPEST_CONSTANT = 8, LONGEST_MADE_ARRAY = 1 << 28 };

static const Symbols *symbols_of(const Evaluation *e)
{
    return e->frame->thread.replay->symbols;
}

static const DwarfType *pointer_to(const Evaluation *e, const DwarfType *type)
{
    return dwarf_types_pointer_to(symbols_of(e)->dwarf->types, type);
}

static bool refuse_name(const DwarfScope *scope, int line, const char *name, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_ptr_array_add(known, "threadIdx");
    g_ptr_array_add(known, "blockIdx");
    for (; error && scope; scope = scope->kind == DWARF_BLOCK ? scope->parent : NULL)
        for (guint i = 0; i < scope->variables->len; i++)
            g_ptr_array_add(known, (void *)((DwarfVariable *)scope->variables->pdata[i])->name);
    g_ptr_array_add(known, NULL);
    g_autofree char *suggestion = text_suggestion(name, (const char *const *)known->pdata);
    return error_set(error, ERROR_USAGE, "No variable \"%s\" is in scope at line %d.%s", name, line,
                     *suggestion ? suggestion : " The compiler keeps none that is never used.");
}

static bool refuse_unkept(const char *name, GError **error)
{
    return error_set(error, ERROR_USAGE,
                     "The compiler keeps %s nowhere: this kernel never uses it, or never sets it.",
                     name);
}

static bool evaluate_constant(Evaluation *e, const char *text, Value *value, GError **error)
{
    g_autoptr(Expression) expression = expression_parse(text, e->names->macros, error);
    e->depth++;
    bool worked = expression && evaluate(e, expression, value, error);
    e->depth--;
    return worked;
}

static bool take_member(Evaluation *e, Value whole, const char *name, Value *value, GError **error);

/* In a method, or a lambda, a name may be a member of `this`. */
static const DwarfVariable *owner_of(const Symbols *symbols, const DwarfScope *scope,
                                     const char *name)
{
    const DwarfVariable *self = names_find(symbols, scope, G_MAXINT, "this");
    DwarfMember member;
    return self && self->type->target && dwarf_find_member(self->type->target, name, &member)
               ? self
               : NULL;
}

static bool evaluate_name(Evaluation *e, const char *name, Value *value, GError **error)
{
    const Frame *frame = e->frame;
    if (names_builtin(frame->thread, name, value))
        return true;
    e->used_state = true;
    const DwarfVariable *variable = names_find(symbols_of(e), frame->scope, frame->line, name);
    if (variable && names_value(frame, variable, value))
        return true;
    const DwarfVariable *self = variable ? NULL : owner_of(symbols_of(e), frame->scope, name);
    if (self && names_value(frame, self, value))
        return take_member(e, *value, name, value, error);
    g_autofree char *argument =
        source_names_template_argument(e->names, frame->function->name, name);
    const char *constant = argument ?: g_hash_table_lookup(e->names->constants, name);
    if (constant && !(variable && variable->scope) && e->depth < DEEPEST_CONSTANT)
        return evaluate_constant(e, constant, value, error);
    if (variable)
        return refuse_unkept(name, error);
    return names_enumerator(symbols_of(e), name, value) ||
           refuse_name(frame->scope, frame->line, name, error);
}

/* An array gives a pointer to its first element. */
static bool read_number(const Evaluation *e, Value value, Number *number, GError **error)
{
    if (value.type->kind == DWARF_ARRAY && value.in_memory) {
        *number = (Number){pointer_to(e, value.type->target), .bits = value.address};
        return true;
    }
    Contents contents = value_fetch(e->frame->thread, value, number);
    if (!type_is_scalar(value.type))
        return error_set(error, ERROR_USAGE, "A %s is no number or pointer.", value.type->name);
    if (contents == CONTENTS_UNSET)
        return error_set(error, ERROR_USAGE, "That uses a value which has not been set yet.");
    return contents == CONTENTS_KNOWN ||
           error_set(error, ERROR_USAGE, "There is no memory at 0x%" PRIx64 ".", value.address);
}

bool evaluate_number(Evaluation *evaluation, const Expression *expression, Number *number,
                     GError **error)
{
    Value value;
    return evaluate(evaluation, expression, &value, error) &&
           read_number(evaluation, value, number, error);
}

static bool follow(Evaluation *e, Number pointer, uint64_t index, Value *value, GError **error)
{
    if (pointer.type->kind != DWARF_POINTER || pointer.type->target->kind == DWARF_VOID)
        return error_set(error, ERROR_USAGE, "A %s has no elements.", pointer.type->name);
    const DwarfType *element = pointer.type->target;
    *value = value_at(element, pointer.bits + index * element->bytes);
    e->used_state = true;
    return true;
}

static bool take_member(Evaluation *e, Value whole, const char *name, Value *value, GError **error)
{
    Number pointer;
    DwarfMember member;
    if (whole.type->kind == DWARF_POINTER &&
        !(read_number(e, whole, &pointer, error) && follow(e, pointer, 0, &whole, error)))
        return false;
    if (!dwarf_find_member(whole.type, name, &member))
        return error_set(error, ERROR_USAGE, "A %s has no member \"%s\".", whole.type->name, name);
    *value = value_member(e->frame->thread, whole, &member);
    if (value->type->kind == DWARF_REFERENCE &&
        value_fetch(e->frame->thread, *value, &pointer) == CONTENTS_KNOWN)
        *value = value_at(value->type->target, pointer.bits);
    return true;
}

static bool evaluate_count(Evaluation *e, const Expression *expression, uint64_t *count,
                           GError **error)
{
    Number number;
    if (!evaluate_number(e, expression, &number, error))
        return false;
    *count = number.bits;
    return (type_is_integer(number.type) && *count > 0 && *count <= LONGEST_MADE_ARRAY) ||
           error_set(error, ERROR_USAGE, "An array's length must be a whole number from 1 to %d.",
                     LONGEST_MADE_ARRAY);
}

static const DwarfType *type_of_cast(Evaluation *e, const Expression *cast, GError **error)
{
    const DwarfType *type = names_type(symbols_of(e), cast->word);
    uint64_t count;
    if (!type)
        error_set(error, ERROR_USAGE, "The program uses no type \"%s\".", cast->word);
    for (int i = 0; type && i < cast->stars; i++)
        type = pointer_to(e, type);
    if (!type || !cast->operands[1])
        return type;
    return evaluate_count(e, cast->operands[1], &count, error)
               ? pointer_to(e, dwarf_types_array_of(symbols_of(e)->dwarf->types, type, count))
               : NULL;
}

static bool evaluate_cast(Evaluation *e, const Expression *cast, Value *value, GError **error)
{
    const DwarfType *type = type_of_cast(e, cast, error);
    Number number;
    *value = (Value){.type = type}; /* all that sizeof needs */
    if (!type || !cast->operands[0])
        return type != NULL;
    if (!type_is_scalar(type))
        return error_set(error, ERROR_USAGE, "Nothing can be cast to %s.", type->name);
    if (!evaluate_number(e, cast->operands[0], &number, error))
        return false;
    *value = value_of_number(number_convert(number, type));
    return true;
}

static bool evaluate_unary(Evaluation *e, const Expression *node, Value *value, GError **error)
{
    Value operand;
    Number number;
    if (!evaluate(e, node->operands[0], &operand, error))
        return false;
    if (g_str_equal(node->word, "sizeof")) {
        *value = value_holding(basic_type(BASIC_UNSIGNED_LONG), operand.type->bytes);
        return true;
    }
    if (*node->word == '&') {
        *value = value_holding(pointer_to(e, operand.type), operand.address);
        return operand.in_memory ||
               error_set(error, ERROR_USAGE, "That is in a register, so it has no address.");
    }
    if (!read_number(e, operand, &number, error))
        return false;
    if (*node->word == '*')
        return follow(e, number, 0, value, error);
    if (!arithmetic_unary(node->word, number, &number, error))
        return false;
    *value = value_of_number(number);
    return true;
}

static bool evaluate_run(Evaluation *e, const Expression *node, Value *value, GError **error)
{
    uint64_t count;
    if (!evaluate(e, node->operands[0], value, error) ||
        !evaluate_count(e, node->operands[1], &count, error))
        return false;
    if (!value->in_memory || value->type->bytes > LONGEST_MADE_ARRAY)
        return error_set(error, ERROR_USAGE, "\"@\" follows an element in memory, as in a[0]@8.");
    value->type = dwarf_types_array_of(symbols_of(e)->dwarf->types, value->type, count);
    return true;
}

/* `word` is + or -, and at least one operand is a pointer. */
static bool move_pointer(const char *word, Number left, Number right, Value *value, GError **error)
{
    if (*word == '+' && left.type->kind != DWARF_POINTER)
        return move_pointer(word, right, left, value, error);
    int64_t size = left.type->target ? (int64_t)MAX(left.type->target->bytes, 1) : 0;
    if (size && type_is_integer(right.type))
        *value = value_holding(left.type, left.bits + (*word == '+' ? right.bits : -right.bits) *
                                                          (uint64_t)size);
    else if (size && *word == '-' && right.type->kind == DWARF_POINTER)
        *value = value_holding(basic_type(BASIC_LONG),
                               (uint64_t)((int64_t)(left.bits - right.bits) / size));
    else
        return error_set(error, ERROR_USAGE, "Only a whole number can move a pointer.");
    return true;
}

static bool evaluate_binary(Evaluation *e, const Expression *node, Value *value, GError **error)
{
    const char *word = node->word;
    bool is_logical = g_str_equal(word, "&&") || g_str_equal(word, "||");
    Number left, right;
    if (*word == '@')
        return evaluate_run(e, node, value, error);
    if (!evaluate_number(e, node->operands[0], &left, error))
        return false;
    right = left;
    bool is_settled = is_logical && number_is_true(left) == (*word == '|');
    if (!is_settled && !evaluate_number(e, node->operands[1], &right, error))
        return false;
    if (*word == '[')
        return type_is_integer(right.type)
                   ? follow(e, left, right.bits, value, error)
                   : error_set(error, ERROR_USAGE, "An index must be a whole number.");
    if (strchr("+-", *word) &&
        (left.type->kind == DWARF_POINTER || right.type->kind == DWARF_POINTER))
        return move_pointer(word, left, right, value, error);
    Number result = number_of_truth(number_is_true(right));
    if (!is_logical && !arithmetic_binary(word, left, right, &result, error))
        return false;
    *value = value_of_number(result);
    return true;
}

static bool evaluate_call(Evaluation *e, const Expression *node, Value *value, GError **error)
{
    Number first, second, result;
    const Expression *more = node->operands[1];
    if (!evaluate_number(e, node->operands[0], &first, error) ||
        (more && !evaluate_number(e, more, &second, error)) ||
        !arithmetic_call(node->word, first, more ? &second : NULL, &result, error))
        return false;
    *value = value_of_number(result);
    return true;
}

bool evaluate(Evaluation *evaluation, const Expression *expression, Value *value, GError **error)
{
    Expression *const *operands = expression->operands;
    Number condition;
    switch (expression->kind) {
    case EXPRESSION_LITERAL: *value = expression->literal; return true;
    case EXPRESSION_NAME: return evaluate_name(evaluation, expression->word, value, error);
    case EXPRESSION_MEMBER:
        return evaluate(evaluation, operands[0], value, error) &&
               take_member(evaluation, *value, expression->word, value, error);
    case EXPRESSION_UNARY: return evaluate_unary(evaluation, expression, value, error);
    case EXPRESSION_BINARY: return evaluate_binary(evaluation, expression, value, error);
    case EXPRESSION_CAST: return evaluate_cast(evaluation, expression, value, error);
    case EXPRESSION_CALL: return evaluate_call(evaluation, expression, value, error);
    default:
        return evaluate_number(evaluation, operands[0], &condition, error) &&
               evaluate(evaluation, operands[number_is_true(condition) ? 1 : 2], value, error);
    }
}

bool evaluate_text(const Frame *frame, const SourceNames *names, const char *text, Value *value,
                   GError **error)
{
    return evaluate_constant(&(Evaluation){.frame = frame, .names = names}, text, value, error);
}

static bool name_suits(const char *name, const Symbols *symbols, const Site *site,
                       const SourceNames *names, GError **error)
{
    Value value;
    const DwarfVariable *variable = names_find(symbols, site->scope, site->line, name);
    g_autofree char *argument =
        source_names_template_argument(names, dwarf_function_of(site->scope)->name, name);
    if (names_is_builtin(name) || argument || g_hash_table_lookup(names->constants, name))
        return true;
    if (variable)
        return variable->storage != DWARF_NOWHERE || refuse_unkept(name, error);
    return owner_of(symbols, site->scope, name) || names_enumerator(symbols, name, &value) ||
           refuse_name(site->scope, site->line, name, error);
}

/* A condition that cannot be worked out never holds, so slips must be caught when it is set. */
static bool shape_suits(const Expression *node, GError **error)
{
    const Expression *first = node->operands[0];
    Number zero = number_of_truth(false), result;
    DwarfMember member;
    if (node->kind == EXPRESSION_CALL)
        return arithmetic_call(node->word, zero, node->operands[1] ? &zero : NULL, &result, error);
    for (size_t i = 0; node->kind != EXPRESSION_MEMBER && i < G_N_ELEMENTS(node->operands); i++) {
        const Expression *operand = node->operands[i];
        if (operand && operand->kind == EXPRESSION_NAME && names_is_dim3(operand->word))
            return error_set(error, ERROR_USAGE, "%s has three parts. Choose one, as in %s.x.",
                             operand->word, operand->word);
    }
    return node->kind != EXPRESSION_MEMBER || first->kind != EXPRESSION_NAME ||
           !names_is_dim3(first->word) || dwarf_find_member(dim3_type(), node->word, &member) ||
           error_set(error, ERROR_USAGE, "%s has only x, y and z.", first->word);
}

bool expression_suits(const Expression *expression, const Symbols *symbols, const Site *site,
                      const SourceNames *names, GError **error)
{
    if (expression->kind == EXPRESSION_NAME)
        return name_suits(expression->word, symbols, site, names, error);
    for (size_t i = 0; i < G_N_ELEMENTS(expression->operands); i++)
        if (expression->operands[i] &&
            !expression_suits(expression->operands[i], symbols, site, names, error))
            return false;
    return shape_suits(expression, error);
}
