/* Walks the entries for scopes and variables, and ties the names in them to the parsed module. */
#include "engine/dwarf/dwarf.h"

#include "engine/dwarf/type_reader.h"

#include <string.h>

enum { OP_ADDRESS = 0x03, OP_ADD = 0x23, OP_NAMED_REGISTER = 0x90 };

typedef struct {
    Dwarf *dwarf;
    const Sections *sections;
    const DwarfEntries *entries;
    TypeReader types;
    GHashTable *memory;    /* the names of PTX variables, those of functions too */
    GHashTable *functions; /* the name of its first label to a PtxFunction */

    /* Of the function being read: names to indices. */
    GHashTable *labels, *registers;
} ScopeReader;

static void index_variables(GHashTable *memory, const GPtrArray *variables)
{
    for (guint i = 0; i < variables->len; i++)
        g_hash_table_insert(memory, (void *)((PtxVariable *)variables->pdata[i])->name,
                            variables->pdata[i]);
}

static void index_module(ScopeReader *reader, const PtxModule *module)
{
    index_variables(reader->memory, module->variables);
    for (guint i = 0; i < module->functions->len; i++) {
        PtxFunction *function = module->functions->pdata[i];
        if (function->labels->len == 0)
            continue;
        g_hash_table_insert(reader->functions,
                            (void *)g_array_index(function->labels, PtxLabel, 0).name, function);
        index_variables(reader->memory, function->parameters);
        index_variables(reader->memory, function->variables);
    }
}

static void index_registers(GHashTable *registers, const PtxOperand *operands, uint32_t count)
{
    for (const PtxOperand *operand = operands; count > 0; count--, operand++) {
        if (operand->kind == PTX_REGISTER)
            g_hash_table_insert(registers, (void *)operand->name, GUINT_TO_POINTER(operand->index));
        index_registers(registers, operand->items, operand->count);
    }
}

static void index_function(ScopeReader *reader, const PtxFunction *function)
{
    g_hash_table_remove_all(reader->labels);
    g_hash_table_remove_all(reader->registers);
    for (guint i = 0; i < function->labels->len; i++)
        g_hash_table_insert(reader->labels,
                            (void *)g_array_index(function->labels, PtxLabel, i).name,
                            GUINT_TO_POINTER(i));
    for (guint i = 0; i < function->instructions->len; i++) {
        const PtxInstruction *instruction =
            &g_array_index(function->instructions, PtxInstruction, i);
        index_registers(reader->registers, instruction->operands, instruction->operand_count);
    }
}

/* One that is unknown counts as the function's first. */
static int label_of(const ScopeReader *reader, uint64_t word)
{
    return GPOINTER_TO_INT(
        g_hash_table_lookup(reader->labels, sections_symbol(reader->sections, word)));
}

/* A register's number is its name, with the first letter in the highest byte. */
static void bind_register(const ScopeReader *reader, DwarfVariable *variable, uint64_t number,
                          int label)
{
    char name[sizeof number + 1] = "";
    for (; number; number >>= 8) {
        memmove(name + 1, name, sizeof number - 1);
        name[0] = (char)number;
    }
    void *index;
    if (!g_hash_table_lookup_extended(reader->registers, name, NULL, &index))
        return;
    variable->storage = DWARF_IN_REGISTERS;
    DwarfBinding binding = {label == 0 ? DWARF_WHEN_SET : label, GPOINTER_TO_UINT(index)};
    g_array_append_val(variable->bindings, binding);
}

/* location = register | address symbol ("add" number)?. It holds from `label` on. */
static void read_location(const ScopeReader *reader, DwarfVariable *variable, ByteReader location,
                          int label)
{
    uint64_t operation = reader_fixed(&location, 1);
    if (operation == OP_NAMED_REGISTER)
        bind_register(reader, variable, reader_unsigned(&location), label);
    if (operation != OP_ADDRESS)
        return;
    const char *symbol = sections_symbol(reader->sections, reader_fixed(&location, 8));
    variable->memory = g_hash_table_lookup(reader->memory, symbol);
    variable->offset = reader_fixed(&location, 1) == OP_ADD ? reader_unsigned(&location) : 0;
    if (variable->memory)
        variable->storage = DWARF_IN_MEMORY;
}

