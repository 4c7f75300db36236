/* Makes types of DWARF's entries, each once and only when it is asked for. */
#pragma once

#include "engine/dwarf/entry.h"
#include "engine/dwarf/type.h"

typedef struct {
    const DwarfEntries *entries;
    DwarfTypes *types;
    GHashTable *made; /* DwarfEntry to DwarfType */
} TypeReader;

/* The type that a variable, a member or a pointer has or points to; void if it names none. */
const DwarfType *type_reader_type_of(TypeReader *reader, const DwarfEntry *entry);
