#include "engine/debug/replay/omissions.h"

#include "engine/compile/compile.h"
#include "engine/sim/decode/flow.h"

#include <string.h>

static bool is_assigned_elsewhere(const char *code, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("(?<!bool )\\b%s\\s*[|&^]?=(?!=)", name);
    return g_regex_match_simple(pattern, code, G_REGEX_RAW, 0);
}

/* A line's number to the name of the one bool that it declares. */
static GHashTable *find_bools(const char *source, DwarfTypes *names)
{
    GHashTable *bools = g_hash_table_new(NULL, NULL);
    g_autofree char *code = compile_blank_non_code(source);
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
    g_autoptr(GRegex) declaration =
        g_regex_new("^\\s*(?:const )?bool (\\w+)\\s*=(?:[^,;()]|(\\((?:[^()]|(?2))*\\)))*;?\\s*$",
                    G_REGEX_RAW, 0, NULL);
    for (int i = 0; lines[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *name =
            g_regex_match(declaration, lines[i], 0, &match) ? g_match_info_fetch(match, 1) : NULL;
        if (name && !is_assigned_elsewhere(code, name))
            g_hash_table_insert(bools, GINT_TO_POINTER(i + 1),
                                (void *)dwarf_types_keep_name(names, name));
    }
    return bools;
}

static bool is_declared(const DwarfScope *scope, const char *name, int line)
{
    for (; scope; scope = scope->parent)
        for (guint i = 0; i < scope->variables->len; i++) {
            const DwarfVariable *variable = scope->variables->pdata[i];
            if (variable->line == line && g_str_equal(variable->name, name))
                return true;
        }
    return false;
}

static void declare_bool(Dwarf *dwarf, const DwarfScope *scope, const char *name, PtxLocation place,
                         uint32_t index)
{
    DwarfVariable *variable = g_new(DwarfVariable, 1);
    *variable = (DwarfVariable){.name = name,
                                .type = dwarf_types_add(dwarf->types, DWARF_BOOL, "bool", 1),
                                .scope = scope,
                                .file = place.file,
                                .line = place.line,
                                .storage = DWARF_IN_REGISTERS,
                                .bindings = g_array_new(FALSE, FALSE, sizeof(DwarfBinding))};
    g_array_append_vals(variable->bindings, &(DwarfBinding){DWARF_WHEN_SET, index}, 1);
    guint before = 0;
    while (before < scope->variables->len &&
           ((DwarfVariable *)scope->variables->pdata[before])->line <= place.line)
        before++;
    g_ptr_array_insert(scope->variables, (int)before, variable);
    g_ptr_array_add(dwarf->variables, variable);
}

static bool widens_a_predicate(const PtxInstruction *instruction)
{
    return g_str_equal(instruction->opcode, "selp.u16") && instruction->operand_count == 4 &&
           instruction->operands[1].kind == PTX_INTEGER && instruction->operands[1].value == 1 &&
           instruction->operands[2].kind == PTX_INTEGER && instruction->operands[2].value == 0;
}

/* Such a declaration ends by making a byte of the comparison's predicate. */
static void add_bools(Dwarf *dwarf, const PtxModule *module, const PtxFunction *function,
                      const char *main_file, GHashTable *bools)
{
    for (uint32_t at = 0; at + 1 < function->instructions->len; at++) {
        const PtxInstruction *instruction = instruction_at(function, at);
        if (instruction->location < 0 || instruction[1].location == instruction->location ||
            !widens_a_predicate(instruction))
            continue;
        PtxLocation place = g_array_index(module->locations, PtxLocation, instruction->location);
        const char *name = g_hash_table_lookup(bools, GINT_TO_POINTER(place.line));
        const DwarfScope *scope = dwarf_scope_at(dwarf, function, at);
        if (name && scope &&
            g_strcmp0(g_hash_table_lookup(module->files, GINT_TO_POINTER(place.file)), main_file) ==
                0 &&
            !is_declared(scope, name, place.line))
            declare_bool(dwarf, scope, name, place, instruction->operands[0].index);
    }
}

void omissions_fill(Dwarf *dwarf, const PtxModule *module, const char *main_file,
                    const char *source)
{
    g_autoptr(GHashTable) bools = find_bools(source, dwarf->types);
    for (guint i = 0; i < module->functions->len; i++) {
        const PtxFunction *function = module->functions->pdata[i];
        if (g_hash_table_contains(dwarf->functions, function))
            add_bools(dwarf, module, function, main_file, bools);
    }
}