/* list = (first end length location)* 0 0 */
static void read_location_list(const ScopeReader *reader, DwarfVariable *variable, uint64_t offset)
{
    ByteReader list = reader_at(reader->sections->locations, offset);
    for (uint64_t first; (first = reader_fixed(&list, 8));) {
        reader_fixed(&list, 8);
        read_location(reader, variable, reader_take(&list, reader_fixed(&list, 2)),
                      label_of(reader, first));
    }
}

static uint64_t constant_bits(const DwarfDatum *constant)
{
    ByteReader block = constant->block;
    return block.at ? reader_fixed(&block, sizeof(uint64_t)) : constant->number;
}

static DwarfVariable *read_variable(ScopeReader *reader, const DwarfEntry *entry,
                                    const DwarfScope *scope)
{
    const DwarfEntries *entries = reader->entries;
    DwarfVariable *variable = g_new(DwarfVariable, 1);
    *variable = (DwarfVariable){
        .name = dwarf_types_keep_name(reader->dwarf->types, entry_name(entries, entry) ?: ""),
        .type = type_reader_type_of(&reader->types, entry),
        .scope = scope,
        .file = (int)entry_number(entries, entry, AT_FILE),
        .line = (int)entry_number(entries, entry, AT_LINE),
        .is_parameter = entry->tag == TAG_PARAMETER,
        .bindings = g_array_new(FALSE, FALSE, sizeof(DwarfBinding))};
    const DwarfDatum *location = entry_inherited(entries, entry, AT_LOCATION);
    const DwarfDatum *constant = entry_inherited(entries, entry, AT_CONSTANT);
    if (location && location->block.at) {
        read_location(reader, variable, location->block, DWARF_WHEN_SET);
    } else if (location) {
        read_location_list(reader, variable, location->number);
    } else if (constant) {
        variable->storage = DWARF_CONSTANT;
        variable->constant = constant_bits(constant);
    }
    g_ptr_array_add(reader->dwarf->variables, variable);
    return variable;
}

static int compare_declarations(const void *a, const void *b)
{
    const DwarfVariable *first = *(DwarfVariable *const *)a, *second = *(DwarfVariable *const *)b;
    if (first->is_parameter || second->is_parameter)
        return second->is_parameter - first->is_parameter;
    return first->line - second->line;
}

/* An inlined function's shared arrays are listed only where it is declared. */
static void inherit_fixed_variables(ScopeReader *reader, DwarfScope *scope,
                                    const DwarfEntry *declared)
{
    for (const DwarfEntry *child = declared->first_child; child; child = child->next) {
        if (child->tag == TAG_BLOCK)
            inherit_fixed_variables(reader, scope, child);
        else if (child->tag == TAG_VARIABLE && entry_datum(child, AT_LOCATION))
            g_ptr_array_add(scope->variables, read_variable(reader, child, scope));
    }
}

