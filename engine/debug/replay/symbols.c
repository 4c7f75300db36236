#include "engine/debug/replay/symbols.h"

#include "engine/debug/replay/omissions.h"
#include "engine/sim/code/instructions.h"
#include "engine/sim/decode/flow.h"
#include "engine/sim/machine/twin.h"

const DwarfScope *scope_inlined_into(const DwarfScope *function)
{
    return function->parent ? dwarf_function_of(function->parent) : NULL;
}

bool site_is_on_line_of(const Site *from, const Site *to)
{
    int line = from->line;
    for (const DwarfScope *function = from->function; function;
         function = scope_inlined_into(function)) {
        if (function == to->function)
            return line == to->line;
        line = function->call_line;
    }
    return false;
}

const char *symbols_file(const Symbols *symbols, int number)
{
    return file_is_learners(symbols->module, number)
               ? g_hash_table_lookup(symbols->module->ptx->files, GINT_TO_POINTER(number))
               : NULL;
}

bool symbols_has_file(const Symbols *symbols, const char *path)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, symbols->module->ptx->files);
    for (void *number; g_hash_table_iter_next(&files, &number, NULL);)
        if (path && g_strcmp0(symbols_file(symbols, GPOINTER_TO_INT(number)), path) == 0)
            return true;
    return false;
}

static bool is_glue(const PtxInstruction *instruction)
{
    if (instruction_is(instruction, PTX_BRA))
        return instruction->guard < 0;
    return instruction_is(instruction, PTX_MOV) || homes_is_copy(instruction);
}

/* For each instruction, whether lanes can come to it from elsewhere than the one above. */
static bool *find_entrances(const PtxFunction *function)
{
    bool *entrances = g_new0(bool, function->instructions->len + 1);
    Flow flow = flow_of(function);
    for (guint i = 0; i < flow.basic_blocks->len; i++)
        if (!flow_basic_block(&flow, i)->is_latch)
            entrances[flow_basic_block(&flow, i)->start] = true;
    flow_clear(&flow);
    return entrances;
}

/* The walk over a function's instructions, in the order of the text. */
typedef struct {
    int location;
    bool wants_statement, wants_piece; /* the next instruction that can be a point is one */
    const Site *call;                  /* that has just returned; else NULL */
    const Site *last_point;
} Walk;

static void mark_point(Walk *walk, Site *site)
{
    const Site *last = walk->last_point;
    site->is_point = true;
    site->run = !last ? 0 : last->run + !site_is_on_line_of(last, site);
    if (walk->call && walk->call->file)
        site->arrival = site_is_on_line_of(walk->call, site) ? ARRIVES_NEVER : ARRIVES_ALWAYS;
    *walk = (Walk){.location = walk->location, .last_point = site};
}

static void walk_over(Walk *walk, Site *site, const PtxInstruction *instruction, int column)
{
    if (site->is_closing) {
        site->is_point = site->file != NULL;
        site->run = UINT32_MAX;
        return;
    }
    walk->wants_statement |= instruction->location != walk->location;
    walk->location = instruction->location;
    /* What has no column is the function's prologue. */
    bool can_stop =
        site->file && site->scope && column > 0 && site->line > 0 && !homes_is_copy(instruction);
    if (can_stop && (walk->wants_statement || walk->call || (walk->wants_piece && !site->is_glue)))
        mark_point(walk, site);
    if (instruction_has(instruction, OP_JUMPS | OP_CALLS)) {
        walk->wants_statement = false;
        walk->call = instruction_has(instruction, OP_CALLS) ? site : NULL;
    }
}

/* The scope of what is declared between the function's own braces. */
static const DwarfScope *body_of(const DwarfScope *function)
{
    for (guint i = 0; function && i < function->children->len; i++) {
        const DwarfScope *child = function->children->pdata[i];
        if (child->kind == DWARF_BLOCK)
            return child;
    }
    return function;
}

static Site *find_sites(const Symbols *symbols, const PtxFunction *function)
{
    Site *sites = g_new0(Site, function->instructions->len + 1);
    g_autofree bool *entrances = find_entrances(function);
    const DwarfScope *body = body_of(g_hash_table_lookup(symbols->dwarf->functions, function));
    Walk walk = {.location = -1};
    int line = 0;
    for (uint32_t at = 0; at < function->instructions->len; at++) {
        const PtxInstruction *instruction = instruction_at(function, at);
        if (instruction->location < 0)
            continue;
        PtxLocation place =
            g_array_index(symbols->module->ptx->locations, PtxLocation, instruction->location);
        bool is_closing = homes_is_closing(instruction);
        const DwarfScope *scope = is_closing ? body : dwarf_scope_at(symbols->dwarf, function, at);
        line = place.line ?: line;
        sites[at] = (Site){.file = symbols_file(symbols, place.file),
                           .line = line,
                           .scope = scope,
                           .function = scope ? dwarf_function_of(scope) : NULL,
                           .is_glue = is_glue(instruction) && !is_closing,
                           .is_closing = is_closing};
        walk.wants_piece |= entrances[at];
        walk_over(&walk, &sites[at], instruction, place.line ? place.column : 0);
    }
    return sites;
}

Symbols *symbols_new(DeviceModule *module, const char *source, GError **error)
{
    Dwarf *dwarf = dwarf_read(module->program->ptx, module->ptx, error);
    if (!dwarf)
        return NULL;
    omissions_fill(dwarf, module->ptx, module->program->file, source);
    /* Findings take the shapes of arrays from a module's -G twin, and this is its own. */
    module->twin = g_memdup2(&(ModuleTwin){module, dwarf}, sizeof(ModuleTwin));
    Symbols *symbols = g_new(Symbols, 1);
    *symbols = (Symbols){module, dwarf, homes_add(module, dwarf),
                         g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (guint i = 0; i < module->ptx->functions->len; i++) {
        PtxFunction *function = module->ptx->functions->pdata[i];
        if (function->has_body)
            g_hash_table_insert(symbols->sites, function, find_sites(symbols, function));
    }
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (!symbols)
        return;
    g_hash_table_unref(symbols->sites);
    g_hash_table_unref(symbols->homes);
    g_clear_pointer(&symbols->module->twin, g_free);
    dwarf_free(symbols->dwarf);
    g_free(symbols);
}

const Site *symbols_site(const Symbols *symbols, const PtxFunction *function,
                         const PtxInstruction *instruction)
{
    const Site *sites = g_hash_table_lookup(symbols->sites, function);
    return sites + (instruction - instruction_at(function, 0));
}

GPtrArray *symbols_points(const Symbols *symbols)
{
    GPtrArray *points = g_ptr_array_new();
    const GPtrArray *functions = symbols->module->ptx->functions;
    for (guint i = 0; i < functions->len; i++) {
        const PtxFunction *function = functions->pdata[i];
        Site *sites = g_hash_table_lookup(symbols->sites, function);
        for (guint at = 0; sites && at < function->instructions->len; at++)
            if (sites[at].is_point)
                g_ptr_array_add(points, &sites[at]);
    }
    return points;
}
