#include "ui/editor/source_file.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* As text_decode, but bytes that are not UTF-8 stay as they are. */
static char *decode(const char *bytes, size_t length)
{
    if (memchr(bytes, '\0', length) || g_str_has_prefix(bytes, "\xff\xfe") ||
        g_str_has_prefix(bytes, "\xfe\xff"))
        return text_decode(bytes, length);
    size_t mark = g_str_has_prefix(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return text_unify_line_ends(g_strdup(bytes + mark));
}

SourceFile *source_file_open(const char *path, GError **error)
{
    char *text = text_read(path, error);
    if (!text)
        return NULL;
    SourceFile *file = g_new(SourceFile, 1);
    *file = (SourceFile){.path = g_strdup(path), .bytes = g_string_new(text), .text = text};
    source_file_refresh(file);
    return file;
}

void source_file_free(SourceFile *file)
{
    if (!file)
        return;
    g_free(file->path);
    g_string_free(file->bytes, TRUE);
    g_free(file->text);
    g_free(file);
}

static void remember(SourceFile *file, const char *bytes, size_t length, char *text)
{
    g_string_append_len(g_string_truncate(file->bytes, 0), bytes, (gssize)length);
    g_free(file->text);
    file->text = text;
}

bool source_file_refresh(SourceFile *file)
{
    struct stat status;
    g_autofree char *bytes = NULL;
    gsize length = 0;
    file->missing = stat(file->path, &status) != 0;
    file->unreadable = !file->missing;
    if (file->missing || !S_ISREG(status.st_mode) || status.st_size > TEXT_MAX_BYTES ||
        !g_file_get_contents(file->path, &bytes, &length, NULL))
        return false;
    file->unreadable = false;
    if (length == file->bytes->len && memcmp(bytes, file->bytes->str, length) == 0)
        return false;
    char *text = decode(bytes, length);
    file->unreadable = !text;
    bool changed = text && !g_str_equal(text, file->text);
    if (text)
        remember(file, bytes, length, text);
    return changed;
}

static GString *encode(const SourceFile *file, const char *text)
{
    const char *newline = strstr(file->bytes->str, "\r\n") ? "\r\n" : "\n";
    GString *bytes =
        g_string_new(g_str_has_prefix(file->bytes->str, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "");
    while (*text) {
        const char *end = strchrnul(text, '\n');
        g_string_append_len(bytes, text, end - text);
        g_string_append(bytes, *end ? newline : "");
        text = end + (*end != '\0');
    }
    return bytes;
}

static bool write_all(int fd, const GString *bytes)
{
    for (size_t done = 0; done < bytes->len;) {
        ssize_t written = write(fd, bytes->str + done, bytes->len - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

/* Unlike text_write, this starts the write to the disk without waiting for it, because it runs
 * between keystrokes. Gives an errno, or 0. */
static int replace_file(const char *path, const GString *bytes, mode_t mode)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, ".saving-XXXXXX", NULL);
    g_mkdir_with_parents(folder, 0777);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, (int)mode);
    if (fd < 0)
        return errno;
    int failure = write_all(fd, bytes) ? 0 : errno;
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (close(fd) != 0 || (!failure && rename(temporary, path) != 0))
        failure = errno;
    if (failure)
        unlink(temporary);
    return failure;
}

bool source_file_save(SourceFile *file, const char *text, GError **error)
{
    if (file->unreadable)
        return error_set(error, ERROR_UNAVAILABLE, "%s is no longer a text file that can be read.",
                         file->path);
    g_autoptr(GString) bytes = encode(file, text);
    if (bytes->len > TEXT_MAX_BYTES)
        return error_set(error, ERROR_LEARNER, "a lab's file may hold at most %d KB.",
                         TEXT_MAX_BYTES / 1024);
    struct stat status;
    g_autofree char *target = realpath(file->path, NULL);
    mode_t mode = stat(file->path, &status) == 0 ? status.st_mode & 0777 : 0666;
    int failure = replace_file(target ? target : file->path, bytes, mode);
    if (failure)
        return error_set(error, ERROR_UNAVAILABLE, "cannot write %s: %s.", file->path,
                         g_strerror(failure));
    remember(file, bytes->str, bytes->len, g_strdup(text));
    file->missing = false;
    return true;
}

int source_file_lock(const SourceFile *file)
{
    enum { TRIES = 20, PAUSE_MICROSECONDS = 5000 };
    g_autofree char *folder = g_path_get_dirname(file->path);
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    /* A holder that has been stopped must not freeze this one. */
    for (int i = 0; fd >= 0 && i < TRIES && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EAGAIN;
         i++)
        g_usleep(PAUSE_MICROSECONDS);
    return fd;
}

/* The temporary folder outlives a restart more often, and memory still has room when the disk is
 * full. */
enum { RESCUE_PLACES = 2 };

static char *rescue_path(const SourceFile *file, int place)
{
    g_autofree char *absolute = g_canonicalize_filename(file->path, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, absolute, -1);
    g_autofree char *name = g_path_get_basename(file->path);
    return g_strdup_printf("%s/warpbook-unsaved-%.8s-%s", place == 0 ? g_get_tmp_dir() : "/dev/shm",
                           digest, name);
}

char *source_file_rescue(const SourceFile *file, const char *text)
{
    g_autoptr(GString) bytes = g_string_new(text);
    for (int place = 0; place < RESCUE_PLACES; place++) {
        g_autofree char *path = rescue_path(file, place);
        if (replace_file(path, bytes, 0600) == 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

char *source_file_rescued(const SourceFile *file, bool *is_newer)
{
    char *text = NULL;
    struct stat latest = {0};
    for (int place = 0; place < RESCUE_PLACES; place++) {
        g_autofree char *path = rescue_path(file, place);
        struct stat copy;
        if (lstat(path, &copy) != 0 || !S_ISREG(copy.st_mode) || copy.st_uid != getuid() ||
            !is_later(copy.st_mtim, latest.st_mtim))
            continue;
        g_free(text);
        text = NULL;
        g_file_get_contents(path, &text, NULL, NULL);
        latest = copy;
    }
    struct stat own;
    *is_newer = stat(file->path, &own) != 0 || !is_later(own.st_mtim, latest.st_mtim);
    return text;
}

void source_file_drop_rescue(const SourceFile *file)
{
    for (int place = 0; place < RESCUE_PLACES; place++) {
        g_autofree char *path = rescue_path(file, place);
        unlink(path);
    }
}
