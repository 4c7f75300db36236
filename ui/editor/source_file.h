/* The file behind an editor. It remembers the bytes that were last read or written, so a change
 * made by another program is found by comparing contents. That works however the file was saved,
 * and on file systems that send no notice of changes, such as Windows drives under WSL. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;
    GString *bytes;
    char *text;      /* with LF line ends. Bytes that are not UTF-8 are kept as they are */
    bool missing;    /* it has been deleted or moved away */
    bool unreadable; /* what is there now is not text that can be edited, and is left alone */
} SourceFile;

SourceFile *source_file_open(const char *path, GError **error);
void source_file_free(SourceFile *file);

/* Reads the file again, and says whether its text has changed. A missing file has not. */
bool source_file_refresh(SourceFile *file);

/* Replaces the file atomically, keeping its line ends, its permissions and any link to it. */
bool source_file_save(SourceFile *file, const char *text, GError **error);

/* Keeps other Warpbooks from saving in the file's folder until the descriptor is closed. */
int source_file_lock(const SourceFile *file);

/* When saving fails, the text is kept outside the workspace. Gives the copy's path, or NULL. */
char *source_file_rescue(const SourceFile *file, const char *text);
/* The text of such a copy, or NULL. `is_newer` says whether it is later than the file. */
char *source_file_rescued(const SourceFile *file, bool *is_newer);
void source_file_drop_rescue(const SourceFile *file);
