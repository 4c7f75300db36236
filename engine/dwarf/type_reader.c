#include "engine/dwarf/type_reader.h"

enum {
    ENCODING_BOOL = 2,
    ENCODING_FLOAT = 4,
    ENCODING_SIGNED = 5,
    ENCODING_SIGNED_CHAR = 6,
};

static DwarfType *add_named(TypeReader *reader, const DwarfEntry *entry, DwarfTypeKind kind)
{
    const char *name = entry_name(reader->entries, entry);
    /* A lambda's type has only its symbol for a name. */
    bool is_unnamed = !name || g_str_has_prefix(name, "_Z");
    return dwarf_types_add(reader->types, kind, is_unnamed ? "{...}" : name,
                           entry_number(reader->entries, entry, AT_BYTE_SIZE));
}

static DwarfTypeKind kind_of_encoding(uint64_t encoding)
{
    switch (encoding) {
    case ENCODING_BOOL: return DWARF_BOOL;
    case ENCODING_FLOAT: return DWARF_FLOAT;
    case ENCODING_SIGNED:
    case ENCODING_SIGNED_CHAR: return DWARF_SIGNED;
    default: return DWARF_UNSIGNED;
    }
}

/* A number, or the expression "add this number". */
static uint64_t member_offset(const DwarfEntry *entry)
{
    const DwarfDatum *location = entry_datum(entry, AT_MEMBER_LOCATION);
    if (!location || !location->block.at)
        return location ? location->number : 0;
    ByteReader expression = location->block;
    reader_fixed(&expression, 1);
    return reader_unsigned(&expression);
}

static DwarfMember read_member(TypeReader *reader, const DwarfEntry *entry)
{
    const DwarfEntries *entries = reader->entries;
    const char *name = entry_name(entries, entry);
    /* The compiler writes a base class as a member with a name of its own making. */
    bool is_base = name && g_str_has_prefix(name, "__b_");
    DwarfMember member = {.name = is_base ? NULL : dwarf_types_keep_name(reader->types, name),
                          .type = type_reader_type_of(reader, entry),
                          .offset = member_offset(entry),
                          .bits = (uint32_t)entry_number(entries, entry, AT_BIT_SIZE),
                          .value = (int64_t)entry_number(entries, entry, AT_CONSTANT)};
    /* DWARF counts a bit-field's place from the high end. */
    if (member.bits)
        member.first_bit = (uint32_t)(8 * member.type->bytes - member.bits -
                                      entry_number(entries, entry, AT_BIT_OFFSET));
    return member;
}

static const DwarfType *read_with_members(TypeReader *reader, const DwarfEntry *entry,
                                          DwarfTypeKind kind)
{
    DwarfType *type = add_named(reader, entry, kind);
    g_hash_table_insert(reader->made, (void *)entry, type);
    for (const DwarfEntry *child = entry->first_child; child; child = child->next) {
        if (child->tag != TAG_MEMBER && child->tag != TAG_INHERITANCE &&
            child->tag != TAG_ENUMERATOR)
            continue;
        DwarfMember member = read_member(reader, child);
        g_array_append_val(type->members, member);
    }
    return type;
}

/* `range` is the outermost of the dimensions that are left. */
static const DwarfType *read_array(TypeReader *reader, const DwarfEntry *array,
                                   const DwarfEntry *range)
{
    if (!range)
        return type_reader_type_of(reader, array);
    const DwarfDatum *last = entry_datum(range, AT_UPPER_BOUND);
    uint64_t count = last ? last->number + 1 : entry_number(reader->entries, range, AT_COUNT);
    return dwarf_types_array_of(reader->types, read_array(reader, array, range->next), count);
}

static const DwarfType *qualify(TypeReader *reader, const DwarfType *type, const char *qualifier)
{
    g_autofree char *name = type->kind == DWARF_POINTER
                                ? g_strconcat(type->name, qualifier, NULL)
                                : g_strconcat(qualifier, " ", type->name, NULL);
    return dwarf_types_rename(reader->types, type, name);
}

static const DwarfType *read_type(TypeReader *reader, const DwarfEntry *entry)
{
    DwarfTypes *types = reader->types;
    switch (entry->tag) {
    case TAG_BASE_TYPE:
        return add_named(reader, entry,
                         kind_of_encoding(entry_number(reader->entries, entry, AT_ENCODING)));
    case TAG_CLASS:
    case TAG_STRUCT:
    case TAG_UNION: return read_with_members(reader, entry, DWARF_STRUCT);
    case TAG_ENUM: return read_with_members(reader, entry, DWARF_ENUM);
    case TAG_ARRAY: return read_array(reader, entry, entry->first_child);
    case TAG_POINTER: return dwarf_types_pointer_to(types, type_reader_type_of(reader, entry));
    case TAG_RVALUE_REFERENCE:
    case TAG_REFERENCE: return dwarf_types_reference_to(types, type_reader_type_of(reader, entry));
    case TAG_TYPEDEF:
        return dwarf_types_rename(types, type_reader_type_of(reader, entry),
                                  entry_name(reader->entries, entry) ?: "{...}");
    case TAG_CONST: return qualify(reader, type_reader_type_of(reader, entry), "const");
    case TAG_VOLATILE: return qualify(reader, type_reader_type_of(reader, entry), "volatile");
    case TAG_RESTRICT: return type_reader_type_of(reader, entry);
    default: return dwarf_types_add(types, DWARF_VOID, "void", 0);
    }
}

const DwarfType *type_reader_type_of(TypeReader *reader, const DwarfEntry *entry)
{
    static const DwarfEntry nothing = {0};
    const DwarfEntry *described = entry_type(reader->entries, entry) ?: &nothing;
    const DwarfType *type = g_hash_table_lookup(reader->made, described);
    if (!type) {
        type = read_type(reader, described);
        g_hash_table_insert(reader->made, (void *)described, (void *)type);
    }
    return type;
}
