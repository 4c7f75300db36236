#include "engine/grade/judge/figure.h"
#include "engine/grade/judge/record.h"

#include "engine/report/figures.h"

#include <math.h>
#include <string.h>

/* Calls the function on top as f(run, case). */
static void call_with_run(lua_State *lua, const Judging *judging, int results)
{
    record_push(lua, judging->trial);
    script_push_kept(lua, judging->spec->subject->table);
    lua_call(lua, 2, results);
}

static void set_message(Check *result, char *message)
{
    g_free(result->message);
    result->message = message;
}

static void judge_by_function(lua_State *lua, const Judging *judging)
{
    call_with_run(lua, judging, 3);
    if (!lua_isboolean(lua, -3) && lua_type(lua, -3) != LUA_TNUMBER)
        script_error(lua, judging->spec->name,
                     "the check of \"%s\" must give true, false or a fraction",
                     judging->spec->name);
    double fraction = lua_isboolean(lua, -3) ? lua_toboolean(lua, -3) : lua_tonumber(lua, -3);
    judging_conclude(lua, judging, fraction >= 1, fraction);
    /* `return ok, "what is wrong"` is the usual way to write one. */
    bool applies = judging->result->status == STATUS_FAILED || !lua_isboolean(lua, -3);
    if (applies && lua_isstring(lua, -2))
        set_message(judging->result, g_strdup(lua_tostring(lua, -2)));
    if (applies)
        judging->result->line = (int)CLAMP(lua_tointeger(lua, -1), 0, G_MAXINT);
}

typedef struct {
    const char *sign, *unit;
    bool is_time;
} Wording;

static Spelt spell(double value, Wording wording)
{
    if (wording.is_time)
        return spell_seconds(value);
    Spelt spelt = spell_number(g_str_equal(wording.sign, "%") ? 100 * value : value);
    g_strlcat(spelt.text, wording.sign, sizeof spelt.text);
    return spelt;
}

/* "8× the fewest sectors (counted); at most 1.1× allowed" */
static char *describe(const Check *result, Wording wording, double least, double most)
{
    Spelt value = spell(result->value, wording), low = spell(least, wording),
          high = spell(most, wording);
    bool looks_met = g_str_equal(value.text, low.text) || g_str_equal(value.text, high.text);
    GString *text = g_string_new(NULL);
    if (looks_met && result->status == STATUS_FAILED)
        g_string_append(text, result->value > most ? "just over " : "just under ");
    g_string_append(text, value.text);
    if (!wording.is_time && *wording.unit)
        g_string_append_printf(text, " %s", wording.unit);
    g_string_append_printf(text, " (%s); ", figure_kind_name(result->figure));
    if (isnan(least))
        g_string_append_printf(text, "at most %s allowed", high.text);
    else if (isnan(most))
        g_string_append_printf(text, "at least %s needed", low.text);
    else if (least == most)
        g_string_append_printf(text, "exactly %s needed", low.text);
    else
        g_string_append_printf(text, "from %s to %s needed", low.text, high.text);
    return g_string_free(text, FALSE);
}

static void judge_by_measure(lua_State *lua, const Judging *judging)
{
    const char *name = "";
    if (judging_push_field(lua, judging, "measure") == LUA_TFUNCTION) {
        call_with_run(lua, judging, 1);
    } else {
        name = lua_tostring(lua, -1);
        record_push(lua, judging->trial);
        lua_getfield(lua, -1, name);
    }
    Exact value = judging_pop_number(lua, judging, "measure");
    Exact least = judging_number_field(lua, judging, "at_least"),
          most = judging_number_field(lua, judging, "at_most");
    judging_apply_limits(lua, judging, value, least, most);

    const Figure *figure = figure_find(name);
    Wording wording = {.unit = judging_text_field(lua, judging, "unit"),
                       .sign = figure && figure->sign ? figure->sign : "",
                       .is_time = g_str_has_suffix(name, "seconds")};
    if (!wording.unit)
        wording.unit = figure ? figure->unit : luaL_gsub(lua, name, "_", " ");
    judging_push_field(lua, judging, "modelled");
    bool modelled = lua_toboolean(lua, -1) || wording.is_time || (figure && figure->is_modelled);
    Check *result = judging->result;
    result->figure = result->kind == CHECK_SPEED ? FIGURE_MEASURED
                     : modelled                  ? FIGURE_MODELLED
                                                 : FIGURE_COUNTED;
    if (figure && result->status == STATUS_FAILED && !result->advice)
        result->advice = g_strdup(figure->advice);
    set_message(result, describe(result, wording, least, most));
}

/* The line of the learner's file that has the most of a counter, or of a figure's waste. */
static int line_to_blame(const Trial *trial, const char *name)
{
    const Figure *figure = figure_find(name);
    CounterId counter = counter_find(name);
    if (counter == COUNTER_COUNT && !(figure && figure->blame))
        return 0;
    int worst_line = 0;
    double worst = 0;
    for (guint i = 0; i < trial->launches->len; i++) {
        const GArray *lines = ((Profile *)trial->launches->pdata[i])->lines;
        for (guint j = 0; j < lines->len; j++) {
            const LineProfile *line = &g_array_index(lines, LineProfile, j);
            double share = figure ? figure->blame(&(Totals){.counters = line->counters})
                                  : (double)line->counters.values[counter];
            if (share > worst && g_strcmp0(line->file, trial->session->report->file) == 0) {
                worst = share;
                worst_line = line->line;
            }
        }
    }
    return worst_line;
}

void judge_figure(lua_State *lua, void *data)
{
    const Judging *judging = data;
    if (judging_push_field(lua, judging, "check") == LUA_TFUNCTION)
        judge_by_function(lua, judging);
    else
        judge_by_measure(lua, judging);

    const char *blame = judging_text_field(lua, judging, "blame");
    if (blame) {
        record_push(lua, judging->trial);
        lua_getfield(lua, -1, blame); /* to refuse a misspelt one */
    }
    blame = blame ? blame : judging_text_field(lua, judging, "measure");
    Check *result = judging->result;
    result->topic = g_strdup(blame);
    /* Too little of a counter is no line's fault. */
    bool too_little = blame && counter_find(blame) < COUNTER_COUNT &&
                      !judging_text_field(lua, judging, "blame") &&
                      !(result->value > judging_number_field(lua, judging, "at_most"));
    if (blame && !too_little && result->status == STATUS_FAILED && result->line == 0)
        result->line = line_to_blame(judging->trial, blame);
}
