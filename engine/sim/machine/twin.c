#include "engine/sim/machine/twin.h"

#include "engine/compile/twin.h"

static int add_location(PtxModule *ptx, PtxLocation location)
{
    g_array_append_val(ptx->locations, location);
    return (int)ptx->locations->len - 1;
}

/* Gives -1 for a scope that was not inlined. */
static int add_call_site(PtxModule *ptx, const DwarfScope *scope)
{
    scope = scope ? dwarf_function_of(scope) : NULL;
    if (!scope || scope->kind != DWARF_INLINED)
        return -1;
    return add_location(ptx, (PtxLocation){.file = scope->call_file,
                                           .line = scope->call_line,
                                           .inlined_at = add_call_site(ptx, scope->parent)});
}

/* With -G, only DWARF says where a line was inlined. This puts it where optimised PTX has it. */
static void restore_inlining(PtxModule *ptx, const Dwarf *dwarf, const PtxFunction *function)
{
    const DwarfScope *last_scope = NULL;
    int last = -1, replacement = -1;
    for (guint at = 0; at < function->instructions->len; at++) {
        int *location = &g_array_index(function->instructions, PtxInstruction, at).location;
        const DwarfScope *scope = dwarf_scope_at(dwarf, function, at);
        if (*location < 0 || !scope || dwarf_function_of(scope)->kind != DWARF_INLINED)
            continue;
        if (*location != last || scope != last_scope) {
            PtxLocation inlined = g_array_index(ptx->locations, PtxLocation, *location);
            inlined.inlined_at = add_call_site(ptx, scope);
            replacement = add_location(ptx, inlined);
        }
        last = *location;
        last_scope = scope;
        *location = replacement;
    }
}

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
        for (guint i = 0; twin->dwarf && i < twin->module->ptx->functions->len; i++)
            restore_inlining(twin->module->ptx, twin->dwarf,
                             twin->module->ptx->functions->pdata[i]);
    }
    return module->twin->dwarf ? module->twin : NULL;
}

void twin_free(ModuleTwin *twin)
{
    g_clear_pointer(&twin->dwarf, dwarf_free);
    g_clear_pointer(&twin->module, module_free);
    g_free(twin);
}

/* What is private to a file has hashes of the build in its symbol, each after an underscore. */
static bool differ_only_in_hashes(const char *a, const char *b)
{
    enum { HASH_DIGITS = 8 };
    static const char digits[] = "0123456789abcdef";
    while (*a && *a == *b) {
        bool has_hash = *a == '_' && strspn(a + 1, digits) >= HASH_DIGITS &&
                        strspn(b + 1, digits) >= HASH_DIGITS;
        a += 1 + (has_hash ? HASH_DIGITS : 0);
        b += 1 + (has_hash ? HASH_DIGITS : 0);
    }
    return *a == *b;
}

const char *twin_symbol(const PtxModule *other, const char *symbol)
{
    if (!strstr(symbol, "_GLOBAL__N_") && !strstr(symbol, "_INTERNAL_"))
        return symbol;
    for (guint i = 0; i < other->functions->len; i++)
        if (differ_only_in_hashes(((const PtxFunction *)other->functions->pdata[i])->name, symbol))
            return ((const PtxFunction *)other->functions->pdata[i])->name;
    for (guint i = 0; i < other->variables->len; i++)
        if (differ_only_in_hashes(((const PtxVariable *)other->variables->pdata[i])->name, symbol))
            return ((const PtxVariable *)other->variables->pdata[i])->name;
    return symbol;
}

static bool takes_address_of(const PtxFunction *function, const char *symbol)
{
    for (guint i = 0; i < function->instructions->len; i++) {
        const PtxInstruction *instruction =
            &g_array_index(function->instructions, PtxInstruction, i);
        const PtxVariable *variable =
            instruction->operand_count == 2 ? instruction->operands[1].variable : NULL;
        if (variable && differ_only_in_hashes(variable->name, symbol))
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
        if (variable->storage == DWARF_IN_MEMORY &&
            differ_only_in_hashes(variable->memory->name, symbol))
            return variable->type;
    }
    return twin ? type_by_witness(twin, symbol, bytes) : NULL;
}

const DwarfVariable *twin_parameter(const ModuleTwin *twin, const KernelInfo *kernel,
                                    const KernelParameter *parameter)
{
    const PtxFunction *function =
        twin ? ptx_find_function(twin->module->ptx, twin_symbol(twin->module->ptx, kernel->symbol))
             : NULL;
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
