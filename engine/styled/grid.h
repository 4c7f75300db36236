/* Cells of one line each, set in columns. */
#pragma once

#include "engine/styled/styled.h"

typedef struct TextGrid TextGrid;

TextGrid *text_grid_new(void);
void text_grid_free(TextGrid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextGrid, text_grid_free)

typedef enum { ALIGN_LEFT, ALIGN_RIGHT } Alignment;

/* When the grid is too wide, columns with a `rank` above 0 are left out, the highest first. */
void text_grid_add_column(TextGrid *grid, const char *heading, Alignment alignment, int rank);
/* Fills the rows from left to right, once all columns are there. */
G_GNUC_PRINTF(3, 4) void text_grid_add(TextGrid *grid, Style style, const char *format, ...);

/* A column with nothing in it is left out too. What is still too wide is cut off. */
void text_grid_draw(const TextGrid *grid, StyledText *out, int width);
