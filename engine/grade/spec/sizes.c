#include "engine/grade/spec/sizes.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <inttypes.h>
#include <string.h>

static const CaseSpec *case_at(const LabSpec *spec, guint index)
{
    return spec->cases->pdata[index];
}

/* Those that everyone sees come first among the graded ones. */
static guint visible_cases(const LabSpec *spec)
{
    guint count = 0;
    while (count < spec->graded_cases && !case_at(spec, count)->hidden)
        count++;
    return count;
}

typedef enum { FIELD_MISSING, FIELD_WHOLE, FIELD_OTHER } FieldKind;

static FieldKind read_field(lua_State *lua, const CaseSpec *subject, const char *name,
                            int64_t *value)
{
    script_push_kept(lua, subject->table);
    lua_pushstring(lua, name);
    int type = lua_rawget(lua, -2);
    FieldKind kind = lua_isinteger(lua, -1) ? FIELD_WHOLE
                     : type == LUA_TNIL     ? FIELD_MISSING
                                            : FIELD_OTHER;
    *value = kind == FIELD_WHOLE ? lua_tointeger(lua, -1) : 0;
    lua_pop(lua, 2);
    return kind;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* False if the field is no size. */
static bool infer_size(lua_State *lua, const LabSpec *spec, CaseSize *size)
{
    bool varies = false;
    size->least_used = INT64_MAX;
    for (guint i = 0; i < spec->cases->len; i++) {
        const CaseSpec *other = case_at(spec, i);
        int64_t value;
        FieldKind kind = read_field(lua, other, size->name, &value);
        if (other->hidden || other->base || kind == FIELD_MISSING)
            continue;
        if (kind == FIELD_OTHER || value < 0)
            return false;
        varies |= value != size->value;
        size->least_used = MIN(size->least_used, value);
        size->step = common_divisor(size->step, value);
    }
    size->least = size->least_used == 0 ? 0 : size->step;
    return varies && size->step > 0;
}

GArray *sizes_of_case(lua_State *lua, const LabSpec *spec, const CaseSpec *subject)
{
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(CaseSize));
    for (char **field = subject->fields; *field; field++) {
        CaseSize size = {.name = g_intern_string(*field)};
        /* Fewer GPUs would be another machine, and not a smaller problem. */
        if (read_field(lua, subject, *field, &size.value) == FIELD_WHOLE &&
            !g_str_equal(*field, "gpus") && infer_size(lua, spec, &size))
            g_array_append_val(sizes, size);
    }
    return sizes;
}

typedef struct {
    LabSpec *spec;
    const CaseSpec *base;
    const GArray *sizes;
    const CaseSpec *made;
} Making;

static void make_case(lua_State *lua, void *data)
{
    Making *making = data;
    lua_newtable(lua);
    script_push_kept(lua, making->base->table);
    for (lua_pushnil(lua); lua_next(lua, -2);) {
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, -5);
    }
    lua_pop(lua, 1);
    lua_pushnil(lua);
    lua_setfield(lua, -2, "name");
    for (guint i = 0; i < making->sizes->len; i++) {
        CaseSize size = g_array_index(making->sizes, CaseSize, i);
        lua_pushinteger(lua, size.value);
        lua_setfield(lua, -2, size.name);
    }
    CaseSpec *made = case_read(lua, making->spec->cases);
    made->base = making->base->base ?: making->base;
    making->made = made;
}

static guint count_agreements(lua_State *lua, const CaseSpec *subject, const GArray *sizes)
{
    guint count = 0;
    for (guint i = 0; i < sizes->len; i++) {
        CaseSize size = g_array_index(sizes, CaseSize, i);
        int64_t value;
        count += read_field(lua, subject, size.name, &value) == FIELD_WHOLE && value == size.value;
    }
    return count;
}

static const CaseSpec *vary(lua_State *lua, Making making, GError **error)
{
    if (count_agreements(lua, making.base, making.sizes) == making.sizes->len)
        return making.base;
    script_protect(lua, make_case, &making, error);
    return making.made;
}

const CaseSpec *sizes_make_case(lua_State *lua, LabSpec *spec, const CaseSpec *base,
                                const GArray *sizes)
{
    return vary(lua, (Making){spec, base, .sizes = sizes}, NULL);
}

static bool refuse_choice(const LabSpec *spec, const char *words, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < visible_cases(spec); i++)
        g_string_append_printf(list, "\n%3u  %s", i + 1, case_at(spec, i)->name);
    return error_set(error, ERROR_USAGE,
                     "there is no case \"%s\" that can be run alone. Give the number or the name "
                     "of one of these, or sizes of your own as NAME=VALUE,...%s",
                     words, list->str);
}

