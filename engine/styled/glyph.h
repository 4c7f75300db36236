/* How one character of untrusted text is shown, and how many columns it takes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { TAB_COLUMNS = 4 };

typedef struct {
    char text[12]; /* what to draw: valid UTF-8 without control characters */
    int width;     /* in columns */
    int bytes;     /* of the source that it stands for */
    bool escaped;  /* a control character or a stray byte, spelt out as "^[" or "<FF>" */
} Glyph;

/* The character at `text`, between `start` and `end`, when drawn at `column`. In a `grid`, an ASCII
 * stand-in is as wide as the original. */
Glyph glyph_at(const char *start, const char *text, const char *end, int column, bool grid);

int glyph_width(gunichar character);

/* Whether symbols get ASCII stand-ins in the text that is added from now on. */
void glyph_use_ascii(bool ascii);
bool glyph_is_ascii(void);
