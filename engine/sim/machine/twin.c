#include "engine/sim/machine/twin.h"

#include "engine/compile/twin.h"

const ModuleTwin *twin_of(DeviceModule *module)
{
    if (!module->twin) {
        ModuleTwin *twin = module->twin = g_new0(ModuleTwin, 1);
        const Program *program = program_twin(module->program);
        twin->module = program ? module_load(module->simulator, program, NULL) : NULL;
        if (twin->module) {
            twin->module->original = module;
            twin->dwarf = dwarf_read(program->ptx, twin->module->ptx, NULL);
        }
    }
    return module->twin->dwarf ? module->twin : NULL;
}

void twin_free(ModuleTwin *twin)
{
    g_clear_pointer(&twin->dwarf, dwarf_free);
    g_clear_pointer(&twin->module, module_free);
    g_free(twin);
}

static bool takes_address_of(const PtxFunction *function, const char *symbol)
{
    for (guint i = 0; i < function->instructions->len; i++) {
        const PtxInstruction *instruction =
            &g_array_index(function->instructions, PtxInstruction, i);
        const PtxVariable *variable =
            instruction->operand_count == 2 ? instruction->operands[1].variable : NULL;
        if (variable && g_str_equal(variable->name, symbol))
            return true;
    }
    return false;
}

/* One function may hold several of a name, from different instances of a template. */
static const DwarfType *type_by_witness(const ModuleTwin *twin, const char *symbol, uint64_t bytes)
{
    g_autofree char *name = variable_source_name(symbol);
    g_autofree char *witness = g_strconcat(name, TWIN_WITNESS_SUFFIX, NULL);
    for (guint i = 0; i < twin->dwarf->variables->len; i++) {
        const DwarfVariable *variable = twin->dwarf->variables->pdata[i];
        const DwarfType *type = variable->type->target;
        if (variable->scope && g_str_equal(variable->name, witness) && type &&
            type->bytes == bytes && takes_address_of(variable->scope->function, symbol))
            return type;
    }
    return NULL;
}

const DwarfType *twin_variable_type(const ModuleTwin *twin, const char *symbol, uint64_t bytes)
{
    for (guint i = 0; twin && i < twin->dwarf->variables->len; i++) {
        const DwarfVariable *variable = twin->dwarf->variables->pdata[i];
        if (variable->storage == DWARF_IN_MEMORY && g_str_equal(variable->memory->name, symbol))
            return variable->type;
    }
    return twin ? type_by_witness(twin, symbol, bytes) : NULL;
}

const DwarfVariable *twin_parameter(const ModuleTwin *twin, const KernelInfo *kernel,
                                    const KernelParameter *parameter)
{
    const PtxFunction *function =
        twin ? ptx_find_function(twin->module->ptx, kernel->symbol) : NULL;
    const DwarfScope *scope =
        function ? g_hash_table_lookup(twin->dwarf->functions, function) : NULL;
    const DwarfVariable *found = NULL;
    int count = 0;
    for (guint i = 0; scope && i < scope->variables->len; i++) {
        const DwarfVariable *variable = scope->variables->pdata[i];
        if (variable->is_parameter && count++ == parameter - kernel->parameters)
            found = variable;
    }
    return count == kernel->parameter_count && *found->name ? found : NULL;
}
