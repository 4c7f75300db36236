/* Judges budgets and speed checks on a trial that gave the right answer. */
#pragma once

#include "engine/grade/trial/trial.h"

/* A Judging is the `data` of the judge_ functions, which run through trial_continue. They fill in
 * `result`, where `score` is the fraction of the points earned. */
typedef struct {
    Trial *trial;
    const CheckSpec *spec;
    Check *result;
} Judging;

/* A field of the check that is a number or a function(case, run); NAN when it is missing. */
Exact judging_number_field(lua_State *lua, const Judging *judging, const char *name);

/* Sets the status, the score and the advice, from a value and the check's limits. */
void judging_apply_limits(lua_State *lua, const Judging *judging, Exact value, Exact least,
                          Exact most);

/* Sets them from a verdict. `fraction` is the partial credit of a failure. */
void judging_conclude(lua_State *lua, const Judging *judging, bool passed, double fraction);

/* Pushes a field of the check, and gives its Lua type. */
int judging_push_field(lua_State *lua, const Judging *judging, const char *name);
/* NULL when it is missing, or no text. */
const char *judging_text_field(lua_State *lua, const Judging *judging, const char *name);
/* Pops what the check's `field` gave, which must be a number. */
Exact judging_pop_number(lua_State *lua, const Judging *judging, const char *field);