/* By its number, or by its name whatever the spaces and the letter case. */
static const CaseSpec *find_visible(const LabSpec *spec, const char *words)
{
    guint64 number;
    if (g_ascii_string_to_unsigned(words, 10, 1, visible_cases(spec), &number, NULL))
        return case_at(spec, (guint)number - 1);
    g_autoptr(GString) wanted = g_string_new(words);
    g_string_replace(wanted, " ", "", 0);
    for (guint i = 0; i < visible_cases(spec); i++) {
        g_autoptr(GString) name = g_string_new(case_at(spec, i)->name);
        g_string_replace(name, " ", "", 0);
        if (g_ascii_strcasecmp(name->str, wanted->str) == 0)
            return case_at(spec, i);
    }
    return NULL;
}

static bool parse_setting(char *text, CaseSize *size, GError **error)
{
    char *value = strchr(text, '=');
    *value++ = '\0';
    size->name = g_intern_string(g_strstrip(text));
    return g_ascii_string_to_signed(g_strstrip(value), 10, INT32_MIN, INT32_MAX, &size->value,
                                    NULL) ||
           error_set(error, ERROR_USAGE,
                     "in --case, %s must be a whole number of at most %d, not \"%s\".", size->name,
                     INT32_MAX, value);
}

/* The first of those that need the fewest changes, and that have the most of the fields. */
static const CaseSpec *nearest_case(lua_State *lua, const LabSpec *spec, const GArray *sizes)
{
    const CaseSpec *best = NULL;
    guint best_score = 0;
    for (guint i = 0; i < visible_cases(spec); i++) {
        guint score = count_agreements(lua, case_at(spec, i), sizes);
        for (guint s = 0; s < sizes->len; s++)
            if (g_strv_contains((const char *const *)case_at(spec, i)->fields,
                                g_array_index(sizes, CaseSize, s).name))
                score += sizes->len + 1;
        if (!best || score > best_score) {
            best = case_at(spec, i);
            best_score = score;
        }
    }
    return best;
}

static bool check_setting(lua_State *lua, const LabSpec *spec, const CaseSpec *base, CaseSize size,
                          GError **error)
{
    int64_t usual;
    if (g_strv_contains((const char *const *)base->fields, size.name) &&
        read_field(lua, base, size.name, &usual) == FIELD_WHOLE) {
        int least = infer_size(lua, spec, &size) && size.least > 0;
        return size.value >= least || size.step == 0 || usual < 0 ||
               error_set(error, ERROR_USAGE, "in --case, %s must be at least %d.", size.name,
                         least);
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (char **field = base->fields; *field; field++)
        if (read_field(lua, base, *field, &usual) == FIELD_WHOLE)
            g_string_append_printf(names, names->len ? ", %s" : "%s", *field);
    if (names->len == 0)
        return error_set(error, ERROR_USAGE, "the case \"%s\" has no sizes to set.", base->name);
    return error_set(error, ERROR_USAGE, "the case \"%s\" has no size \"%s\". Choose from %s.",
                     base->name, size.name, names->str);
}

const CaseSpec *sizes_choose_case(lua_State *lua, LabSpec *spec, const char *words, GError **error)
{
    const CaseSpec *base = find_visible(spec, words);
    if (base)
        return base;
    g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(CaseSize));
    g_auto(GStrv) parts = g_strsplit(words, ",", -1);
    for (char **part = parts; *part; part++) {
        CaseSize size = {0};
        if (strchr(*part, '=')) {
            if (!parse_setting(*part, &size, error))
                return NULL;
            g_array_append_val(sizes, size);
        } else if (part != parts || !(base = find_visible(spec, g_strstrip(*part)))) {
            g_array_set_size(sizes, 0);
            break;
        }
    }
    if (sizes->len == 0) {
        refuse_choice(spec, words, error);
        return NULL;
    }
    base = base ?: nearest_case(lua, spec, sizes);
    for (guint i = 0; i < sizes->len; i++)
        if (!check_setting(lua, spec, base, g_array_index(sizes, CaseSize, i), error))
            return NULL;
    return vary(lua, (Making){spec, base, .sizes = sizes}, error);
}

char *sizes_spell_choice(lua_State *lua, const LabSpec *spec, const CaseSpec *subject)
{
    const CaseSpec *base = subject->base ?: subject;
    guint index;
    g_ptr_array_find(spec->cases, base, &index);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (char **field = subject->fields; subject->base && *field; field++) {
        int64_t value;
        if (read_field(lua, subject, *field, &value) == FIELD_WHOLE)
            g_ptr_array_add(parts, g_strdup_printf("%s=%" PRId64, *field, value));
    }
    /* The number brings what sizes cannot say, if any case has such a field. */
    bool needs_number = parts->len == 0;
    for (guint i = 0; i < visible_cases(spec); i++)
        needs_number |= g_strv_length(case_at(spec, i)->fields) != parts->len;
    if (needs_number)
        g_ptr_array_insert(parts, 0, g_strdup_printf("%u", index + 1));
    g_ptr_array_add(parts, NULL);
    return g_strjoinv(",", (char **)parts->pdata);
}
