#include "engine/grade/lab.h"
#include "engine/grade/lua/library.h"
#include "engine/grade/spec/spec.h"

/* A word that a script may give to `ensure`: any string in it that is not a hint's `when`. */
static void add_own_words(GStrvBuilder *words, const char *script)
{
    g_autoptr(GRegex) regex = g_regex_new(
        "\\bwhen\\s*=\\s*(\\{[^}]*\\}|\\S+)(*SKIP)(*FAIL)|[\"'](?<word>[\\w-]+)[\"']", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, script, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch_named(match, "word");
        g_strv_builder_add(words, word);
    }
}

static GStrv possible_diagnoses(lua_State *lua, const LabSpec *spec)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "signature", "wrong-output", "unwritten", "input-changed", NULL);
    if (spec->is_program)
        g_strv_builder_add_many(words, "cpu-answer", "exited", NULL);
    for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        g_strv_builder_add(words, finding_kind_name(kind));
    for (guint i = 0; i < spec->checks->len; i++)
        g_strv_builder_add(words, ((CheckSpec *)spec->checks->pdata[i])->id);
    for (guint i = 0; script_text(lua, i); i++)
        add_own_words(words, script_text(lua, i));
    return g_strv_builder_end(words);
}

static GStrv modelled_ids(const LabSpec *spec)
{
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    for (guint i = 0; i < spec->checks->len; i++) {
        const CheckSpec *check = spec->checks->pdata[i];
        if (check->is_modelled)
            g_strv_builder_add(ids, check->id);
    }
    return g_strv_builder_end(ids);
}

LabInfo *lab_info_load(const Lab *lab, GError **error)
{
    lua_State *lua = library_open(lab, NULL);
    LabSpec *spec = spec_load(lua, lab, error);
    LabInfo *info = spec ? g_new(LabInfo, 1) : NULL;
    if (info)
        *info = (LabInfo){.is_program = spec->is_program,
                          .points = spec_points(spec),
                          .hints = g_ptr_array_ref(spec->hints),
                          .modelled_ids = modelled_ids(spec),
                          .diagnoses = possible_diagnoses(lua, spec)};
    spec_free(spec);
    script_close(lua);
    return info;
}

void lab_info_free(LabInfo *info)
{
    if (!info)
        return;
    g_ptr_array_unref(info->hints);
    g_strfreev(info->diagnoses);
    g_strfreev(info->modelled_ids);
    g_free(info);
}

static bool holds(const GPtrArray *strings, const char *string)
{
    return strings &&
           g_ptr_array_find_with_equal_func((GPtrArray *)strings, string, g_str_equal, NULL);
}

const Hint *lab_next_hint(const LabInfo *info, const GPtrArray *diagnoses, const GPtrArray *shown)
{
    const Hint *general = NULL;
    for (guint i = 0; i < info->hints->len; i++) {
        const Hint *hint = info->hints->pdata[i];
        if (holds(shown, hint->key))
            continue;
        if (hint->when && holds(diagnoses, hint->when))
            return hint;
        if (!hint->when && !general)
            general = hint;
    }
    return general;
}
