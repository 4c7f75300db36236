#include "engine/grade/spec/hint.h"

/* The key comes from the text, so hints can be reordered, and a reworded one counts as new. */
static void add_hint(lua_State *lua, GPtrArray *hints, const char *when)
{
    enum { KEY_DIGITS = 8 };
    if (lua_type(lua, -1) != LUA_TSTRING)
        script_error(lua, "hints", "a hint is a string, or { when = \"race\", \"text\" }");
    const char *text = lua_tostring(lua, -1);
    Hint hint = {.key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1),
                 .when = g_strdup(when),
                 .text = g_strdup(text)};
    hint.key[KEY_DIGITS] = '\0';
    g_ptr_array_add(hints, g_memdup2(&hint, sizeof hint));
}

static void check_group(lua_State *lua)
{
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "when";
        if (!g_str_equal(key, "when"))
            script_error(lua, key, "a hint has no field \"%s\". Did you mean \"when\"?", key);
    }
    if (!script_has(lua, -1, "when") || lua_rawlen(lua, -1) == 0)
        script_error(lua, "hints", "a hint in braces needs \"when\" and at least one text");
}

void hint_read(lua_State *lua, GPtrArray *hints)
{
    if (!lua_istable(lua, -1)) {
        add_hint(lua, hints, NULL);
        return;
    }
    check_group(lua);
    int group = lua_gettop(lua), diagnoses = script_push_list(lua, group, "when");
    for (lua_Unsigned text = 1; text <= lua_rawlen(lua, group); text++) {
        for (int i = 1; i <= diagnoses; i++) {
            if (lua_rawgeti(lua, group + 1, i) != LUA_TSTRING)
                script_error(lua, "when", "\"when\" is a diagnosis or a list of them");
            lua_rawgeti(lua, group, (lua_Integer)text);
            add_hint(lua, hints, lua_tostring(lua, -2));
            lua_pop(lua, 2);
        }
    }
    lua_pop(lua, 1);
}

void hint_free(void *pointer)
{
    Hint *hint = pointer;
    g_free(hint->key);
    g_free(hint->when);
    g_free(hint->text);
    g_free(hint);
}
