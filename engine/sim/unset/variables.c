#include "engine/sim/unset/variables.h"

static void function_variables_free(void *pointer)
{
    FunctionVariables *function = pointer;
    g_free(function->variable_of_register);
    g_array_unref(function->in_frame);
    g_free(function);
}

static FunctionVariables *function_variables_new(const Function *decoded, uint32_t first_register)
{
    guint registers = decoded->ptx->register_bits->len;
    FunctionVariables *function = g_new(FunctionVariables, 1);
    *function = (FunctionVariables){.decoded = decoded,
                                    .first_register = first_register,
                                    .variable_of_register = g_new(int, registers + 1),
                                    .in_frame = g_array_new(FALSE, FALSE, sizeof(uint16_t))};
    for (guint i = 0; i < registers; i++)
        function->variable_of_register[i] = NOT_OWN;
    return function;
}

/* A half is a struct too, of one member. */
static bool has_members(const DwarfType *type)
{
    while (type->kind == DWARF_ARRAY)
        type = type->target;
    return type->kind == DWARF_STRUCT &&
           (type->members->len != 1 || dwarf_member_at(type, 0)->type->kind == DWARF_ARRAY ||
            has_members(dwarf_member_at(type, 0)->type));
}

static void add_variable(OwnVariables *all, FunctionVariables *function, const DwarfVariable *dwarf)
{
    uint16_t index = (uint16_t)all->variables->len;
    OwnVariable variable = {.dwarf = dwarf, .has_members = has_members(dwarf->type)};
    const Function *decoded = function->decoded;
    guint position;
    if (dwarf->storage == DWARF_IN_REGISTERS) {
        function->has_register_variables = true;
        for (guint i = 0; i < dwarf->bindings->len; i++)
            function->variable_of_register[g_array_index(dwarf->bindings, DwarfBinding, i).index] =
                index;
    } else if (dwarf->storage == DWARF_IN_MEMORY && dwarf->memory->space == PTX_SPACE_LOCAL &&
               dwarf->offset + dwarf->type->bytes <= dwarf->memory->bytes &&
               g_ptr_array_find(decoded->ptx->variables, dwarf->memory, &position)) {
        variable.frame_offset = decoded->variable_offsets[position] + (uint32_t)dwarf->offset;
        variable.bytes = (uint32_t)dwarf->type->bytes;
        g_array_append_val(function->in_frame, index);
    } else {
        return;
    }
    g_array_append_val(all->variables, variable);
}

OwnVariables *own_variables_new(const ModuleTwin *twin, const DecodedKernel *kernel)
{
    OwnVariables *all = g_new(OwnVariables, 1);
    *all = (OwnVariables){.variables = g_array_new(FALSE, FALSE, sizeof(OwnVariable)),
                          .functions =
                              g_hash_table_new_full(NULL, NULL, NULL, function_variables_free)};
    for (guint i = 0; i < kernel->functions->len; i++) {
        const Function *decoded = kernel->functions->pdata[i];
        g_hash_table_insert(all->functions, (void *)decoded->ptx,
                            function_variables_new(decoded, all->register_count));
        all->register_count += decoded->ptx->register_bits->len;
    }
    for (guint i = 0; i < twin->dwarf->variables->len && all->variables->len <= UINT16_MAX; i++) {
        const DwarfVariable *dwarf = twin->dwarf->variables->pdata[i];
        FunctionVariables *function =
            dwarf->scope ? g_hash_table_lookup(all->functions, dwarf->scope->function) : NULL;
        if (function && dwarf->name && !dwarf->is_parameter &&
            !g_hash_table_contains(twin->module->toolkit_files, GINT_TO_POINTER(dwarf->file)))
            add_variable(all, function, dwarf);
    }
    return all;
}

void own_variables_free(OwnVariables *variables)
{
    g_array_unref(variables->variables);
    g_hash_table_unref(variables->functions);
    g_free(variables);
}
