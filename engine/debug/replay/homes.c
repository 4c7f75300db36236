#include "engine/debug/replay/homes.h"

#include "engine/sim/code/instructions.h"
#include "engine/sim/decode/facts.h"

/* The `text` of added instructions, whose address tells them apart. */
static const char copy_text[] = "", closing_text[] = "ret";

typedef struct {
    const Home *home;
    uint32_t source; /* a register */
} Copy;

typedef struct {
    PtxModule *module;
    PtxFunction *function;
    uint32_t first_kept;
    GArray *out;         /* PtxInstruction */
    GArray **at_label;   /* Copy; may be NULL */
    GArray **at_setting; /* the same, for each of the compiler's registers */
    int location;        /* of the instruction before */
    const PtxInstruction *setter;
    uint32_t closing_register;
} Rewrite;

bool homes_is_copy(const PtxInstruction *instruction)
{
    return instruction->text == copy_text;
}

bool homes_is_closing(const PtxInstruction *instruction)
{
    return instruction->text == closing_text;
}

bool file_is_learners(const DeviceModule *module, int file)
{
    return g_hash_table_contains(module->ptx->files, GINT_TO_POINTER(file)) &&
           !g_hash_table_contains(module->toolkit_files, GINT_TO_POINTER(file));
}

static uint32_t keep_register(PtxFunction *function, guint8 bits)
{
    g_byte_array_append(function->register_bits, &bits, 1);
    return function->kept_registers++;
}

static PtxOperand in_register(uint32_t index)
{
    return (PtxOperand){.kind = PTX_REGISTER, .index = index, .name = "", .label = -1};
}

static PtxOperand literal(int64_t value)
{
    return (PtxOperand){.kind = PTX_INTEGER, .value = value, .name = "", .label = -1};
}

/* It runs for the lanes that `like` does; for all, if that is NULL. */
static PtxInstruction *add(Rewrite *rewrite, const PtxInstruction *like, const char *opcode,
                           const PtxOperand *operands, uint32_t count)
{
    PtxInstruction added = {.opcode = g_intern_string(opcode),
                            .guard = like ? like->guard : -1,
                            .guard_negated = like && like->guard_negated,
                            .operand_count = count,
                            .operands = g_memdup2(operands, count * sizeof *operands),
                            .location = rewrite->location,
                            .text = copy_text};
    g_ptr_array_add(rewrite->module->storage, added.operands);
    g_array_append_val(rewrite->out, added);
    return &g_array_index(rewrite->out, PtxInstruction, rewrite->out->len - 1);
}

static void add_copy(Rewrite *rewrite, const PtxInstruction *like, Copy copy)
{
    const guint8 *widths = rewrite->function->register_bits->data;
    PtxOperand home = in_register(rewrite->first_kept + copy.home->value);
    PtxOperand source = in_register(copy.source);
    int to = widths[home.index], from = widths[copy.source];
    g_autofree char *opcode = from == 1    ? g_strdup_printf("selp.u%d", to)
                              : from == to ? g_strdup_printf("mov.b%d", to)
                                           : g_strdup_printf("cvt.u%d.u%d", to, from);
    if (from == 1)
        add(rewrite, like, opcode, (PtxOperand[]){home, literal(1), literal(0), source}, 4);
    else
        add(rewrite, like, opcode, (PtxOperand[]){home, source}, 2);
    add(rewrite, like, "mov.pred",
        (PtxOperand[]){in_register(rewrite->first_kept + copy.home->is_set), literal(1)}, 2);
}

static void add_copies(Rewrite *rewrite, const PtxInstruction *like, const GArray *copies)
{
    for (guint i = 0; copies && i < copies->len; i++)
        add_copy(rewrite, like, g_array_index(copies, Copy, i));
}

static void copy_if_set(void *context, uint32_t index, bool is_set)
{
    Rewrite *rewrite = context;
    if (is_set)
        add_copies(rewrite, rewrite->setter, rewrite->at_setting[index]);
}

static void add_closing(Rewrite *rewrite, const PtxInstruction *like, const PtxInstruction *last)
{
    PtxInstruction *closing = add(
        rewrite, like, "mov.pred",
        (PtxOperand[]){in_register(rewrite->first_kept + rewrite->closing_register), literal(1)},
        2);
    closing->text = closing_text;
    closing->location = last->location;
}

static Home *house_in_registers(Rewrite *rewrite, const DwarfVariable *variable)
{
    enum { WIDEST = 64 };
    PtxFunction *function = rewrite->function;
    const DwarfBinding *bindings = (const DwarfBinding *)(void *)variable->bindings->data;
    guint8 bits = 32;
    for (guint i = 0; i < variable->bindings->len; i++)
        bits = MAX(bits, function->register_bits->data[bindings[i].index]);
    if (bits > WIDEST)
        return NULL;
    Home *home = g_new(Home, 1);
    home->value = keep_register(function, bits);
    home->is_set = keep_register(function, 1);
    for (guint i = 0; i < variable->bindings->len; i++) {
        GArray **copies = bindings[i].label == DWARF_WHEN_SET
                              ? &rewrite->at_setting[bindings[i].index]
                              : &rewrite->at_label[bindings[i].label];
        *copies = *copies ?: g_array_new(FALSE, FALSE, sizeof(Copy));
        g_array_append_vals(*copies, &(Copy){home, bindings[i].index}, 1);
    }
    return home;
}

