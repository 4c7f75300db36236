#include "ui/markdown/calculator.h"

#include "engine/base/error.h"
#include "engine/hardware/occupancy.h"
#include "engine/script/script.h"
#include "ui/markdown/question.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { MOST_INPUTS = 16, MOST_ROWS = 100, LONGEST_ROW = 2000, BAR_WIDTH = 20 };
#define SCRIPT_KEY "warpbook.calculator"

/* What scripts may call. */

static const GpuModel *check_model(lua_State *lua)
{
    return script_find_model(lua, luaL_checkstring(lua, 1));
}

static int check_range(lua_State *lua, int argument, int min, int max)
{
    lua_Integer value = luaL_checkinteger(lua, argument);
    luaL_argcheck(lua, value >= min && value <= max, argument, "out of range");
    return (int)value;
}

static int call_gpu_model(lua_State *lua)
{
    script_push_model(lua, check_model(lua));
    return 1;
}

static int call_occupancy(lua_State *lua)
{
    Occupancy result =
        occupancy_of(check_model(lua), check_range(lua, 2, 1, MAX_BLOCK_THREADS),
                     check_range(lua, 3, 0, MAX_THREAD_REGISTERS), check_range(lua, 4, 0, 1 << 24));
    lua_newtable(lua);
    script_set_number(lua, "blocks", result.blocks);
    script_set_number(lua, "warps", result.warps);
    script_set_number(lua, "max_warps", result.max_warps);
    script_set_string(lua, "limit", occupancy_limit_name(result.limit));
    lua_newtable(lua);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (result.blocks_by[limit] != INT_MAX)
            script_set_number(lua, occupancy_limit_name(limit), result.blocks_by[limit]);
    lua_setfield(lua, -2, "blocks_by");
    return 1;
}

static void open_library(lua_State *lua)
{
    lua_register(lua, "gpu_model", call_gpu_model);
    lua_register(lua, "occupancy", call_occupancy);
    lua_newtable(lua);
    for (size_t i = 0; i < gpu_model_count; i++) {
        lua_pushstring(lua, gpu_models[i].id);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setglobal(lua, "gpu_ids");
}

/* Inputs. */

static void clear_input(void *data)
{
    Input *input = data;
    g_free(input->name);
    g_free(input->label);
    g_free(input->unit);
    g_strfreev(input->choices);
}

bool input_set(Input *input, const char *text, GError **error)
{
    for (int i = 0; input->choices && input->choices[i]; i++) {
        if (g_ascii_strcasecmp(input->choices[i], text) == 0) {
            input->value = i;
            return true;
        }
    }
    if (input->choices) {
        g_autofree char *choices = g_strjoinv(", ", input->choices);
        return error_set(error, ERROR_USAGE, "%s is one of %s.", input->label, choices);
    }
    double number;
    if (!parse_number(text, &number) || number < input->min || number > input->max ||
        (input->whole && number != floor(number)))
        return error_set(error, ERROR_USAGE,
                         input->whole ? "%s is a whole number from %g to %g."
                                      : "%s is a number from %g to %g.",
                         input->label, input->min, input->max);
    input->value = number;
    return true;
}

void input_step(Input *input, int direction)
{
    if (input->choices) {
        int count = (int)g_strv_length(input->choices);
        input->value = ((int)input->value + direction + count) % count;
        return;
    }
    double next =
        input->factor != 0 && input->value != 0
            ? input->value * pow(input->factor, input->value > 0 ? direction : -direction)
            : (floor(direction * input->value / input->step + 1e-9) + 1) * direction * input->step;
    input->value = CLAMP(input->whole ? round(next) : next, input->min, input->max) + 0.0;
}

char *input_text(const Input *input)
{
    return input->choices ? g_strdup(input->choices[(int)input->value])
                          : g_strdup_printf("%.10g", input->value);
}

static void read_choices(lua_State *lua, int table, Input *input)
{
    int count = script_push_list(lua, table, "choices");
    if (count == 0)
        script_error(lua, "choices", "the input \"%s\" has no choices.", input->name);
    input->choices = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(lua, -1, i + 1);
        input->choices[i] = g_strdup(luaL_tolstring(lua, -1, NULL));
        lua_pop(lua, 2);
    }
}

