/* The local variables that the learner has declared in the functions of one kernel of a twin, and
 * where each is kept. The toolkit's own are trusted. */
#pragma once

#include "engine/sim/machine/twin.h"

enum { NOT_OWN = -1 };

typedef struct {
    const DwarfVariable *dwarf;
    uint32_t frame_offset, bytes; /* of one that is kept in its function's frame */
    bool has_members;
} OwnVariable;

typedef struct {
    const Function *decoded;
    uint32_t first_register;   /* the kernel numbers all its functions' registers in one row */
    int *variable_of_register; /* or NOT_OWN */
    bool has_register_variables;
    GArray *in_frame; /* uint16_t */
} FunctionVariables;

typedef struct {
    GArray *variables;     /* OwnVariable */
    GHashTable *functions; /* PtxFunction to FunctionVariables */
    uint32_t register_count;
} OwnVariables;

OwnVariables *own_variables_new(const ModuleTwin *twin, const DecodedKernel *kernel);
void own_variables_free(OwnVariables *variables);

static inline const FunctionVariables *own_variables_of(const OwnVariables *variables,
                                                        const PtxFunction *function)
{
    return g_hash_table_lookup(variables->functions, function);
}

static inline const OwnVariable *own_variable(const OwnVariables *variables, uint16_t index)
{
    return &g_array_index(variables->variables, OwnVariable, index);
}
