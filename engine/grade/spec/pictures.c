#include "engine/grade/spec/pictures.h"

#include "engine/report/picture_names.h"

/* Of item `number` of the list on top of the stack. */
static const char *known_name(lua_State *lua, int number)
{
    if (lua_rawgeti(lua, -1, number) != LUA_TSTRING)
        script_error(lua, "pictures", "pictures is a list of names, such as { \"banks\" }");
    const char *name = lua_tostring(lua, -1);
    int index = picture_find(name);
    if (index < 0)
        script_error(lua, name, "there is no picture \"%s\". The pictures are: %s", name,
                     script_push_owned(lua, g_strjoinv(", ", (char **)picture_names)));
    lua_pop(lua, 1);
    return picture_names[index];
}

GStrv pictures_read(lua_State *lua)
{
    if (!script_has(lua, -1, "pictures"))
        return NULL;
    int count = script_push_list(lua, -1, "pictures");
    /* An error would jump past the freeing of a list, so all are checked before it is made. */
    for (int i = 1; i <= count; i++)
        known_name(lua, i);
    GStrv names = g_new0(char *, count + 1);
    for (int i = 1; i <= count; i++)
        names[i - 1] = g_strdup(known_name(lua, i));
    lua_pop(lua, 1);
    return names;
}