static void read_input(lua_State *lua, Input *input)
{
    static const Field fields[] = {
        {"name", IS_STRING | IS_REQUIRED},
        {"default", IS_NUMBER | IS_STRING | IS_REQUIRED},
        {"label", IS_STRING},
        {"unit", IS_STRING},
        {"choices", IS_TABLE},
        {"min", IS_NUMBER},
        {"max", IS_NUMBER},
        {"step", IS_NUMBER},
        {"factor", IS_NUMBER},
        {"whole", IS_BOOLEAN},
        {NULL, 0},
    };
    int table = lua_gettop(lua);
    script_check_fields(lua, table, "an input", fields);
    input->name = g_strdup(script_string(lua, table, "name", NULL));
    input->label = g_strdup(script_string(lua, table, "label", input->name));
    input->unit = g_strdup(script_string(lua, table, "unit", ""));
    input->min = script_number(lua, table, "min", -G_MAXDOUBLE);
    input->max = script_number(lua, table, "max", G_MAXDOUBLE);
    input->step = script_number(lua, table, "step", 1);
    input->factor = script_number(lua, table, "factor", 0);
    input->whole = script_flag(lua, table, "whole");
    if (!(input->step > 0) || input->factor < 0)
        script_error(lua, input->name, "a step or a factor must be positive.");
    if (script_has(lua, table, "choices"))
        read_choices(lua, table, input);
    lua_getfield(lua, table, "default");
    if (!input_set(input, lua_tostring(lua, -1), NULL))
        script_error(lua, input->name, "the input \"%s\" cannot take its default.", input->name);
    lua_settop(lua, table - 1);
}

static void load_script(lua_State *lua, void *path)
{
    static const Field fields[] = {
        {"inputs", IS_TABLE | IS_REQUIRED}, {"show", IS_FUNCTION | IS_REQUIRED}, {NULL, 0}};
    Calculator *calculator = script_context(lua);
    open_library(lua);
    script_run_file(lua, path);
    int script = lua_gettop(lua);
    script_check_fields(lua, script, "a calculator", fields);
    lua_getfield(lua, script, "show");
    lua_setfield(lua, LUA_REGISTRYINDEX, SCRIPT_KEY);
    int count = script_push_list(lua, script, "inputs");
    if (count > MOST_INPUTS)
        script_error(lua, "inputs", "a calculator has at most %d inputs.", MOST_INPUTS);
    g_array_set_size(calculator->inputs, (guint)count);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(lua, -1, i + 1);
        read_input(lua, calculator_input(calculator, i));
    }
}

static bool apply_preset(Calculator *calculator, const char *preset, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(preset, "=", 2);
    for (int i = 0; i < (int)calculator->inputs->len && parts[1]; i++)
        if (g_str_equal(calculator_input(calculator, i)->name, parts[0]))
            return input_set(calculator_input(calculator, i), parts[1], error);
    return error_set(error, ERROR_USAGE, "\"%s\" is not NAME=VALUE for one of its inputs.", preset);
}

Calculator *calculator_open(const char *path, const char *presets, GError **error)
{
    g_autoptr(Calculator) calculator = g_new(Calculator, 1);
    calculator->lua = script_open(calculator);
    calculator->inputs = g_array_new(FALSE, TRUE, sizeof(Input));
    g_array_set_clear_func(calculator->inputs, clear_input);
    if (!script_protect(calculator->lua, load_script, (void *)path, error))
        return NULL;
    g_auto(GStrv) words = g_strsplit(presets, " ", -1);
    for (char **word = words; *word; word++)
        if (**word && !apply_preset(calculator, *word, error))
            return NULL;
    g_autoptr(StyledText) trial = styled_new();
    return calculator_show(calculator, trial, 72, error) ? g_steal_pointer(&calculator) : NULL;
}

void calculator_free(Calculator *calculator)
{
    if (!calculator)
        return;
    script_close(calculator->lua);
    g_array_unref(calculator->inputs);
    g_free(calculator);
}

/* Results. The lists belong to the caller, since a Lua error skips any cleanup in between. */

typedef struct {
    StyledText *labels, *texts; /* one line of each for every row */
    int width;
} Rows;

