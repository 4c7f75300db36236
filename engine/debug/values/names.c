#include "engine/debug/values/names.h"

#include "engine/sim/decode/facts.h"

static const char *const builtins[] = {"threadIdx", "blockIdx", "blockDim", "gridDim",
                                       "warpSize",  "$lane",    "$warp",    NULL};
enum { THREAD_INDEX, BLOCK_INDEX, BLOCK_SHAPE, GRID_SHAPE, WARP_WIDTH, LANE, WARP };

bool names_is_builtin(const char *name)
{
    return g_strv_contains(builtins, name);
}

bool names_is_dim3(const char *name)
{
    return names_is_builtin(name) && !g_strv_contains(builtins + WARP_WIDTH, name);
}

static Value value_of_dim3(Dim3 position)
{
    Value value = {.type = dim3_type()};
    memcpy(value.held, &position, sizeof position);
    return value;
}

bool names_builtin(Thread thread, const char *name, Value *value)
{
    int which = 0;
    while (builtins[which] && !g_str_equal(builtins[which], name))
        which++;
    switch (which) {
    case THREAD_INDEX: *value = value_of_dim3(thread_index(thread)); return true;
    case BLOCK_INDEX: *value = value_of_dim3(thread.warp->block->position); return true;
    case BLOCK_SHAPE: *value = value_of_dim3(thread.replay->launch.block); return true;
    case GRID_SHAPE: *value = value_of_dim3(thread.replay->launch.grid); return true;
    case WARP_WIDTH: *value = value_holding(basic_type(BASIC_INT), WARP_SIZE); return true;
    case LANE: *value = value_holding(basic_type(BASIC_INT), thread.lane); return true;
    case WARP: *value = value_holding(basic_type(BASIC_INT), thread.warp->index); return true;
    default: return false;
    }
}

static const DwarfVariable *find_among(const GPtrArray *variables, int line, const char *name)
{
    for (guint i = variables->len; i-- > 0;) {
        const DwarfVariable *variable = variables->pdata[i];
        if ((variable->line <= line || variable->is_parameter) && g_str_equal(variable->name, name))
            return variable;
    }
    return NULL;
}

static const DwarfVariable *find_in_function(const DwarfScope *scope, int line, const char *name)
{
    for (; scope; scope = scope->kind == DWARF_BLOCK ? scope->parent : NULL) {
        const DwarfVariable *variable = find_among(scope->variables, line, name);
        if (variable)
            return variable;
    }
    return NULL;
}

/* One that is declared further down can be watched already, but hides no other. */
const DwarfVariable *names_find(const Symbols *symbols, const DwarfScope *scope, int line,
                                const char *name)
{
    return find_in_function(scope, line, name)
               ?: find_among(symbols->dwarf->globals, G_MAXINT, name)
                      ?: find_in_function(scope, G_MAXINT, name);
}

bool names_enumerator(const Symbols *symbols, const char *name, Value *value)
{
    const GPtrArray *types = dwarf_types_list(symbols->dwarf->types);
    const char *colon = strrchr(name, ':');
    for (guint i = 0; i < types->len; i++) {
        const DwarfType *type = types->pdata[i];
        for (guint j = 0; type->kind == DWARF_ENUM && j < type->members->len; j++) {
            *value = value_holding(type, (uint64_t)dwarf_member_at(type, j)->value);
            if (g_strcmp0(dwarf_member_at(type, j)->name, colon ? colon + 1 : name) == 0)
                return true;
        }
    }
    return false;
}

const DwarfType *names_type(const Symbols *symbols, const char *name)
{
    const GPtrArray *types = dwarf_types_list(symbols->dwarf->types);
    const DwarfType *found = basic_type_named(name);
    for (guint i = 0; !found && i < types->len; i++)
        if (g_str_equal(((const DwarfType *)types->pdata[i])->name, name))
            found = types->pdata[i];
    return found;
}

static void add_visible(GPtrArray *visible, const Frame *frame, const DwarfScope *scope)
{
    if (scope->kind == DWARF_BLOCK)
        add_visible(visible, frame, scope->parent);
    for (guint i = 0; i < scope->variables->len; i++) {
        const DwarfVariable *variable = scope->variables->pdata[i];
        if (*variable->name && !g_str_has_prefix(variable->name, "__") &&
            find_in_function(frame->scope, frame->line, variable->name) == variable)
            g_ptr_array_add(visible, (void *)variable);
    }
}

GPtrArray *names_in_frame(const Frame *frame)
{
    GPtrArray *visible = g_ptr_array_new();
    add_visible(visible, frame, frame->scope);
    return visible;
}

/* 0 for one that this kernel does not have. */
static uint64_t fixed_address(const Replay *replay, const PtxVariable *memory)
{
    const DecodedKernel *kernel = replay->plan.kernel;
    const PtxFunction *entry = kernel_entry(kernel)->ptx;
    int shared = shared_variable_index(kernel, memory);
    guint parameter;
    if (shared != NO_VARIABLE)
        return (uint64_t)WINDOW_SHARED << 32 |
               g_array_index(kernel->shared, SharedVariable, shared).address;
    if (g_ptr_array_find(entry->parameters, memory, &parameter))
        return (uint64_t)WINDOW_PARAM << 32 | ptx_parameter_offset(entry, parameter);
    const Allocation *allocation = g_hash_table_lookup(
        module_instance(replay->launch.module, replay->launch.gpu)->variables, memory->name);
    return allocation ? allocation->base : 0;
}

static bool value_in_memory(const Frame *frame, const DwarfVariable *variable, const Home *home,
                            Value *value)
{
    const Replay *replay = frame->thread.replay;
    if (home) {
        *value = value_at(variable->type,
                          (uint64_t)WINDOW_LOCAL << 32 | frame_register(frame, home->value));
        return true;
    }
    uint64_t start = fixed_address(replay, variable->memory);
    const DwarfType *type = variable->type;
    /* An extern shared array is as long as the launch makes it. */
    if (type->kind == DWARF_ARRAY && type->count == 0)
        type = dwarf_types_array_of(replay->symbols->dwarf->types, type->target,
                                    value_extent(frame->thread, type->target, start));
    *value = value_at(type, start + variable->offset);
    return start != 0;
}

static bool own_value(const Frame *frame, const DwarfVariable *variable, Value *value)
{
    const Home *home = g_hash_table_lookup(frame->thread.replay->symbols->homes, variable);
    if (variable->storage == DWARF_IN_MEMORY)
        return value_in_memory(frame, variable, home, value);
    *value = value_holding(variable->type,
                           home ? frame_register(frame, home->value) : variable->constant);
    value->is_unset = home && !frame_register(frame, home->is_set);
    return home || variable->storage == DWARF_CONSTANT;
}

bool names_value(const Frame *frame, const DwarfVariable *variable, Value *value)
{
    Number address;
    if (!own_value(frame, variable, value))
        return false;
    if (value->type->kind == DWARF_REFERENCE &&
        value_fetch(frame->thread, *value, &address) == CONTENTS_KNOWN)
        *value = value_at(value->type->target, address.bits);
    return true;
}

char *names_value_text(const Frame *frame, const DwarfVariable *variable)
{
    Value value;
    return names_value(frame, variable, &value) ? value_to_text(frame->thread, value, 0)
                                                : g_strdup("<not kept>");
}
