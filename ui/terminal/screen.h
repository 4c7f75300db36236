/* The terminal's screen, through ncurses. Each frame is drawn whole, and ncurses sends only what
 * changed. There is one screen, so its state is not passed around. */
#pragma once

#include "engine/styled/styled.h"

typedef struct {
    int x, y, width, height;
} Rect;

static inline bool rect_holds(Rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

static inline Rect rect_inset(Rect rect, int columns, int rows)
{
    return (Rect){rect.x + columns, rect.y + rows, MAX(rect.width - 2 * columns, 0),
                  MAX(rect.height - 2 * rows, 0)};
}

/* Each cuts a strip off `rect` and gives it. */
Rect rect_take_top(Rect *rect, int rows);
Rect rect_take_bottom(Rect *rect, int rows);
Rect rect_take_left(Rect *rect, int columns);

bool screen_open(GError **error);
void screen_close(void);
/* Hands the terminal back as it was found, for a shell or another program, and takes it again. */
void screen_leave(void);
void screen_enter(void);
/* Like screen_leave, but safe in a signal handler. */
void screen_restore_in_emergency(void);

void screen_set_background(bool light);
/* Offers `text` to the desktop's clipboard. Some terminals ignore this. */
void screen_copy(const char *text);

/* Starts a frame, at the terminal's present size. */
void screen_begin(void);
Rect screen_area(void);
/* Fills the first row of `area`: with `line`, clipped, and then with spaces in the style `fill`. */
void screen_draw_line(Rect area, const Line *line, Style fill);
/* Fills `area` with the lines from `top` on. */
void screen_draw_text(Rect area, const StyledText *text, int top);
/* Fills the first column of `area` with `glyph`. */
void screen_draw_column(Rect area, Style style, const char *glyph);
/* Makes what has been drawn in `area` recede behind a dialog. */
void screen_fade(Rect area);
/* The cursor is hidden unless this is called in the frame. A negative `x` hides it again. */
void screen_place_cursor(int x, int y);
void screen_end(void);
