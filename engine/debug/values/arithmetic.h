/* C's operators on numbers, with its conversions. */
#pragma once

#include "engine/debug/values/value.h"

/* `word` is the operator, and neither operand a pointer. Errors are whole sentences. */
bool arithmetic_unary(const char *word, Number operand, Number *result, GError **error);
bool arithmetic_binary(const char *word, Number left, Number right, Number *result, GError **error);
/* min, max, abs and a few more. `second` may be NULL. */
bool arithmetic_call(const char *name, Number first, const Number *second, Number *result,
                     GError **error);

Number number_of_truth(bool truth);
