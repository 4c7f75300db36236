#include "engine/sim/code/instructions.h"

#include "engine/sim/code/opcode.h"

typedef struct {
    const char *spelling;
    uint32_t properties;
} Row;

#define AS_MNEMONIC_ROW(id, spelling, decode, properties) [PTX_##id] = {spelling, properties},
static const Row mnemonics[MNEMONIC_COUNT] = {[PTX_UNKNOWN] = {"", 0},
                                              INSTRUCTIONS(AS_MNEMONIC_ROW)};

#define AS_MODIFIER_ROW(spelling, properties) {spelling, properties},
static const Row modifiers[] = {MODIFIERS(AS_MODIFIER_ROW)};

/* The bits below this one need no look at the modifiers. */
enum { FIRST_MODIFIER_PROPERTY = OP_LOADS };

/* The table's keys are opcodes, of which only the mnemonic counts. */
static guint hash_mnemonic(const void *opcode)
{
    guint hash = 0;
    for (const char *at = opcode; *at && *at != '.'; at++)
        hash = hash * 33 + (guchar)*at;
    return hash;
}

static gboolean same_mnemonic(const void *first, const void *second)
{
    return opcode_parts_equal(first, second);
}

static void *index_mnemonics(G_GNUC_UNUSED void *unused)
{
    GHashTable *index = g_hash_table_new(hash_mnemonic, same_mnemonic);
    for (Mnemonic mnemonic = PTX_UNKNOWN + 1; mnemonic < MNEMONIC_COUNT; mnemonic++)
        g_hash_table_insert(index, (void *)mnemonics[mnemonic].spelling,
                            GUINT_TO_POINTER(mnemonic));
    return index;
}

Mnemonic mnemonic_of(const char *opcode)
{
    static GOnce index = G_ONCE_INIT;
    return GPOINTER_TO_UINT(g_hash_table_lookup(g_once(&index, index_mnemonics, NULL), opcode));
}

const char *mnemonic_spelling(Mnemonic mnemonic)
{
    return mnemonics[mnemonic].spelling;
}

static bool part_has(const char *part, uint32_t properties)
{
    for (size_t i = 0; i < G_N_ELEMENTS(modifiers); i++)
        if ((modifiers[i].properties & properties) &&
            opcode_parts_equal(part, modifiers[i].spelling))
            return true;
    const Type *type = properties & OP_FLOAT ? type_named(part) : NULL;
    return type && type->kind == KIND_FLOAT;
}

bool instruction_has(const PtxInstruction *instruction, uint32_t properties)
{
    if (mnemonics[mnemonic_of(instruction->opcode)].properties & properties)
        return true;
    if (properties < FIRST_MODIFIER_PROPERTY)
        return false;
    for (const char *dot = strchr(instruction->opcode, '.'); dot; dot = strchr(dot + 1, '.'))
        if (part_has(dot + 1, properties))
            return true;
    return false;
}
