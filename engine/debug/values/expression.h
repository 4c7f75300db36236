/* C's expressions without side effects, and gdb's `a[4]@8` for eight elements from a[4]. */
#pragma once

#include "engine/debug/values/value.h"

typedef enum {
    EXPRESSION_LITERAL,
    EXPRESSION_NAME,
    EXPRESSION_MEMBER, /* of operand 0, through a pointer if it is one */
    EXPRESSION_UNARY,
    EXPRESSION_BINARY, /* indexing is "[" */
    EXPRESSION_CHOICE,
    EXPRESSION_CAST, /* to the type `word`, with `stars`; operand 1 is N of (*)[N], if any */
    EXPRESSION_CALL,
} ExpressionKind;

typedef struct Expression Expression;
struct Expression {
    ExpressionKind kind;
    const char *word; /* interned: a name or an operator */
    Value literal;
    int stars;
    Expression *operands[3];
};

/* `macros` maps names to their text, and may be NULL. Errors are whole sentences. */
Expression *expression_parse(const char *text, GHashTable *macros, GError **error);
void expression_free(Expression *expression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expression, expression_free)
