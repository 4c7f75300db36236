#include "engine/grade/judge/judging.h"

#include "engine/grade/judge/record.h"

#include <math.h>

Exact judging_pop_number(lua_State *lua, const Judging *judging, const char *field)
{
    if (lua_type(lua, -1) != LUA_TNUMBER)
        script_error(lua, judging->spec->name, "the %s of \"%s\" gave %s, not a number", field,
                     judging->spec->name, luaL_typename(lua, -1));
    Exact number = exact_number(lua, -1);
    lua_pop(lua, 1);
    return number;
}

int judging_push_field(lua_State *lua, const Judging *judging, const char *name)
{
    script_push_kept(lua, judging->spec->table);
    int type = lua_getfield(lua, -1, name);
    lua_remove(lua, -2);
    return type;
}

const char *judging_text_field(lua_State *lua, const Judging *judging, const char *name)
{
    judging_push_field(lua, judging, name);
    const char *text = lua_tostring(lua, -1);
    lua_pop(lua, 1);
    return text;
}

Exact judging_number_field(lua_State *lua, const Judging *judging, const char *name)
{
    int type = judging_push_field(lua, judging, name);
    if (type == LUA_TNIL) {
        lua_pop(lua, 1);
        return NAN;
    }
    if (type == LUA_TFUNCTION) {
        script_push_kept(lua, judging->spec->subject->table);
        record_push(lua, judging->trial);
        lua_call(lua, 2, 1);
    }
    Exact number = judging_pop_number(lua, judging, name);
    if (isnan(number))
        script_error(lua, judging->spec->name, "the %s of \"%s\" is NaN", name,
                     judging->spec->name);
    return number;
}

void judging_conclude(lua_State *lua, const Judging *judging, bool passed, double fraction)
{
    Check *result = judging->result;
    result->status = passed ? STATUS_PASSED : STATUS_FAILED;
    result->score = passed ? 1 : isnan(fraction) ? 0 : CLAMP(fraction, 0, 1);
    if (!passed)
        result->advice = g_strdup(judging_text_field(lua, judging, "advice"));
}

void judging_apply_limits(lua_State *lua, const Judging *judging, Exact value, Exact least,
                          Exact most)
{
    bool passed = (isnan(least) || value >= least) && (isnan(most) || value <= most);
    Exact zero_at = judging_number_field(lua, judging, "zero_at"),
          missed = value > most ? most : least;
    bool towards_zero = (value - missed) * (zero_at - missed) > 0;
    judging_conclude(lua, judging, passed,
                     towards_zero ? (zero_at - value) / (zero_at - missed) : 0);
    judging->result->value = value;
}