static Home *house_in_frame(Rewrite *rewrite, const DwarfVariable *variable)
{
    PtxSpace space = variable->memory->space;
    if (space != PTX_SPACE_LOCAL && (space != PTX_SPACE_PARAM || rewrite->function->is_kernel))
        return NULL;
    Home *home = g_new0(Home, 1);
    home->value = keep_register(rewrite->function, 64);
    PtxOperand address = {.kind = PTX_VARIABLE,
                          .value = (int64_t)variable->offset,
                          .name = variable->memory->name,
                          .variable = variable->memory,
                          .label = -1};
    add(rewrite, NULL, "mov.u64",
        (PtxOperand[]){in_register(rewrite->first_kept + home->value), address}, 2);
    return home;
}

static void house_scope(Rewrite *rewrite, const DeviceModule *module, const DwarfScope *scope,
                        GHashTable *homes)
{
    for (guint i = 0; i < scope->variables->len; i++) {
        const DwarfVariable *variable = scope->variables->pdata[i];
        int file = variable->file ?: dwarf_function_of(scope)->file; /* `this` has none */
        Home *home = !file_is_learners(module, file) ? NULL
                     : variable->storage == DWARF_IN_REGISTERS
                         ? house_in_registers(rewrite, variable)
                     : variable->storage == DWARF_IN_MEMORY ? house_in_frame(rewrite, variable)
                                                            : NULL;
        if (home)
            g_hash_table_insert(homes, (void *)variable, home);
    }
    for (guint i = 0; i < scope->children->len; i++)
        house_scope(rewrite, module, scope->children->pdata[i], homes);
}

static void copy_instructions(Rewrite *rewrite)
{
    const PtxFunction *function = rewrite->function;
    uint32_t count = function->instructions->len;
    const PtxInstruction *last = instruction_at(function, count - 1);
    uint32_t exit =
        function->is_kernel && instruction_has(last, OP_RETURNS) ? count - 1 : count + 1;
    g_autoptr(GArray) old_labels = g_array_copy(function->labels);
    PtxLabel *labels = (PtxLabel *)(void *)function->labels->data;
    for (uint32_t at = 0, label = 0; at <= count; at++) {
        if (at == exit && (at == 0 || !instruction_has(last - 1, OP_JUMPS) || last[-1].guard >= 0))
            add_closing(rewrite, NULL, last);
        for (; label < function->labels->len && labels[label].position == at; label++) {
            labels[label].position = label == 0 ? 0 : rewrite->out->len;
            if (at < MIN(exit, count))
                add_copies(rewrite, NULL, rewrite->at_label[label]);
        }
        if (at == count)
            break;
        const PtxInstruction *instruction = rewrite->setter = instruction_at(function, at);
        int target = instruction_is(instruction, PTX_BRA) ? instruction->operands[0].label : -1;
        if (target >= 0 && g_array_index(old_labels, PtxLabel, target).position == exit)
            add_closing(rewrite, instruction, last);
        g_array_append_vals(rewrite->out, instruction, 1);
        rewrite->location = instruction->location;
        instruction_visit_registers(instruction, copy_if_set, rewrite);
    }
}

static void free_copies(GArray **lists, guint count)
{
    for (guint i = 0; i < count; i++)
        g_clear_pointer(&lists[i], g_array_unref);
    g_free(lists);
}

static void rewrite_function(DeviceModule *module, PtxFunction *function, const DwarfScope *scope,
                             GHashTable *homes)
{
    Rewrite rewrite = {.module = module->ptx,
                       .function = function,
                       .first_kept = function->register_bits->len,
                       .out = g_array_new(FALSE, FALSE, sizeof(PtxInstruction)),
                       .at_label = g_new0(GArray *, function->labels->len),
                       .at_setting = g_new0(GArray *, function->register_bits->len + 1),
                       .location = instruction_at(function, 0)->location};
    rewrite.closing_register = keep_register(function, 1);
    house_scope(&rewrite, module, scope, homes);
    copy_instructions(&rewrite);
    g_array_unref(function->instructions);
    function->instructions = rewrite.out;
    free_copies(rewrite.at_label, function->labels->len);
    free_copies(rewrite.at_setting, rewrite.first_kept);
}

GHashTable *homes_add(DeviceModule *module, const Dwarf *dwarf)
{
    GHashTable *homes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < module->ptx->functions->len; i++) {
        PtxFunction *function = module->ptx->functions->pdata[i];
        const DwarfScope *scope = g_hash_table_lookup(dwarf->functions, function);
        if (scope && function->instructions->len > 0)
            rewrite_function(module, function, scope, homes);
    }
    return homes;
}
