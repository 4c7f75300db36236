#include "engine/grade/judge/record.h"
#include "engine/report/figures.h"

/* What the script itself put there comes first. */
static void offer_number(lua_State *lua, const char *name, double value)
{
    if (!script_has(lua, -1, name))
        script_set_number(lua, name, value);
}

static void set_figures(lua_State *lua, const Totals *totals, bool of_one_line)
{
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        offer_number(lua, counter_name(id), (double)totals->counters.values[id]);
    for (const Figure *figure = figures; figure->name; figure++)
        if (figure->blame || !of_one_line)
            offer_number(lua, figure->name, figure->value(totals));
    script_make_strict(lua, -1, "there is no figure \"%s\".");
}

static void set_shape(lua_State *lua, const char *name, Dim3 shape)
{
    const uint32_t sizes[] = {shape.x, shape.y, shape.z};
    lua_newtable(lua);
    for (int i = 0; i < 3; i++) {
        script_set_number(lua, (const char *[]){"x", "y", "z"}[i], sizes[i]);
        lua_pushinteger(lua, sizes[i]);
        lua_seti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, name);
}

static void push_launch(lua_State *lua, Profile *profile)
{
    lua_newtable(lua);
    script_set_string(lua, "kernel", profile->kernel);
    script_set_number(lua, "gpu", profile->gpu);
    script_set_string(lua, "occupancy_limit", occupancy_limit_name(profile->occupancy.limit));
    script_set_string(lua, "bottleneck", profile->bottleneck);
    set_shape(lua, "grid", profile->grid);
    set_shape(lua, "block", profile->block);
    lua_newtable(lua);
    for (guint i = 0; i < profile->lines->len; i++) {
        const LineProfile *line = &g_array_index(profile->lines, LineProfile, i);
        lua_newtable(lua);
        script_set_number(lua, "line", line->line);
        set_figures(lua, &(Totals){.counters = line->counters}, true);
        lua_seti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, "lines");
    Totals totals = totals_of(&profile, 1);
    set_figures(lua, &totals, false);
}

void record_push(lua_State *lua, const Trial *trial)
{
    script_push_kept(lua, trial->record);
    if (script_has(lua, -1, "launches"))
        return;
    lua_newtable(lua);
    for (guint i = 0; i < trial->launches->len; i++) {
        push_launch(lua, trial->launches->pdata[i]);
        lua_seti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, "launches");
    Totals totals = totals_of((Profile **)trial->launches->pdata, trial->launches->len);
    set_figures(lua, &totals, false);
}
