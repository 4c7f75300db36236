/* A live calculator: a Lua script that declares inputs and turns their values into rows of text.
 * docs/writing-chapters.md describes the script. */
#pragma once

#include "engine/styled/styled.h"

typedef struct {
    char *name, *label, *unit;
    GStrv choices; /* NULL for a number */
    double value;  /* the number, or the index of the choice */
    double min, max, step;
    double factor; /* if not 0, a step multiplies by this */
    bool whole;
} Input;

typedef struct {
    struct lua_State *lua;
    GArray *inputs; /* Input */
} Calculator;

/* `presets` holds NAME=VALUE words. A script that cannot show its first values is refused. */
Calculator *calculator_open(const char *path, const char *presets, GError **error);
void calculator_free(Calculator *calculator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Calculator, calculator_free)

static inline Input *calculator_input(const Calculator *calculator, int index)
{
    return &g_array_index(calculator->inputs, Input, index);
}

/* Runs the script on the inputs' present values. Its rows are added to `out`. */
bool calculator_show(Calculator *calculator, StyledText *out, int width, GError **error);

/* The error says which values the input takes. */
bool input_set(Input *input, const char *text, GError **error);
void input_step(Input *input, int direction);
char *input_text(const Input *input);
