#include "engine/base/numbers.h"
#include "ui/debugger/views.h"

#include <inttypes.h>

enum { WIDEST_CELL = 30, BRACKETS = 2, MOST_COLUMNS = 64 };

/* The part of a sheet that is shown. A flat one is folded into rows of `columns`. */
typedef struct {
    const Sheet *sheet;
    SheetRoom room;
    uint64_t all_rows, all_columns;
    uint64_t top, left, rows, columns;
    int cell_width, label_width;
} Window;

/* False past the end of a folded sheet. */
static bool cell_of(const Window *window, uint64_t *row, uint64_t *column)
{
    if (window->sheet->is_flat) {
        *column += *row * window->all_columns;
        *row = 0;
    }
    return *column < window->sheet->columns;
}

static Line *cell_line(const Window *window, uint64_t row, uint64_t column)
{
    const Sheet *sheet = window->sheet;
    Line *line = line_new();
    if (!cell_of(window, &row, &column))
        return line;
    g_autofree char *text = window->room.shows_lanes && sheet->lanes
                                ? g_strdup_printf("%u", sheet->lanes[row * sheet->columns + column])
                                : sheet_cell_text(sheet, row, column);
    CellMark marks = sheet_cell_marks(sheet, row, column);
    const char *brackets = marks & CELL_WRITTEN ? "[]"
                           : marks & CELL_READ  ? "()"
                           : marks              ? "<>"
                                                : "  ";
    Style style = marks & CELL_WRITTEN ? STYLE_WARNING
                  : marks & CELL_READ  ? STYLE_GOOD
                  : marks              ? STYLE_ACCENT
                                       : STYLE_PLAIN;
    line_addf(line, style | STYLE_GRID | (marks & CELL_OWN ? STYLE_BOLD | STYLE_REVERSE : 0),
              "%c%s%c", brackets[0], text, brackets[1]);
    return line;
}

static char *row_label(const Window *window, uint64_t row)
{
    return window->sheet->is_flat ? g_strdup_printf("%" PRIu64, row * window->all_columns)
                                  : sheet_row_label(window->sheet, row);
}

/* The rows or the columns that have marks. */
typedef struct {
    uint64_t first, last;
} Extent;

static void extend(Extent *extent, uint64_t place)
{
    *extent = (Extent){MIN(extent->first, place), MAX(extent->last, place)};
}

/* The first of `count` out of `total` to show. It turns whole pages, so that a grid stands still
 * from step to step, unless that would cut off marks that fit. */
static uint64_t first_shown(Extent marked, uint64_t focus, uint64_t count, uint64_t total)
{
    uint64_t page = focus - focus % count;
    bool would_fit =
        marked.first <= focus && focus <= marked.last && marked.last - marked.first < count;
    bool is_cut = marked.first < page || marked.last >= page + count;
    return MIN(would_fit && is_cut ? marked.first : page, total - count);
}

static void place_window(Window *window, uint64_t columns)
{
    const Sheet *sheet = window->sheet;
    window->all_columns = sheet->is_flat ? MIN(columns, sheet->columns) : sheet->columns;
    window->all_rows =
        sheet->is_flat ? divide_up(sheet->columns, window->all_columns) : sheet->rows;
    Extent rows = {UINT64_MAX, 0}, across = rows;
    GHashTableIter marks;
    g_hash_table_iter_init(&marks, sheet->marks);
    for (void *cell; g_hash_table_iter_next(&marks, &cell, NULL);) {
        extend(&rows, GPOINTER_TO_SIZE(cell) / window->all_columns);
        extend(&across, GPOINTER_TO_SIZE(cell) % window->all_columns);
    }
    bool crops = window->room.part == PART_MARKED && rows.first <= rows.last && !sheet->lanes;
    window->rows = MIN(crops ? rows.last - rows.first + 1 : window->all_rows,
                       (uint64_t)MAX(window->room.most_rows, 1));
    window->columns = MIN(window->all_columns, columns);
    window->top =
        first_shown(rows, sheet->focus / window->all_columns, window->rows, window->all_rows);
    window->left = first_shown(across, sheet->focus % window->all_columns, window->columns,
                               window->all_columns);
}

static int measure_window(Window *window)
{
    g_autofree char *heading = g_strdup_printf("%" PRIu64, window->left + window->columns - 1);
    window->cell_width = (int)strlen(heading) + BRACKETS;
    window->label_width = 0;
    for (uint64_t row = window->top; row < window->top + window->rows; row++) {
        g_autofree char *label = row_label(window, row);
        window->label_width = MAX(window->label_width, (int)strlen(label));
        for (uint64_t column = window->left; column < window->left + window->columns; column++) {
            g_autoptr(Line) cell = cell_line(window, row, column);
            window->cell_width = MAX(window->cell_width, MIN(cell->width, WIDEST_CELL));
        }
    }
    return window->label_width + 1 + (int)window->columns * window->cell_width;
}

