/* What the pictures share: the parts of a drawing, and ways to look into a scene. */
#pragma once

#include "ui/pictures/picture.h"

struct Drawing {
    int width;
    int rows; /* that the body may take */
    Line *title;
    StyledText *body, *legend;
    Line *notice;
};

/* `basis` says whether the figures are counted, measured or modelled. */
G_GNUC_PRINTF(4, 5)
void drawing_title(Drawing *out, const char *name, const char *basis, const char *format, ...);
void drawing_key(Drawing *out, Style style, const char *symbol, const char *meaning);
/* Adds a whole sentence that says what to notice. */
G_GNUC_PRINTF(2, 3) void drawing_notice(Drawing *out, const char *format, ...);

/* Each adds to the body. */
Line *drawing_row(Drawing *out);
G_GNUC_PRINTF(3, 4) void drawing_prose(Drawing *out, Style style, const char *format, ...);
/* A row with a line of source, which a click leads to. */
void drawing_source(Drawing *out, const Report *report, const char *file, int line);

static inline int drawing_rows_left(const Drawing *out)
{
    return out->rows - (int)out->body->len;
}

/* The highlighted code of a line, padded or cut to `width`; only its place, if it is a header's. */
void add_code(Line *row, const Report *report, const char *file, int line, int width);
/* `content`, padded or cut to `width`. */
void add_fitted(Line *row, const Line *content, int width);
/* `text`, padded or cut to `width`. */
void add_field(Line *row, Style style, const char *text, int width);
/* Lanes as "0-7,16", padded or cut to `width`. */
void add_lane_list(Line *row, Style style, uint32_t lanes, int width);
/* Unlike line_add_bar's, these stay apart when one stands above another. */
void add_bar(Line *row, Style style, double fraction, int width);
/* The numbers above a strip of 32 cells that are `cell` columns wide. */
void add_ruler(Line *row, int cell);
/* One cell for each lane: `symbol` for those in `lanes`. */
void add_lane_strip(Line *row, Style style, const char *symbol, uint32_t lanes);

/* The part of a list that is in view. */
typedef struct {
    int chosen, count;
    int first, end;
} Window;

/* At most `room` rows, with the chosen one near the middle. */
Window window_around(int chosen, int count, int room);
/* Starts the row of item `index` with a mark, if it is chosen or the list goes on beyond it. */
Line *window_row(Drawing *out, Window window, int index);

/* How loudly to show a share of the time. */
Style time_share_style(double share);

static inline bool lane_is_in(uint32_t lanes, int lane)
{
    return lanes >> lane & 1;
}

/* scene.c */

/* Keeps the stops ascending and distinct. */
void stops_add(GArray *stops, int value);
void stops_add_range(GArray *stops, int count);

/* NULL when the report has no launch. */
const Profile *scene_launch(const Scene *scene);
/* NULL when the cycle-level model followed none. */
const Profile *scene_timed_launch(const Scene *scene);
/* The check that made the scene's timed launch; NULL for `run`. */
const Check *scene_timed_check(const Scene *scene);
/* The check that made the scene's launch; NULL for `run`. */
const Check *scene_check(const Scene *scene);
/* `line` if it is of the learner's own file, else 0. */
int own_line(const Report *report, const char *file, int line);