static Style style_named(lua_State *lua, const char *name)
{
    static const struct {
        const char *name;
        Style style;
    } styles[] = {{"plain", STYLE_PLAIN},   {"strong", STYLE_BOLD}, {"muted", STYLE_MUTED},
                  {"accent", STYLE_ACCENT}, {"good", STYLE_GOOD},   {"warning", STYLE_WARNING},
                  {"bad", STYLE_BAD}};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++)
        if (g_str_equal(styles[i].name, name))
            return styles[i].style;
    script_error(lua, name, "\"%s\" is not plain, strong, muted, accent, good, warning or bad.",
                 name);
}

/* Reads the row on top: a string, or a list of strings and of { text, style = NAME }. */
static void read_row(lua_State *lua, Line *label, Line *text)
{
    int row = lua_gettop(lua);
    if (!lua_istable(lua, row)) {
        line_addf(text, STYLE_PLAIN, "%.*s", LONGEST_ROW, luaL_tolstring(lua, row, NULL));
        return;
    }
    Style grid = script_flag(lua, row, "drawing") ? STYLE_GRID : 0;
    Style style = style_named(lua, script_string(lua, row, "style", "plain"));
    line_addf(label, STYLE_MUTED, "%.*s", LONGEST_ROW, script_string(lua, row, "label", ""));
    if (script_has(lua, row, "bar")) {
        line_add_bar(text, style & STYLE_ROLE_MASK ? style : STYLE_ACCENT,
                     script_number(lua, row, "bar", 0), BAR_WIDTH);
        line_add(text, STYLE_PLAIN, " ");
    }
    for (int i = 1; text->text->len < LONGEST_ROW && lua_rawgeti(lua, row, i) != LUA_TNIL; i++) {
        Style own = style;
        if (lua_istable(lua, -1)) {
            own = style_named(lua, script_string(lua, row + 1, "style", "plain"));
            lua_rawgeti(lua, row + 1, 1);
        }
        line_addf(text, own | grid, "%.*s", LONGEST_ROW, luaL_tolstring(lua, -1, NULL));
        lua_settop(lua, row);
    }
}

static void run_show(lua_State *lua, void *data)
{
    const Calculator *calculator = script_context(lua);
    Rows *rows = data;
    lua_getfield(lua, LUA_REGISTRYINDEX, SCRIPT_KEY);
    lua_newtable(lua);
    for (int i = 0; i < (int)calculator->inputs->len; i++) {
        const Input *input = calculator_input(calculator, i);
        if (input->choices)
            script_set_string(lua, input->name, input->choices[(int)input->value]);
        else
            script_set_number(lua, input->name, input->value);
    }
    lua_pushinteger(lua, rows->width);
    lua_call(lua, 2, 1);
    int list = lua_gettop(lua);
    if (!lua_istable(lua, list) || lua_rawlen(lua, list) > MOST_ROWS)
        script_error(lua, "show", "show must return a list of at most %d rows.", MOST_ROWS);
    for (int i = 1; i <= (int)lua_rawlen(lua, list); i++) {
        lua_rawgeti(lua, list, i);
        read_row(lua, styled_add_line(rows->labels), styled_add_line(rows->texts));
        lua_settop(lua, list);
    }
}

bool calculator_show(Calculator *calculator, StyledText *out, int width, GError **error)
{
    g_autoptr(StyledText) labels = styled_new();
    g_autoptr(StyledText) texts = styled_new();
    if (!script_protect(calculator->lua, run_show, &(Rows){labels, texts, width}, error))
        return false;
    int label_width = MIN(styled_width(labels) + 2, width / 2);
    for (int i = 0; i < (int)texts->len; i++) {
        int indent = styled_line(labels, i)->width > 0 ? label_width : 0;
        g_autoptr(Line) first = line_new();
        g_autoptr(Line) rest = line_new();
        line_append_clipped(first, styled_line(labels, i), indent - 1);
        line_pad(first, STYLE_PLAIN, indent);
        line_pad(rest, STYLE_PLAIN, indent);
        g_autoptr(StyledText) wrapped = styled_new();
        styled_add_wrapped(wrapped, styled_line(texts, i), width - indent);
        styled_add_prefixed(out, wrapped, first, rest);
    }
    return true;
}
