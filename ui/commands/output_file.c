#include "ui/commands/output_file.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool output_file_check(const char *option, const char *path, const char *source, GError **error)
{
    if (!path)
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *target = realpath(path, NULL), *input = realpath(source, NULL);
    if (target && g_strcmp0(target, input) == 0)
        return error_set(error, ERROR_USAGE, "%s would overwrite %s.", option, source);
    if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR) ||
        (!target && g_file_test(folder, G_FILE_TEST_EXISTS) && access(folder, W_OK) != 0))
        return error_set(error, ERROR_USAGE, "%s cannot write to \"%s\".", option, path);
    return true;
}

bool output_file_write(const char *path, const char *text, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS) ||
        (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
        return text_write(path, text, error);
    /* A pipe, or a link such as /dev/stderr, must be written to and not replaced. */
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           error_set(error, ERROR_UNAVAILABLE, "cannot write to %s.", path);
}
