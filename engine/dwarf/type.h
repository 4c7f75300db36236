/* The types of C++ as the compiler describes them. Typedefs and qualifiers are seen through: they
 * change only a type's name. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    DWARF_VOID,
    DWARF_BOOL,
    DWARF_SIGNED,
    DWARF_UNSIGNED,
    DWARF_FLOAT,
    DWARF_ENUM,
    DWARF_POINTER,
    DWARF_REFERENCE,
    DWARF_ARRAY,
    DWARF_STRUCT, /* also a class or a union */
} DwarfTypeKind;

typedef struct DwarfType DwarfType;

/* Of a struct or, with only `name` and `value`, of an enum. */
typedef struct {
    /* NULL for a base class or an unnamed union, whose members are the struct's. */
    const char *name;
    const DwarfType *type;
    uint64_t offset;
    uint32_t first_bit, bits; /* of a bit-field, from the low end of its type; else both 0 */
    int64_t value;
} DwarfMember;

struct DwarfType {
    DwarfTypeKind kind;
    const char *name;       /* as declared: "const float *", "float[16][17]", "half" */
    const char *plain_name; /* without its own typedefs and qualifiers: "__half" */
    uint64_t bytes;
    const DwarfType *target; /* what it points or refers to, or its element */
    uint64_t count;          /* of an array's elements; 0 if unknown */
    GArray *members;         /* DwarfMember; never NULL */
};

/* Owns types and names. */
typedef struct DwarfTypes DwarfTypes;

DwarfTypes *dwarf_types_new(void);
void dwarf_types_free(DwarfTypes *types);

/* DwarfType: all of them. */
const GPtrArray *dwarf_types_list(const DwarfTypes *types);

const char *dwarf_types_keep_name(DwarfTypes *types, const char *name);
/* A new type with no members, for the caller to fill in. */
DwarfType *dwarf_types_add(DwarfTypes *types, DwarfTypeKind kind, const char *name, uint64_t bytes);
/* The same type under another name. */
const DwarfType *dwarf_types_rename(DwarfTypes *types, const DwarfType *type, const char *name);

const DwarfType *dwarf_types_pointer_to(DwarfTypes *types, const DwarfType *target);
const DwarfType *dwarf_types_reference_to(DwarfTypes *types, const DwarfType *target);
const DwarfType *dwarf_types_array_of(DwarfTypes *types, const DwarfType *element, uint64_t count);

static inline const DwarfMember *dwarf_member_at(const DwarfType *type, guint index)
{
    return &g_array_index(type->members, DwarfMember, index);
}

/* Looks in base classes too, and counts `offset` from the start of `type`. */
bool dwarf_find_member(const DwarfType *type, const char *name, DwarfMember *found);

/* What follows a variable's name for the scalar that holds its byte `offset`: "[2][5]" or ".x". */
char *dwarf_path_to(const DwarfType *type, uint64_t offset);
