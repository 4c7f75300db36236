#include "engine/dwarf/type.h"

#include <inttypes.h>
#include <string.h>

enum { POINTER_BYTES = 8 };

struct DwarfTypes {
    GPtrArray *types;
    GStringChunk *names;
    GHashTable *derived; /* "KIND TARGET COUNT" to the pointer or array made of that target */
};

static void type_free(void *type)
{
    g_array_unref(((DwarfType *)type)->members);
    g_free(type);
}

DwarfTypes *dwarf_types_new(void)
{
    DwarfTypes *types = g_new(DwarfTypes, 1);
    *types = (DwarfTypes){g_ptr_array_new_with_free_func(type_free), g_string_chunk_new(4096),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return types;
}

void dwarf_types_free(DwarfTypes *types)
{
    g_ptr_array_unref(types->types);
    g_string_chunk_free(types->names);
    g_hash_table_unref(types->derived);
    g_free(types);
}

const GPtrArray *dwarf_types_list(const DwarfTypes *types)
{
    return types->types;
}

const char *dwarf_types_keep_name(DwarfTypes *types, const char *name)
{
    return name ? g_string_chunk_insert_const(types->names, name) : NULL;
}

DwarfType *dwarf_types_add(DwarfTypes *types, DwarfTypeKind kind, const char *name, uint64_t bytes)
{
    DwarfType *type = g_new(DwarfType, 1);
    *type = (DwarfType){
        .kind = kind, .bytes = bytes, .members = g_array_new(FALSE, TRUE, sizeof(DwarfMember))};
    type->name = type->plain_name = dwarf_types_keep_name(types, name);
    g_ptr_array_add(types->types, type);
    return type;
}

/* The members are shared, since those of a struct that points to itself may be still to come. */
const DwarfType *dwarf_types_rename(DwarfTypes *types, const DwarfType *type, const char *name)
{
    DwarfType *renamed = g_memdup2(type, sizeof *type);
    renamed->name = dwarf_types_keep_name(types, name);
    g_array_ref(renamed->members);
    g_ptr_array_add(types->types, renamed);
    return renamed;
}

static char *derived_name(DwarfTypeKind kind, const DwarfType *target, uint64_t count)
{
    const char *name = target->name;
    const char *sizes = target->kind == DWARF_ARRAY ? strchrnul(name, '[') : strchr(name, '\0');
    int stem = (int)(sizes - name);
    char sign = kind == DWARF_POINTER ? '*' : '&';
    if (kind == DWARF_ARRAY)
        return count ? g_strdup_printf("%.*s[%" PRIu64 "]%s", stem, name, count, sizes)
                     : g_strdup_printf("%.*s[]%s", stem, name, sizes);
    if (*sizes)
        return g_strdup_printf("%.*s (%c)%s", stem, name, sign, sizes);
    return g_strdup_printf(g_str_has_suffix(name, "*") ? "%s%c" : "%s %c", name, sign);
}

static const DwarfType *derive(DwarfTypes *types, DwarfTypeKind kind, const DwarfType *target,
                               uint64_t count)
{
    g_autofree char *key = g_strdup_printf("%d %p %" PRIu64, kind, (const void *)target, count);
    DwarfType *type = g_hash_table_lookup(types->derived, key);
    if (type)
        return type;
    g_autofree char *name = derived_name(kind, target, count);
    type = dwarf_types_add(types, kind, name,
                           kind == DWARF_ARRAY ? count * target->bytes : POINTER_BYTES);
    type->target = target;
    type->count = count;
    g_hash_table_insert(types->derived, g_steal_pointer(&key), type);
    return type;
}

const DwarfType *dwarf_types_pointer_to(DwarfTypes *types, const DwarfType *target)
{
    return derive(types, DWARF_POINTER, target, 0);
}

const DwarfType *dwarf_types_reference_to(DwarfTypes *types, const DwarfType *target)
{
    return derive(types, DWARF_REFERENCE, target, 0);
}

const DwarfType *dwarf_types_array_of(DwarfTypes *types, const DwarfType *element, uint64_t count)
{
    return derive(types, DWARF_ARRAY, element, count);
}

bool dwarf_find_member(const DwarfType *type, const char *name, DwarfMember *found)
{
    for (guint i = 0; type->kind == DWARF_STRUCT && i < type->members->len; i++) {
        const DwarfMember *member = dwarf_member_at(type, i);
        if (g_strcmp0(member->name, name) == 0) {
            *found = *member;
            return true;
        }
        if (!member->name && dwarf_find_member(member->type, name, found)) {
            found->offset += member->offset;
            return true;
        }
    }
    return false;
}

static const DwarfMember *member_holding(const DwarfType *type, uint64_t offset)
{
    for (guint i = 0; type->kind == DWARF_STRUCT && i < type->members->len; i++) {
        const DwarfMember *member = dwarf_member_at(type, i);
        if (offset - member->offset < member->type->bytes)
            return member;
    }
    return NULL;
}

char *dwarf_path_to(const DwarfType *type, uint64_t offset)
{
    GString *path = g_string_new(NULL);
    for (;;) {
        const DwarfMember *member = member_holding(type, offset);
        if (type->kind == DWARF_ARRAY && type->target->bytes > 0) {
            type = type->target;
            g_string_append_printf(path, "[%" PRIu64 "]", offset / type->bytes);
            offset %= type->bytes;
        } else if (member && !g_str_has_prefix(member->name ?: "", "__")) { /* as in __half */
            if (member->name)
                g_string_append_printf(path, ".%s", member->name);
            type = member->type;
            offset -= member->offset;
        } else {
            return g_string_free(path, FALSE);
        }
    }
}
