/* Works out an expression in one thread's frame. Errors are whole sentences, and may be NULL. */
#pragma once

#include "engine/debug/values/expression.h"
#include "engine/debug/values/macros.h"

typedef struct {
    const Frame *frame;
    const SourceNames *names;
    bool used_state; /* gets whether it depended on more than which thread this is */
    int depth;       /* of constants that are defined by others */
} Evaluation;

bool evaluate(Evaluation *evaluation, const Expression *expression, Value *value, GError **error);
bool evaluate_number(Evaluation *evaluation, const Expression *expression, Number *number,
                     GError **error);
/* Parses it first. */
bool evaluate_text(const Frame *frame, const SourceNames *names, const char *text, Value *value,
                   GError **error);

/* Whether each of its names means something at `site`. */
bool expression_suits(const Expression *expression, const Symbols *symbols, const Site *site,
                      const SourceNames *names, GError **error);
