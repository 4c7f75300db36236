/* Reads the `args` of a launch or a call against a signature. What is left to the caller is where
 * each one goes: into a kernel's parameter bytes, or into a host function's registers. */
#pragma once

#include "engine/grade/trial/trial.h"

typedef enum { GIVEN_NUMBER, GIVEN_NULL, GIVEN_ARRAY, GIVEN_LIST, GIVEN_TENSOR_MAP } GivenKind;

typedef struct {
    GivenKind kind;
    const Parameter *parameter;
    int position;  /* among the arguments, from 1 */
    int index;     /* on Lua's stack, of the value; for a tensor map, of its array */
    uint64_t bits; /* of a number in the parameter's type; an integer is extended to 64 bits */
    TensorMapRequest map; /* without its address */
} Given;

/* Takes them from the table at index 1, and gives one for each parameter. They and their values
 * stay on the stack. The learner's arguments also appear in `run.args`. */
const Given *arguments_push(lua_State *lua, const Signature *signature, bool are_learners);

/* Raises the error for an argument that its parameter cannot take. */
G_GNUC_NORETURN void arguments_refuse(lua_State *lua, const Given *given);
