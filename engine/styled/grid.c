#include "engine/styled/grid.h"

enum { GAP = 2 };

typedef struct {
    Alignment alignment;
    int rank, width;
    bool has_cells;
} Column;

struct TextGrid {
    GArray *columns;   /* Column */
    StyledText *cells; /* row by row, from the headings on */
};

TextGrid *text_grid_new(void)
{
    TextGrid *grid = g_new(TextGrid, 1);
    *grid = (TextGrid){g_array_new(FALSE, FALSE, sizeof(Column)), styled_new()};
    return grid;
}

void text_grid_free(TextGrid *grid)
{
    g_array_unref(grid->columns);
    g_ptr_array_unref(grid->cells);
    g_free(grid);
}

void text_grid_add_column(TextGrid *grid, const char *heading, Alignment alignment, int rank)
{
    g_assert(grid->cells->len == grid->columns->len);
    Line *cell = styled_add_line(grid->cells);
    line_add(cell, STYLE_MUTED, heading);
    Column column = {alignment, rank, .width = cell->width};
    g_array_append_val(grid->columns, column);
}

void text_grid_add(TextGrid *grid, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Column *column = &g_array_index(grid->columns, Column, grid->cells->len % grid->columns->len);
    Line *cell = styled_add_line(grid->cells);
    line_add(cell, style, text);
    column->width = MAX(column->width, cell->width);
    column->has_cells |= cell->width > 0;
}

/* Those left out lose `has_cells`. */
static void narrow(GArray *columns, int width)
{
    for (;;) {
        Column *weakest = NULL;
        int needed = -GAP;
        for (guint i = 0; i < columns->len; i++) {
            Column *column = &g_array_index(columns, Column, i);
            needed += column->has_cells ? column->width + GAP : 0;
            if (column->has_cells && column->rank > (weakest ? weakest->rank : 0))
                weakest = column;
        }
        if (needed <= width || !weakest)
            return;
        weakest->has_cells = false;
    }
}

void text_grid_draw(const TextGrid *grid, StyledText *out, int width)
{
    g_autoptr(GArray) columns = g_array_copy(grid->columns);
    narrow(columns, width);
    for (guint first = 0; first + columns->len <= grid->cells->len; first += columns->len) {
        g_autoptr(Line) row = line_new();
        for (guint i = 0, left = 0; i < columns->len; i++) {
            const Column *column = &g_array_index(columns, Column, i);
            const Line *cell = grid->cells->pdata[first + i];
            int slack = column->alignment == ALIGN_RIGHT ? column->width - cell->width : 0;
            if (column->has_cells && cell->width > 0) {
                line_pad(row, STYLE_PLAIN, (int)left + slack);
                line_append(row, cell);
            }
            left += column->has_cells ? (guint)column->width + GAP : 0;
        }
        line_append_clipped(styled_add_line(out), row, width);
    }
}
