/* Cases like a lab's own, but with other numbers. A lab does not say which of its fields are sizes,
 * nor which values they may take, so both are inferred from the cases that everyone can see. */
#pragma once

#include "engine/grade/spec/spec.h"

/* A field that holds a whole number in every case that has it, and not always the same one. */
typedef struct {
    const char *name; /* interned */
    int64_t value;
    int64_t step;       /* all the lab's values are multiples of it */
    int64_t least;      /* 0 if the lab has such a case, or else one step */
    int64_t least_used; /* in any of those cases */
} CaseSize;

/* CaseSize, in the order of the script. */
GArray *sizes_of_case(lua_State *lua, const LabSpec *spec, const CaseSpec *subject);

/* Adds to the spec an ungraded copy of `base` with these sizes, unless that is `base` itself. */
const CaseSpec *sizes_make_case(lua_State *lua, LabSpec *spec, const CaseSpec *base,
                                const GArray *sizes);

/* The case that --case names: "2", a case's name, "m=8,k=3", or "2,k=3". Hidden cases cannot be
 * named. Errors have the code ERROR_USAGE. */
const CaseSpec *sizes_choose_case(lua_State *lua, LabSpec *spec, const char *words, GError **error);

/* Words for which sizes_choose_case gives a case that is not hidden again. */
char *sizes_spell_choice(lua_State *lua, const LabSpec *spec, const CaseSpec *subject);
