#include "engine/dwarf/dwarf.h"

static bool scope_holds(const DwarfScope *scope, uint32_t at)
{
    const GArray *labels = scope->function->labels;
    return at >= g_array_index(labels, PtxLabel, scope->first_label).position &&
           at < g_array_index(labels, PtxLabel, scope->end_label).position;
}

static const DwarfScope *innermost(const DwarfScope *scope, uint32_t at)
{
    /* The range of a scope in pieces takes in what lies between them, so a later start wins. */
    const DwarfScope *best = NULL;
    for (guint i = 0; i < scope->children->len; i++) {
        const DwarfScope *child = scope->children->pdata[i];
        if (scope_holds(child, at) && (!best || child->first_label > best->first_label))
            best = child;
    }
    return best ? innermost(best, at) : scope;
}

const DwarfScope *dwarf_scope_at(const Dwarf *dwarf, const PtxFunction *function, uint32_t at)
{
    const DwarfScope *scope = g_hash_table_lookup(dwarf->functions, function);
    return scope ? innermost(scope, at) : NULL;
}

const DwarfScope *dwarf_function_of(const DwarfScope *scope)
{
    while (scope->kind == DWARF_BLOCK)
        scope = scope->parent;
    return scope;
}

const DwarfVariable *dwarf_variable_in_register(const Dwarf *dwarf, const PtxFunction *function,
                                                uint32_t index)
{
    for (guint i = 0; i < dwarf->variables->len; i++) {
        const DwarfVariable *variable = dwarf->variables->pdata[i];
        if (!variable->scope || variable->scope->function != function)
            continue;
        for (guint j = 0; j < variable->bindings->len; j++)
            if (g_array_index(variable->bindings, DwarfBinding, j).index == index)
                return variable;
    }
    return NULL;
}

const DwarfVariable *dwarf_variable_in_memory(const Dwarf *dwarf, const PtxVariable *memory,
                                              uint64_t offset)
{
    for (guint i = 0; i < dwarf->variables->len; i++) {
        const DwarfVariable *variable = dwarf->variables->pdata[i];
        bool is_unsized = variable->type->kind == DWARF_ARRAY && variable->type->count == 0;
        if (variable->storage == DWARF_IN_MEMORY && variable->memory == memory &&
            (offset - variable->offset < variable->type->bytes || is_unsized))
            return variable;
    }
    return NULL;
}
