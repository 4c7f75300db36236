/* --picture and --trace, which `check` and `run` share. */
#pragma once

#include "ui/pictures/picture.h"

typedef struct {
    char **pictures; /* each a list of NAME or NAME:LINE, with commas; NULL when none is wanted */
    char *trace_path;
} Showing;

// clang-format off
#define SHOWING_OPTIONS(showing)                                                  \
    {"picture", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(showing).pictures,             \
     "Print a picture, such as scheduler, memory or machine", "NAME[:LINE]"},     \
    {"trace", 0, 0, G_OPTION_ARG_FILENAME, &(showing).trace_path,                 \
     "Write kernels, copies and an SM's warps for Perfetto", "FILE"}
// clang-format on

/* Before any work is done on `source`. */
bool showing_check(const Showing *showing, const char *source, GError **error);
bool showing_wants(const Showing *showing, const Picture *picture);
/* Each picture whole, since it cannot be scrolled, or else why there is none. */
void showing_add_pictures(const Showing *showing, const Scene *scene, StyledText *out);
/* Does nothing without --trace. */
bool showing_write_trace(const Showing *showing, const Report *report, GError **error);
