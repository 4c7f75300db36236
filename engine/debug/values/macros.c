#include "engine/debug/values/macros.h"

#include "engine/compile/compile.h"
#include "engine/debug/values/value.h"

/* Takes both. A name that comes with two meanings gets NULL. */
static void add_meaning(GHashTable *meanings, char *name, char *text)
{
    void *earlier;
    if (g_hash_table_lookup_extended(meanings, name, NULL, &earlier) &&
        g_strcmp0(earlier, text) != 0)
        g_clear_pointer(&text, g_free);
    g_hash_table_insert(meanings, name, text);
}

static void read_macros(GHashTable *macros, const char *source)
{
    g_autoptr(GRegex) definition =
        g_regex_new("^[ \\t]*#[ \\t]*define[ \\t]+(\\w+)[ \\t]+(\\S.*?)[ \\t]*(?:$|//|/\\*)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(definition, source, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        add_meaning(macros, g_match_info_fetch(match, 1), g_match_info_fetch(match, 2));
}

/* `list` is "A = 1, B = f(2, 3)". */
static void read_declarators(GHashTable *constants, const char *type, const char *list)
{
    g_autoptr(GRegex) declarator =
        g_regex_new("(\\w+)\\s*=((?:[^,()]|(\\((?:[^()]|(?3))*\\)))+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(declarator, list, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *value = g_match_info_fetch(match, 2);
        add_meaning(constants, g_match_info_fetch(match, 1),
                    g_strdup_printf("(%s)(%s)", type, value));
    }
}

static void read_constants(GHashTable *constants, const char *source)
{
    g_autofree char *code = compile_blank_non_code(source);
    int depth = 0;
    for (char *at = code; *at; at++) {
        int before = depth;
        depth += (*at == '{') - (*at == '}');
        if (before > 0 || depth > 0)
            *at = ';';
    }
    g_autoptr(GRegex) declaration =
        g_regex_new("(?:^|;)\\s*(?:static\\s+)?const(?:expr)?\\s+([\\w ]+?)\\s+(\\w+\\s*=[^;]+)",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(declaration, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *type = g_match_info_fetch(match, 1), *list = g_match_info_fetch(match, 2);
        if (basic_type_named(type))
            read_declarators(constants, type, list);
    }
}

/* Any word before a bracket may be the function's name, since attributes have brackets too. */
static void read_templates(GHashTable *templates, const char *source)
{
    g_autofree char *code = compile_blank_non_code(source);
    g_autoptr(GRegex) heading = g_regex_new("template\\s*<([^<>]+)>([^;{]*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(heading, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *declaration = g_match_info_fetch(match, 2);
        g_auto(GStrv) parts = g_regex_split_simple("(\\w+)\\s*\\(", declaration, G_REGEX_RAW, 0);
        for (char **part = parts; part[0] && part[1]; part += 2)
            add_meaning(templates, g_strdup(part[1]), g_match_info_fetch(match, 1));
    }
}

char *source_names_template_argument(const SourceNames *names, const char *instance,
                                     const char *parameter)
{
    g_auto(GStrv) parts = g_strsplit_set(instance ?: "", "<>", -1);
    const char *list =
        g_strv_length(parts) == 3 ? g_hash_table_lookup(names->templates, parts[0]) : NULL;
    if (!list)
        return NULL;
    g_auto(GStrv) declared = g_strsplit(list, ",", -1), arguments = g_strsplit(parts[1], ",", -1);
    g_autofree char *escaped = g_regex_escape_string(parameter, -1);
    g_autofree char *pattern = g_strdup_printf("^[^=]*\\s%s\\s*(=|$)", escaped);
    for (int i = 0; declared[i] && arguments[i]; i++)
        if (g_regex_match_simple(pattern, declared[i], G_REGEX_RAW, 0))
            return g_strdup(arguments[i]);
    return NULL;
}

SourceNames source_names_read(const char *source, const char *const *defines)
{
    SourceNames names = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    read_templates(names.templates, source);
    read_macros(names.macros, source);
    read_constants(names.constants, source);
    for (; defines && *defines; defines++) {
        const char *equals = strchrnul(*defines, '=');
        g_hash_table_insert(names.macros, g_strndup(*defines, (size_t)(equals - *defines)),
                            g_strdup(*equals ? equals + 1 : "1"));
    }
    return names;
}

void source_names_clear(SourceNames *names)
{
    g_hash_table_unref(names->macros);
    g_hash_table_unref(names->constants);
    g_hash_table_unref(names->templates);
}
