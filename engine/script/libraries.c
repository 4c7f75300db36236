/* The standard library as scripts see it. What reaches outside is left out; what depends on the
 * machine, or escapes the instruction limit, is replaced. */
#include "engine/base/random.h"
#include "engine/script/state.h"

#include <lualib.h>
#include <string.h>

/* Numbers, then strings, then the rest by type. */
static int key_precedes(lua_State *lua)
{
    int first = lua_type(lua, 1), second = lua_type(lua, 2);
    if (first == second && first == LUA_TSTRING)
        lua_pushboolean(lua, strcmp(lua_tostring(lua, 1), lua_tostring(lua, 2)) < 0);
    else if (first == second && first == LUA_TNUMBER)
        lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPLT));
    else
        lua_pushboolean(lua, first < second);
    return 1;
}

/* Upvalues: the sorted keys, and how many have been visited. */
static int next_sorted(lua_State *lua)
{
    lua_Integer visited = lua_tointeger(lua, lua_upvalueindex(2));
    while (lua_geti(lua, lua_upvalueindex(1), ++visited) != LUA_TNIL) {
        lua_pushinteger(lua, visited);
        lua_replace(lua, lua_upvalueindex(2));
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, 1) != LUA_TNIL)
            return 2;
        lua_pop(lua, 2);
    }
    return 1;
}

/* Lua's own order depends on addresses. The upvalue is table.sort. */
static int sorted_pairs(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    lua_newtable(lua);
    lua_pushnil(lua);
    for (lua_Integer count = 1; lua_next(lua, 1); count++) {
        lua_pop(lua, 1);
        lua_pushvalue(lua, -1);
        lua_seti(lua, 2, count);
    }
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, 2);
    lua_pushcfunction(lua, key_precedes);
    lua_call(lua, 2, 0);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_sorted, 2);
    lua_pushvalue(lua, 1);
    return 2;
}

static int seeded_random(lua_State *lua)
{
    uint64_t bits = script_random(lua);
    int arguments = lua_gettop(lua);
    if (arguments == 0) {
        lua_pushnumber(lua, random_fraction(bits));
        return 1;
    }
    lua_Integer low = arguments > 1 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer high = luaL_checkinteger(lua, MIN(arguments, 2));
    luaL_argcheck(lua, low <= high, 1, "the interval is empty");
    uint64_t span = (uint64_t)high - (uint64_t)low;
    /* A seed must give the numbers that it always has, and those came from a fraction. */
    uint64_t step = span < UINT64_C(1) << 53
                        ? (uint64_t)(random_fraction(bits) * (double)(span + 1))
                        : random_up_to(bits, span);
    uint64_t drawn = (uint64_t)low + step;
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

/* Finalisers run with hooks off. The upvalue is the real setmetatable. */
static int setmetatable_without_finaliser(lua_State *lua)
{
    lua_settop(lua, 2);
    lua_pushliteral(lua, "__gc");
    if (lua_istable(lua, 2) && lua_rawget(lua, 2) != LUA_TNIL)
        script_error(lua, NULL, "scripts may not use __gc");
    lua_settop(lua, 2);
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static bool push_module_path(lua_State *lua, const char *name)
{
    const GPtrArray *folders = script_state(lua)->folders;
    for (guint i = 0; i < folders->len; i++) {
        const char *path = lua_pushfstring(lua, "%s/%s.lua", (char *)folders->pdata[i], name);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
        lua_pop(lua, 1);
    }
    return false;
}

/* The upvalue is the table of modules already loaded. */
static int require_module(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    if (lua_getfield(lua, lua_upvalueindex(1), name) != LUA_TNIL)
        return 1;
    if (strpbrk(name, "./") || !push_module_path(lua, name))
        script_error(lua, NULL, "there is no %s.lua in this folder or in labs/", name);
    script_run_file(lua, lua_tostring(lua, -1));
    lua_pushvalue(lua, -1);
    lua_setfield(lua, lua_upvalueindex(1), name);
    return 1;
}

/* Sets a global to `function`, with the value on top as its upvalue. */
static void set_closure(lua_State *lua, const char *name, lua_CFunction function)
{
    lua_pushcclosure(lua, function, 1);
    lua_setglobal(lua, name);
}

void script_open_libraries(lua_State *lua)
{
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_STRLIBNAME, luaopen_string},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_MATHLIBNAME, luaopen_math},
        {LUA_UTF8LIBNAME, luaopen_utf8},
    };
    /* An xpcall handler for the instruction limit would run inside the hook, so without it. */
    static const char *const removed[] = {"dofile", "loadfile", "load",          "print",
                                          "warn",   "xpcall",   "collectgarbage"};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    for (size_t i = 0; i < G_N_ELEMENTS(removed); i++) {
        lua_pushnil(lua);
        lua_setglobal(lua, removed[i]);
    }

    lua_getglobal(lua, LUA_MATHLIBNAME);
    lua_pushcfunction(lua, seeded_random);
    lua_setfield(lua, -2, "random");
    lua_pushnil(lua);
    lua_setfield(lua, -2, "randomseed");

    lua_getglobal(lua, LUA_TABLIBNAME);
    lua_getfield(lua, -1, "sort");
    set_closure(lua, "pairs", sorted_pairs);
    lua_getglobal(lua, "setmetatable");
    set_closure(lua, "setmetatable", setmetatable_without_finaliser);
    lua_newtable(lua);
    set_closure(lua, "require", require_module);

    lua_pushglobaltable(lua);
    script_make_strict(lua, -1, "there is no variable or function \"%s\".");
    lua_settop(lua, 0);
}
