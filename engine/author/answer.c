#include "engine/author/answer.h"

#include "engine/author/edits.h"
#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <string.h>

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot + 1, extension) == 0;
}

bool answer_is_edits(const char *path)
{
    return has_extension(path, "edits");
}

GStrv answers_list(const char *folder)
{
    g_auto(GStrv) names = paths_list(folder);
    g_autoptr(GStrvBuilder) answers = g_strv_builder_new();
    for (char **name = names; *name; name++)
        if (has_extension(*name, "cu") || answer_is_edits(*name))
            g_strv_builder_add(answers, *name);
    return g_strv_builder_end(answers);
}

char *answer_read(const char *path, GError **error)
{
    g_autofree char *text = text_read(path, error);
    if (!text || !answer_is_edits(path))
        return g_steal_pointer(&text);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *solution_path = g_build_filename(folder, "..", "solution.cu", NULL);
    if (!g_file_test(solution_path, G_FILE_TEST_EXISTS)) {
        error_set(error, ERROR_USAGE,
                  "%s has no solution.cu to edit in the folder above it. Keep it in a lab's "
                  "wrong/ or right/.",
                  path);
        return NULL;
    }
    g_autofree char *solution = text_read(solution_path, error);
    return solution ? edits_apply(solution, text, path, error) : NULL;
}

char *answer_source_path(const char *path)
{
    if (!answer_is_edits(path))
        return g_strdup(path);
    return g_strdup_printf("%.*s.cu", (int)(strrchr(path, '.') - path), path);
}
