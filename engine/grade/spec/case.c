#include "engine/grade/spec/case.h"

#include "engine/base/text.h"

#include <string.h>

double case_read_points(lua_State *lua, double fallback)
{
    double points = script_number(lua, -1, "points", fallback);
    if (points < 0 && script_has(lua, -1, "points"))
        script_error(lua, "points", "points cannot be negative");
    return points;
}

/* A case's fields are the author's to choose, so only near misses of ours can be refused. */
static void check_key(lua_State *lua, const char *key)
{
    static const char *const guarded[] = {"points", "hidden", NULL};
    const char *meant = strlen(key) >= strlen("point") ? text_closest(key, guarded) : NULL;
    if (g_strcmp0(meant, "hidden") == 0 && lua_isboolean(lua, -1))
        script_error(lua, key, "put hidden cases in hidden.lua, which students do not get");
    if (g_strcmp0(meant, "points") == 0 && !g_str_equal(key, meant))
        script_error(lua, key, "a case has no field \"%s\". Did you mean \"points\"?", key);
}

/* Where "key =" is first written; the end of the script if it never is. */
static size_t place_in_script(const char *key, const char *script)
{
    size_t length = strlen(key);
    for (const char *at = script; *at; at++) {
        bool starts_word = at == script || !(g_ascii_isalnum(at[-1]) || at[-1] == '_');
        if (starts_word && strncmp(at, key, length) == 0 &&
            at[length + strspn(at + length, " ")] == '=')
            return (size_t)(at - script);
    }
    return strlen(script);
}

/* A table has no order, so the script's is used. */
static int compare_keys(const void *a, const void *b, void *script)
{
    size_t first = place_in_script(*(char *const *)a, script),
           second = place_in_script(*(char *const *)b, script);
    return first == second ? text_compare(a, b) : first < second ? -1 : 1;
}

static GStrv list_plain_fields(lua_State *lua)
{
    GPtrArray *keys = g_ptr_array_new();
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        bool is_plain = lua_isstring(lua, -1) || lua_isboolean(lua, -1);
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : NULL;
        if (key && is_plain && !g_str_equal(key, "points") && !g_str_equal(key, "name"))
            g_ptr_array_add(keys, g_strdup(key));
    }
    g_ptr_array_sort_with_data(keys, compare_keys, (char *)script_text(lua, 0));
    g_ptr_array_add(keys, NULL);
    return (GStrv)g_ptr_array_free(keys, FALSE);
}

/* "rows = 3, cols = 5" */
static char *describe(lua_State *lua, GStrv fields, guint number)
{
    if (!*fields)
        return g_strdup_printf("case %u", number);
    GString *text = g_string_new(NULL);
    for (char **key = fields; *key; key++) {
        lua_getfield(lua, -1, *key);
        g_string_append_printf(text, text->len ? ", %s = %s" : "%s = %s", *key,
                               luaL_tolstring(lua, -1, NULL));
        lua_pop(lua, 2);
    }
    return g_string_free(text, FALSE);
}

CaseSpec *case_read(lua_State *lua, GPtrArray *cases)
{
    if (!lua_istable(lua, -1))
        script_error(lua, "cases", "each case must be a table, such as { n = 1000 }");
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        if (lua_type(lua, -2) == LUA_TSTRING)
            check_key(lua, lua_tostring(lua, -2));

    CaseSpec *entry = g_new0(CaseSpec, 1);
    g_ptr_array_add(cases, entry);
    entry->table = script_keep(lua, -1);
    const char *name = script_string(lua, -1, "name", NULL);
    entry->fields = list_plain_fields(lua);
    entry->name = name ? g_strdup(name) : describe(lua, entry->fields, cases->len);
    entry->points = case_read_points(lua, 1);
    const char *model = script_string(lua, -1, "model", NULL);
    entry->model = model ? script_find_model(lua, model) : NULL;
    entry->gpu_count = (int)script_integer(lua, -1, "gpus", 0, 1, MAX_GPUS);
    return entry;
}

const CaseSpec *case_find_or_read(lua_State *lua, GPtrArray *cases)
{
    for (guint i = 0; i < cases->len; i++) {
        const CaseSpec *entry = cases->pdata[i];
        script_push_kept(lua, entry->table);
        bool same = lua_rawequal(lua, -1, -2);
        lua_pop(lua, 1);
        if (same)
            return entry;
    }
    return case_read(lua, cases);
}

void case_free(void *pointer)
{
    g_free(((CaseSpec *)pointer)->name);
    g_strfreev(((CaseSpec *)pointer)->fields);
    g_free(pointer);
}
