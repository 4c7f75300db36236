#include "engine/class/download.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/scratch.h"
#include "engine/base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unzip.h>

enum { DEEPEST = 12, LARGEST_INNER_ZIP = 32 << 20, MOST_INNER_ENTRIES = 5000 };
#define IS_A_LINK "is a link to a file that was not handed in"

static bool walk_zip(const char *zip_path, const char *prefix, const DownloadVisitor *visitor);

static bool walk_tar(const char *tar_path, const char *prefix, const DownloadVisitor *visitor);

static bool is_litter(const char *path)
{
    return g_regex_match_simple("(^|/)(\\.|(__MACOSX|Thumbs\\.db|desktop\\.ini)(/|$))", path,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool is_archive_name(const char *path)
{
    return g_regex_match_simple(ARCHIVE_ENDING "$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void refuse(const DownloadVisitor *visitor, const char *path, ErrorCode code,
                   const char *why)
{
    g_autoptr(GError) problem = g_error_new_literal(WB_ERROR, (int)code, why);
    visitor->visit(visitor->context, path, NULL, problem);
}

static void refuse_unreadable(const DownloadVisitor *visitor, const char *path)
{
    g_autofree char *why = g_strconcat("cannot be read: ", g_strerror(errno), NULL);
    refuse(visitor, path, ERROR_UNAVAILABLE, why);
}

/* `data` is not looked at if there is too much of it. */
static void visit_data(const DownloadVisitor *visitor, const char *path, const char *data,
                       size_t bytes)
{
    if (bytes > TEXT_MAX_BYTES) {
        refuse(visitor, path, ERROR_LEARNER, "is larger than the limit of 1 MiB");
        return;
    }
    g_autofree char *text = text_decode(data, bytes);
    if (text)
        visitor->visit(visitor->context, path, text, NULL);
    else
        refuse(visitor, path, ERROR_LEARNER, "is not a text file");
}

static void visit_inner_archive(const DownloadVisitor *visitor, const char *path,
                                const char *zip_path)
{
    g_autofree char *prefix = g_strconcat(path, "/", NULL);
    bool is_zip = g_regex_match_simple("\\.zip$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    if (!(is_zip ? walk_zip : walk_tar)(zip_path, prefix, visitor))
        refuse(visitor, path, ERROR_LEARNER, "is damaged, or holds too many files");
}

/* Zip files. */

/* Stops once it has more than `limit` bytes, whatever size the entry claims. NULL if damaged. */
static GString *read_entry(unzFile zip, size_t limit)
{
    if (unzOpenCurrentFile(zip) != UNZ_OK)
        return NULL;
    g_autoptr(GString) data = g_string_new(NULL);
    char block[1 << 14];
    int count = 0;
    while (data->len <= limit && (count = unzReadCurrentFile(zip, block, sizeof block)) > 0)
        g_string_append_len(data, block, count);
    return unzCloseCurrentFile(zip) == UNZ_OK && count >= 0 ? g_steal_pointer(&data) : NULL;
}

static void unpack_inner_archive(const DownloadVisitor *visitor, const char *path,
                                 const GString *data)
{
    if (data->len > LARGEST_INNER_ZIP) {
        refuse(visitor, path, ERROR_LEARNER, "is larger than the limit of 32 MiB");
        return;
    }
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autofree char *copy = scratch ? g_build_filename(scratch, "inner.zip", NULL) : NULL;
    if (copy && g_file_set_contents(copy, data->str, (gssize)data->len, NULL))
        visit_inner_archive(visitor, path, copy);
    else
        refuse(visitor, path, ERROR_UNAVAILABLE, "cannot be copied to a temporary folder");
}

static void visit_entry(unzFile zip, const unz_file_info64 *info, const char *path, bool is_inner,
                        const DownloadVisitor *visitor)
{
    enum { ENCRYPTED = 1, MODE_SHIFT = 16 };
    bool opens = !is_inner && is_archive_name(path);
    if (!opens && !visitor->wants_text(visitor->context, path)) {
        visitor->visit(visitor->context, path, NULL, NULL);
        return;
    }
    if (S_ISLNK(info->external_fa >> MODE_SHIFT)) {
        refuse(visitor, path, ERROR_LEARNER, IS_A_LINK);
        return;
    }
    g_autoptr(GString) data =
        info->flag & ENCRYPTED ? NULL : read_entry(zip, opens ? LARGEST_INNER_ZIP : TEXT_MAX_BYTES);
    if (!data)
        refuse(visitor, path, ERROR_UNAVAILABLE,
               "cannot be unpacked: the zip file is damaged, encrypted or unusually compressed");
    else if (opens)
        unpack_inner_archive(visitor, path, data);
    else
        visit_data(visitor, path, data->str, data->len);
}

/* Names are in UTF-8, or else in the format's original code page. */
static char *entry_path(const char *prefix, const char *raw)
{
    g_autofree char *name = g_utf8_validate(raw, -1, NULL)
                                ? g_strdup(raw)
                                : g_convert(raw, -1, "UTF-8", "CP437", NULL, NULL, NULL);
    name = name ? name : g_utf8_make_valid(raw, -1);
    g_strdelimit(name, "\\", '/');
    const char *start = name;
    while (*start == '/' || g_str_has_prefix(start, "./"))
        start++;
    return g_strconcat(prefix, start, NULL);
}

static bool walk_zip(const char *zip_path, const char *prefix, const DownloadVisitor *visitor)
{
    unzFile zip = unzOpen64(zip_path);
    if (!zip)
        return false;
    bool is_inner = *prefix != '\0';
    int status = unzGoToFirstFile(zip);
    for (int count = 0; status == UNZ_OK && !(is_inner && count >= MOST_INNER_ENTRIES); count++) {
        unz_file_info64 info;
        char raw[PATH_MAX] = "";
        if (unzGetCurrentFileInfo64(zip, &info, raw, sizeof raw - 1, NULL, 0, NULL, 0) != UNZ_OK)
            break;
        g_autofree char *path = entry_path(prefix, raw);
        if (*path && !is_litter(path))
            visit_entry(zip, &info, path, is_inner, visitor);
        status = unzGoToNextFile(zip);
    }
    unzClose(zip);
    return status == UNZ_END_OF_LIST_OF_FILE;
}

/* Tar files. */

static void visit_tar_entry(struct archive *tar, struct archive_entry *entry, const char *path,
                            const DownloadVisitor *visitor)
{
    if (!visitor->wants_text(visitor->context, path)) {
        visitor->visit(visitor->context, path, NULL, NULL);
    } else if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry)) {
        refuse(visitor, path, ERROR_LEARNER, "is not a regular file");
    } else {
        size_t size = (size_t)CLAMP(archive_entry_size(entry), 0, TEXT_MAX_BYTES + 1);
        g_autofree char *data = g_malloc(size + 1);
        if (archive_read_data(tar, data, size) == (la_ssize_t)size)
            visit_data(visitor, path, data, size);
        else
            refuse(visitor, path, ERROR_UNAVAILABLE, "cannot be unpacked: the tar file is damaged");
    }
}

/* Passing over an entry means unpacking it, so the sizes of all are limited. */
static bool walk_tar(const char *tar_path, const char *prefix, const DownloadVisitor *visitor)
{
    enum { BLOCK_BYTES = 1 << 16, MOST_UNPACKED = 256 << 20 };
    struct archive *tar = archive_read_new();
    archive_read_support_filter_gzip(tar);
    archive_read_support_format_tar(tar);
    int status = archive_read_open_filename(tar, tar_path, BLOCK_BYTES);
    la_int64_t room = MOST_UNPACKED;
    for (int count = 0; status >= ARCHIVE_WARN && count < MOST_INNER_ENTRIES; count++) {
        struct archive_entry *entry;
        status = archive_read_next_header(tar, &entry);
        if (status == ARCHIVE_EOF || status < ARCHIVE_WARN || archive_entry_size(entry) > room)
            break;
        room -= MAX(archive_entry_size(entry), 0);
        g_autofree char *path = entry_path(prefix, archive_entry_pathname(entry) ?: "");
        if (!is_litter(path))
            visit_tar_entry(tar, entry, path, visitor);
    }
    archive_read_free(tar);
    return status == ARCHIVE_EOF;
}

/* Folders. */

typedef struct {
    const DownloadVisitor *visitor;
    const char *root;
    const char *own; /* the real folder of the student being walked; NULL at the top */
} Walk;

static void walk_folder(Walk walk, const char *relative, int depth);

static bool lies_in(const char *path, const char *folder)
{
    g_autofree char *real = realpath(path, NULL);
    return real && folder && g_str_has_prefix(real, folder) && real[strlen(folder)] == '/';
}

static void visit_file(Walk walk, const char *relative, const char *path)
{
    const DownloadVisitor *visitor = walk.visitor;
    struct stat status;
    g_autofree char *data = NULL;
    gsize bytes;
    if (!is_archive_name(relative) && !visitor->wants_text(visitor->context, relative))
        visitor->visit(visitor->context, relative, NULL, NULL);
    else if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !lies_in(path, walk.own))
        refuse(visitor, relative, ERROR_LEARNER, IS_A_LINK);
    else if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        refuse_unreadable(visitor, relative);
    else if (!S_ISREG(status.st_mode))
        refuse(visitor, relative, ERROR_LEARNER, "is not a regular file");
    else if (is_archive_name(relative))
        visit_inner_archive(visitor, relative, path);
    else if (status.st_size > TEXT_MAX_BYTES)
        visit_data(visitor, relative, NULL, (size_t)status.st_size);
    else if (g_file_get_contents(path, &data, &bytes, NULL))
        visit_data(visitor, relative, data, bytes);
    else
        refuse(visitor, relative, ERROR_UNAVAILABLE, "cannot be read");
}

static void visit_folder(Walk walk, const char *relative, const char *path, int depth)
{
    g_autofree char *real = realpath(path, NULL), *marked = g_strconcat(relative, "/", NULL);
    if (g_strcmp0(real, walk.visitor->skipped) == 0 || depth >= DEEPEST)
        return;
    if (access(path, R_OK | X_OK) != 0) {
        refuse_unreadable(walk.visitor, marked);
        return;
    }
    walk.visitor->visit(walk.visitor->context, marked, NULL, NULL);
    walk.own = walk.own ? walk.own : real;
    walk_folder(walk, relative, depth + 1);
}

/* A link to a folder is followed only at the top, where the instructor put it. */
static void walk_folder(Walk walk, const char *relative, int depth)
{
    g_autofree char *folder = g_build_filename(walk.root, relative, NULL);
    g_auto(GStrv) names = paths_list(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *child = g_build_filename(relative, *name, NULL);
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (is_litter(*name))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
            !(walk.own && g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
            visit_folder(walk, child, path, depth);
        else
            visit_file(walk, child, path);
    }
}

bool download_walk(const char *path, const DownloadVisitor *visitor, GError **error)
{
    g_autofree char *root = realpath(path, NULL);
    if (!root || access(root, R_OK) != 0)
        return error_set(error, ERROR_USAGE, "cannot read %s: %s", path, g_strerror(errno));
    if (g_file_test(root, G_FILE_TEST_IS_DIR)) {
        walk_folder((Walk){visitor, root, visitor->is_one_student ? root : NULL}, "", 0);
        return true;
    }
    return (g_file_test(root, G_FILE_TEST_IS_REGULAR) && walk_zip(root, "", visitor)) ||
           error_set(error, ERROR_USAGE, "%s is neither a folder nor a whole zip file", path);
}