static DwarfScope *read_scope(ScopeReader *reader, const DwarfEntry *entry,
                              const PtxFunction *function, const DwarfScope *parent)
{
    const DwarfEntries *entries = reader->entries;
    bool has_range = entry_datum(entry, AT_LOW_PC) || !parent;
    DwarfScope *scope = g_new(DwarfScope, 1);
    *scope = (DwarfScope){
        .kind = !parent                     ? DWARF_FUNCTION
                : entry->tag == TAG_INLINED ? DWARF_INLINED
                                            : DWARF_BLOCK,
        .name = dwarf_types_keep_name(reader->dwarf->types, entry_name(entries, entry)),
        .file = (int)entry_number(entries, entry, AT_FILE),
        .line = (int)entry_number(entries, entry, AT_LINE),
        .call_file = (int)entry_number(entries, entry, AT_CALL_FILE),
        .call_line = (int)entry_number(entries, entry, AT_CALL_LINE),
        .function = function,
        .first_label = has_range ? label_of(reader, entry_number(entries, entry, AT_LOW_PC))
                                 : parent->first_label,
        .end_label = has_range ? label_of(reader, entry_number(entries, entry, AT_HIGH_PC))
                               : parent->end_label,
        .parent = parent,
        .children = g_ptr_array_new(),
        .variables = g_ptr_array_new()};
    g_ptr_array_add(reader->dwarf->scopes, scope);
    for (const DwarfEntry *child = entry->first_child; child; child = child->next) {
        if (child->tag == TAG_VARIABLE || child->tag == TAG_PARAMETER)
            g_ptr_array_add(scope->variables, read_variable(reader, child, scope));
        else if (child->tag == TAG_BLOCK || child->tag == TAG_INLINED)
            g_ptr_array_add(scope->children, read_scope(reader, child, function, scope));
    }
    const DwarfEntry *declared = scope->kind == DWARF_BLOCK ? NULL : entry_origin(entries, entry);
    if (declared)
        inherit_fixed_variables(reader, scope, declared);
    g_ptr_array_sort(scope->variables, compare_declarations); /* stable */
    return scope;
}

static void read_function(ScopeReader *reader, const DwarfEntry *entry)
{
    const DwarfDatum *start = entry_datum(entry, AT_LOW_PC);
    const PtxFunction *function =
        start ? g_hash_table_lookup(reader->functions,
                                    sections_symbol(reader->sections, start->number))
              : NULL;
    if (!function)
        return;
    index_function(reader, function);
    g_hash_table_insert(reader->dwarf->functions, (void *)function,
                        read_scope(reader, entry, function, NULL));
}

/* Functions may lie at any depth: in namespaces, classes and other functions. */
static void read_declarations(ScopeReader *reader, const DwarfEntry *first, bool in_function)
{
    for (const DwarfEntry *entry = first; entry; entry = entry->next) {
        if (entry->tag == TAG_VARIABLE && !in_function)
            g_ptr_array_add(reader->dwarf->globals, read_variable(reader, entry, NULL));
        else if (entry->tag == TAG_FUNCTION)
            read_function(reader, entry);
        read_declarations(reader, entry->first_child, in_function || entry->tag == TAG_FUNCTION);
    }
}

static void variable_free(void *variable)
{
    g_array_unref(((DwarfVariable *)variable)->bindings);
    g_free(variable);
}

static void scope_free(void *pointer)
{
    DwarfScope *scope = pointer;
    g_ptr_array_unref(scope->children);
    g_ptr_array_unref(scope->variables);
    g_free(scope);
}

Dwarf *dwarf_read(const char *text, const PtxModule *module, GError **error)
{
    g_auto(Sections) sections = sections_assemble(text);
    g_auto(DwarfEntries) entries = {0};
    if (!entries_read(&sections, &entries, error))
        return NULL;
    Dwarf *dwarf = g_new(Dwarf, 1);
    *dwarf = (Dwarf){.functions = g_hash_table_new(NULL, NULL),
                     .globals = g_ptr_array_new(),
                     .variables = g_ptr_array_new_with_free_func(variable_free),
                     .scopes = g_ptr_array_new_with_free_func(scope_free),
                     .types = dwarf_types_new()};
    g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) memory = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) registers = g_hash_table_new(g_str_hash, g_str_equal);
    ScopeReader reader = {.dwarf = dwarf,
                          .sections = &sections,
                          .entries = &entries,
                          .types = {&entries, dwarf->types, made},
                          .memory = memory,
                          .functions = functions,
                          .labels = labels,
                          .registers = registers};
    index_module(&reader, module);
    read_declarations(&reader, entries.first, false);
    return dwarf;
}

void dwarf_free(Dwarf *dwarf)
{
    if (!dwarf)
        return;
    g_hash_table_unref(dwarf->functions);
    g_ptr_array_unref(dwarf->globals);
    g_ptr_array_unref(dwarf->variables);
    g_ptr_array_unref(dwarf->scopes);
    dwarf_types_free(dwarf->types);
    g_free(dwarf);
}