static Window fit_window(const Sheet *sheet, SheetRoom room)
{
    Window window = {.sheet = sheet, .room = room};
    uint64_t columns = sheet->is_flat ? WARP_SIZE : MIN(sheet->columns, MOST_COLUMNS);
    for (;;) {
        place_window(&window, columns);
        if (measure_window(&window) <= room.width || columns == 1)
            return window;
        uint64_t fitting =
            (uint64_t)MAX((room.width - window.label_width - 1) / window.cell_width, 1);
        columns = sheet->is_flat ? columns / 2 : MIN(fitting, columns - 1);
    }
}

static void add_title(const Window *window, StyledText *out)
{
    const Sheet *sheet = window->sheet;
    g_autoptr(Line) line = line_new();
    uint64_t bottom = window->top + window->rows - 1;
    line_add(line, STYLE_BOLD, sheet->name);
    line_addf(line, STYLE_MUTED, ": %s", sheet->kind);
    if (window->rows < window->all_rows && sheet->is_flat)
        line_addf(line, STYLE_MUTED, ", elements %" PRIu64 "-%" PRIu64,
                  window->top * window->columns,
                  MIN((bottom + 1) * window->columns, sheet->columns) - 1);
    else if (window->rows < window->all_rows)
        line_addf(line, STYLE_MUTED, ", rows %" PRIu64 "-%" PRIu64, window->top, bottom);
    if (window->columns < window->all_columns)
        line_addf(line, STYLE_MUTED, ", columns %" PRIu64 "-%" PRIu64, window->left,
                  window->left + window->columns - 1);
    styled_add_hanging(out, line, 2, (Wrapping){.width = window->room.width});
}

static void add_window(Window window, StyledText *out)
{
    const Sheet *sheet = window.sheet;
    add_title(&window, out);
    Line *heading = styled_add_line(out);
    line_pad(heading, STYLE_PLAIN, window.label_width + 1);
    for (uint64_t column = window.left; column < window.left + window.columns; column++) {
        g_autofree char *label = g_strdup_printf(sheet->is_flat ? "+%" PRIu64 : "%" PRIu64, column);
        line_addf(heading, STYLE_MUTED, "%*s ", window.cell_width - 1, label);
    }
    for (uint64_t row = window.top; row < window.top + window.rows; row++) {
        g_autofree char *label = row_label(&window, row);
        Line *line = styled_add_line(out);
        line_addf(line, STYLE_MUTED, "%*s ", window.label_width, label);
        for (uint64_t column = window.left; column < window.left + window.columns; column++) {
            g_autoptr(Line) cell = cell_line(&window, row, column);
            line_pad(line, STYLE_PLAIN, line->width + MAX(window.cell_width - cell->width, 0));
            line_append_clipped(line, cell, window.cell_width);
        }
    }
}

/* A matrix, or an array of a tile's size, is shown whole, in bands if it is too wide. */
void view_sheet(const Sheet *sheet, SheetRoom room, StyledText *out)
{
    Window window = fit_window(sheet, room);
    if (room.part != PART_ALL_COLUMNS || (window.all_columns > MOST_COLUMNS && !sheet->lanes) ||
        window.columns == window.all_columns) {
        add_window(window, out);
        return;
    }
    uint64_t band = divide_up(window.all_columns, divide_up(window.all_columns, window.columns));
    for (window.left = 0; window.left < window.all_columns; window.left += window.columns) {
        window.columns = MIN(band, window.all_columns - window.left);
        while (measure_window(&window) > room.width && window.columns > 1)
            window.columns--;
        add_window(window, out);
    }
}

void view_sheets(const GPtrArray *sheets, SheetRoom room, StyledText *out)
{
    const Sheet *marked = NULL;
    for (guint i = 0; i < sheets->len; i++) {
        const Sheet *sheet = sheets->pdata[i];
        view_sheet(sheet, room, out);
        marked = g_hash_table_size(sheet->marks) > 0 ? sheet : marked;
    }
    if (marked)
        styled_add_prose(out, STYLE_MUTED,
                         marked->lanes ? "<held by the selected lane>"
                                       : "[written] (read) by this warp in this step; · never set",
                         0, room.width);
}
