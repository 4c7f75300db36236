/* What the debugger shows, as styled text: for the prompt, the workbook's screen and editors. */
#pragma once

#include "engine/debug/sheet.h"
#include "engine/styled/styled.h"

/* ---- view_threads.c ---- */

/* A table of all 32 lanes of the selected warp, with why each idle one is idle. Its columns are
 * `expressions`, which ends with NULL; or, for NULL, the variables that differ between the lanes.
 * With `folds`, the table is cut into parts that stand side by side. A row's target is its lane
 * plus one. */
void view_lanes(const Debugger *debugger, const char *const *expressions, bool folds,
                StyledText *out, int width);
/* Where each warp of the block stands. A row's target is its warp plus one. */
void view_warps(const Debugger *debugger, StyledText *out, int width);
/* "0-7, 16". */
char *lane_set_text(uint32_t lanes);

/* ---- view_sheet.c ---- */

typedef enum {
    PART_ALL_COLUMNS, /* in bands, if it is a tile that is too wide */
    PART_THAT_FITS,
    PART_MARKED, /* only the rows that have marks */
} SheetPart;

/* As much of it as fits, around its focus. With `shows_lanes`, who holds each cell of a matrix. */
typedef struct {
    int width, most_rows;
    bool shows_lanes;
    SheetPart part;
} SheetRoom;

void view_sheet(const Sheet *sheet, SheetRoom room, StyledText *out);
/* With a key to the marks. `sheets` holds Sheet. */
void view_sheets(const GPtrArray *sheets, SheetRoom room, StyledText *out);

/* ---- view_place.c ---- */

/* The lines of a source file, highlighted; NULL if it cannot be read. */
StyledText *view_source(const Debugger *debugger, const char *file);
/* "vector_add<<<4, 256>>>, case "n = 1000"". */
char *launch_title(const PastLaunch *launch);
/* "thread 5 of block 2 (warp 0, lane 5)". */
char *selected_thread_text(const Debugger *debugger);
/* "add (a = 1, b = 2) at sum.cu:12". */
void view_frame(const Frame *frame, bool with_arguments, Line *line);
void view_sighting(const Sighting *sighting, StyledText *out, int width);
/* Why it has stopped, in a few lines or, after a plain step, in none. */
void view_reason(const Debugger *debugger, Direction direction, StyledText *out, int width);
