/* The tree of DWARF's entries, with the attributes that matter here and nothing yet made of them.
 */
#pragma once

#include "engine/dwarf/section.h"

typedef enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUM = 0x04,
    TAG_PARAMETER = 0x05,
    TAG_BLOCK = 0x0b,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_INLINED = 0x1d,
    TAG_SUBRANGE = 0x21,
    TAG_BASE_TYPE = 0x24,
    TAG_CONST = 0x26,
    TAG_ENUMERATOR = 0x28,
    TAG_FUNCTION = 0x2e,
    TAG_VARIABLE = 0x34,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
    TAG_RVALUE_REFERENCE = 0x42,
} DwarfTag;

/*    id              DWARF's code */
#define DWARF_ATTRIBUTES(X)  \
    X(LOCATION, 0x02)        \
    X(NAME, 0x03)            \
    X(BYTE_SIZE, 0x0b)       \
    X(BIT_OFFSET, 0x0c)      \
    X(BIT_SIZE, 0x0d)        \
    X(LOW_PC, 0x11)          \
    X(HIGH_PC, 0x12)         \
    X(CONSTANT, 0x1c)        \
    X(UPPER_BOUND, 0x2f)     \
    X(ORIGIN, 0x31)          \
    X(COUNT, 0x37)           \
    X(MEMBER_LOCATION, 0x38) \
    X(FILE, 0x3a)            \
    X(LINE, 0x3b)            \
    X(ENCODING, 0x3e)        \
    X(SPECIFICATION, 0x47)   \
    X(TYPE, 0x49)            \
    X(CALL_FILE, 0x58)       \
    X(CALL_LINE, 0x59)

#define AS_ENUM(id, code) AT_##id,
typedef enum { DWARF_ATTRIBUTES(AS_ENUM) AT_UNWANTED } DwarfAttribute;
#undef AS_ENUM

typedef struct {
    DwarfAttribute attribute;
    uint64_t number; /* a reference is an offset in the section */
    const char *text;
    ByteReader block; /* `at` is NULL unless it is one */
} DwarfDatum;

typedef struct DwarfEntry DwarfEntry;
struct DwarfEntry {
    DwarfTag tag;
    DwarfEntry *first_child, *next;
    guint count;
    DwarfDatum data[];
};

typedef struct {
    DwarfEntry *first; /* of the compilation units; may be NULL */
    GHashTable *by_offset;
} DwarfEntries;

/* The entries point into the sections. Clear them even after an error. */
bool entries_read(const Sections *sections, DwarfEntries *entries, GError **error);
void entries_clear(DwarfEntries *entries);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DwarfEntries, entries_clear)

/* The entry's own, or NULL. */
const DwarfDatum *entry_datum(const DwarfEntry *entry, DwarfAttribute attribute);
/* The declaration that it is an instance of, or NULL. */
const DwarfEntry *entry_origin(const DwarfEntries *entries, const DwarfEntry *entry);
/* Its own, or else its origin's. */
const DwarfDatum *entry_inherited(const DwarfEntries *entries, const DwarfEntry *entry,
                                  DwarfAttribute attribute);

/* Inherited too. They give 0 or NULL for what is missing. */
uint64_t entry_number(const DwarfEntries *entries, const DwarfEntry *entry,
                      DwarfAttribute attribute);
const char *entry_name(const DwarfEntries *entries, const DwarfEntry *entry);
const DwarfEntry *entry_type(const DwarfEntries *entries, const DwarfEntry *entry);
