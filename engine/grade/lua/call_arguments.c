/* Turns a call's Lua arguments into buffers and register values. */
#include "engine/grade/lua/call_arguments.h"

#include <string.h>

#define PLACES_KEY "places of arrays"

/* Pushes a weak table from arrays to where they are to be: a kind, plus PLACE_STEP times a GPU. */
enum { PLACE_STEP = 16 };

static void push_places(lua_State *lua)
{
    if (luaL_getsubtable(lua, LUA_REGISTRYINDEX, PLACES_KEY))
        return;
    lua_newtable(lua);
    script_set_string(lua, "__mode", "k");
    lua_setmetatable(lua, -2);
}

/* An input is copied, so that one array can be put in several places. */
static int place(lua_State *lua, MemoryKind kind, lua_Integer gpu)
{
    const Array *array = array_check(lua, 1);
    if (array->role == ROLE_INPUT)
        memcpy(array_push(lua, array->type, array->shape)->data, array->data, array_bytes(array));
    else
        lua_pushvalue(lua, 1);
    push_places(lua);
    lua_pushvalue(lua, -2);
    lua_pushinteger(lua, kind + PLACE_STEP * gpu);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
    return 1;
}

int program_pinned(lua_State *lua)
{
    return place(lua, MEMORY_PINNED, 0);
}

int program_managed(lua_State *lua)
{
    return place(lua, MEMORY_MANAGED, 0);
}

int program_on_device(lua_State *lua)
{
    lua_Integer gpu = luaL_optinteger(lua, 2, 0);
    int count = trial_current(lua, "on_device")->device->gpu_count;
    if (gpu < 0 || gpu >= count)
        script_error(lua, NULL, "there is no GPU %d: \"gpus\" is %d, and they count from 0",
                     (int)gpu, count);
    return place(lua, MEMORY_DEVICE, gpu);
}

/* Takes the array on top, and leaves it there with the room for its new contents. */
static bool add_buffer(lua_State *lua, CallArguments *given, const char *name)
{
    Array *array = array_test(lua, -1);
    if (!array)
        return false;
    if (given->entry.buffer_count == MAX_CALL_BUFFERS)
        script_error(lua, NULL, "a call takes at most %d arrays", MAX_CALL_BUFFERS);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    push_places(lua);
    lua_pushvalue(lua, -2);
    lua_rawget(lua, -2);
    int where = (int)lua_tointeger(lua, -1);
    lua_pop(lua, 2);
    bool unwritten = array->role == ROLE_OUTPUT || array->role == ROLE_SCRATCH;
    if (unwritten)
        array_poison(array);
    g_strlcpy(array->name, name, sizeof array->name);
    given->arrays[given->entry.buffer_count] = array;
    given->buffers[given->entry.buffer_count++] = (HostBuffer){
        .name = array->name,
        .kind = where % PLACE_STEP,
        .gpu = where / PLACE_STEP,
        .before = array->data,
        .after = lua_newuserdatauv(lua, array_bytes(array), 0),
        .bytes = array_bytes(array),
        .element_bytes = (int)element_bytes(array->type),
        .unwritten = unwritten,
    };
    return true;
}

static bool read_list(lua_State *lua, CallArguments *given, const char *name,
                      HostArgument *argument)
{
    int list = lua_gettop(lua);
    if (!lua_istable(lua, list))
        return false;
    *argument =
        (HostArgument){ARGUMENT_LIST, 0, given->entry.buffer_count, (int)lua_rawlen(lua, list)};
    for (int i = 0; i < argument->count; i++) {
        char item[sizeof((Array *)0)->name];
        g_snprintf(item, sizeof item, "%s[%d]", name, i);
        lua_rawgeti(lua, list, i + 1);
        if (!add_buffer(lua, given, item))
            return false;
    }
    return true;
}

static bool read_number(lua_State *lua, ElementType type, HostArgument *argument)
{
    if (!lua_isboolean(lua, -1) && lua_type(lua, -1) != LUA_TNUMBER)
        return false;
    double value = lua_isboolean(lua, -1) ? lua_toboolean(lua, -1) : lua_tonumber(lua, -1), stored;
    element_store(type, &value, &argument->bits, 1);
    element_load(type, &argument->bits, &stored, 1);
    if (element_is_float(type)) {
        argument->kind = ARGUMENT_REAL;
        return type == ELEMENT_F32 || type == ELEMENT_F64;
    }
    if (stored < 0)
        argument->bits = (uint64_t)(int64_t)stored;
    return stored == value;
}

static bool read_argument(lua_State *lua, CallArguments *given, const Parameter *parameter,
                          HostArgument *argument)
{
    if (parameter->passing == PASS_NUMBER)
        return read_number(lua, parameter->element, argument);
    if (parameter->passing != PASS_POINTER)
        return false;
    if (lua_isboolean(lua, -1))
        return !lua_toboolean(lua, -1);
    if (parameter->pointer_depth > 1)
        return read_list(lua, given, parameter->name, argument);
    *argument = (HostArgument){ARGUMENT_BUFFER, 0, given->entry.buffer_count, 1};
    return add_buffer(lua, given, parameter->name);
}

CallArguments *program_push_arguments(lua_State *lua, const Signature *signature)
{
    CallArguments *given = memset(lua_newuserdatauv(lua, sizeof *given, 0), 0, sizeof *given);
    int count = script_push_list(lua, 1, "args"), list = lua_gettop(lua), reals = 0;
    if (count != signature->count || count > HOST_MAX_ARGUMENTS)
        script_error(lua, NULL, "args has %d values (at most %d), for %s", count,
                     HOST_MAX_ARGUMENTS, signature->text);
    given->entry = (HostEntry){given->buffers, 0, given->arguments, count};
    trial_push_record(lua);
    luaL_getsubtable(lua, -1, "args");
    int recorded = lua_gettop(lua);
    for (int i = 0; i < count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        luaL_checkstack(lua, LUA_MINSTACK, NULL);
        lua_geti(lua, list, i + 1);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, recorded, parameter->name);
        if (!read_argument(lua, given, parameter, &given->arguments[i]))
            script_error(lua, NULL, "argument %d, %s, does not fit \"%s %s\"", i + 1,
                         luaL_tolstring(lua, -1, NULL), parameter->type, parameter->name);
        reals += given->arguments[i].kind == ARGUMENT_REAL;
    }
    if (reals > HOST_MAX_REAL_ARGUMENTS)
        script_error(lua, NULL, "a call takes at most %d floating-point numbers",
                     HOST_MAX_REAL_ARGUMENTS);
    return given;
}
