/* Walks what an instructor downloaded: a folder or a zip file, and zip and tar files one level
 * inside. Nothing is unpacked under its own name, so no name in an archive can reach outside. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A pattern for the names of the archives that are opened. */
#define ARCHIVE_ENDING "(?:\\.(?:zip|tgz|tar(?:(?:-\\d+)?\\.gz)?))"

typedef struct {
    /* `path` is relative. A folder's ends with a slash; an inner zip counts as a folder. */
    bool (*wants_text)(void *context, const char *path);
    /* A wanted file comes with its text, or else with a problem that completes "FILE ...". That
     * is an ERROR_LEARNER if the student is at fault. Other paths may have a problem too. */
    void (*visit)(void *context, const char *path, const char *text, const GError *problem);
    void *context;
    const char *skipped; /* a folder to leave out, with no links in its path; may be NULL */
    bool is_one_student; /* else each folder at the top is a student's */
} DownloadVisitor;

/* Passes over hidden files and what macOS and Windows leave in folders. */
bool download_walk(const char *path, const DownloadVisitor *visitor, GError **error);
