/* An opcode split at its dots. Decoding takes the modifiers that it understands; one left over
 * makes the instruction unsupported, so none is ever silently ignored. */
#pragma once

#include "engine/sim/code/code.h"
#include "engine/sim/code/instructions.h"

enum { MAX_MODIFIERS = 20, MAX_OPCODE_LENGTH = 200 };

typedef struct {
    Mnemonic mnemonic;
    char text[MAX_OPCODE_LENGTH];         /* which the modifiers point into */
    const char *modifiers[MAX_MODIFIERS]; /* NULL once taken */
    int modifier_count;
    const Type *types[MAX_MODIFIERS]; /* in the order written, then NULLs */
    int type_count;
} Opcode;

void opcode_split(const char *text, Opcode *opcode);

bool opcode_take(Opcode *opcode, const char *modifier);
/* Takes the first of the space-separated `choices` that is present. Returns its index, or -1. */
int opcode_choose(Opcode *opcode, const char *choices);
/* Takes a modifier that starts with `prefix` and returns the rest of it, or NULL. */
const char *opcode_take_prefixed(Opcode *opcode, const char *prefix);
bool opcode_is_spent(const Opcode *opcode);

/* Takes a state space; PTX_SPACE_GENERIC when none is named. */
PtxSpace opcode_take_space(Opcode *opcode);
/* Takes .v2, .v4 or .v8; 1 when there is none. */
uint32_t opcode_take_vector(Opcode *opcode);

/* Compares two texts as far as their first dots. */
static inline bool opcode_parts_equal(const char *a, const char *b)
{
    while (*a && *a != '.' && *a == *b) {
        a++;
        b++;
    }
    return (!*a || *a == '.') && (!*b || *b == '.');
}

/* The name ends at a dot, if it has one. NULL when it is no type. */
const Type *type_named(const char *name);
