/* How styles look on the different kinds of terminal. */
#pragma once

#include "engine/styled/style.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum {
    THEME_BASIC,   /* the terminal's own 8 colours */
    THEME_NEUTRAL, /* of 256 colours, those that can be read on any background */
    THEME_DARK,
    THEME_LIGHT,
    THEME_MONOCHROME,
} Theme;

enum { COLOUR_DEFAULT = -1 };

typedef struct {
    short foreground, background;
    bool bold, dim, italic, underline, reverse;
} Look;

Look theme_look(Theme theme, Style style);

/* For a terminal with that many colours, honouring NO_COLOR, WARPBOOK_THEME and COLORFGBG. */
Theme theme_for_colours(int colours);
Theme theme_for_stream(FILE *stream);
