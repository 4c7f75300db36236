/* Tables. The widest columns give up room first, down to their longest word. A table that is still
 * too wide is left whole on a screen, and otherwise split into parts that repeat the first column.
 */
#include "ui/markdown/markdown.h"

#include "engine/styled/glyph.h"

#include <cmark-gfm-core-extensions.h>

enum { GAP = 3, LONGEST_KEPT_WORD = 24, SCROLLED_COLUMN = 24 };

typedef struct {
    int natural, minimum, width;
    char alignment; /* 'l', 'c', 'r' or 0 */
    bool shown;
} Column;

typedef struct {
    int column_count, row_count;
    Column *columns;
    GPtrArray *cells; /* StyledText, row by row */
} Table;

static int longest_word(const Line *line)
{
    int longest = 0;
    int word = 0;
    for (const char *at = line->text->str; *at; at = g_utf8_next_char(at)) {
        int width = glyph_width(g_utf8_get_char(at));
        word = *at == ' ' ? 0 : width == 2 ? 2 : word + width;
        longest = MAX(longest, word);
    }
    return longest;
}

static void measure(Column *column, const StyledText *cell)
{
    enum { COMFORTABLE = 6 };
    for (int i = 0; i < (int)cell->len; i++) {
        const Line *line = styled_line(cell, i);
        int word = MAX(longest_word(line), MIN(line->width, COMFORTABLE));
        column->natural = MAX(column->natural, line->width);
        column->minimum = MAX(column->minimum, MIN(word, LONGEST_KEPT_WORD));
    }
}

static Table read_table(cmark_node *node, Layout layout)
{
    Table table = {.column_count = cmark_gfm_extensions_get_table_columns(node),
                   .cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    table.columns = g_new0(Column, table.column_count);
    const uint8_t *alignments = cmark_gfm_extensions_get_table_alignments(node);
    for (int c = 0; c < table.column_count; c++)
        table.columns[c] = (Column){1, 1, 1, (char)alignments[c], true};
    for (cmark_node *row = cmark_node_first_child(node); row; row = cmark_node_next(row)) {
        cmark_node *cell = cmark_node_first_child(row);
        for (int c = 0; c < table.column_count; c++, cell = cmark_node_next(cell)) {
            Style style = table.row_count == 0 ? STYLE_BOLD : STYLE_PLAIN;
            StyledText *text = cell ? markdown_inlines(cell, style, layout) : styled_new();
            measure(&table.columns[c], text);
            g_ptr_array_add(table.cells, text);
        }
        table.row_count++;
    }
    return table;
}

/* Makes no column wider than `level` unless a word needs it, and returns the table's width. */
static int set_level(Table *table, int level)
{
    int total = -GAP;
    for (Column *c = table->columns; c < table->columns + table->column_count; c++) {
        c->width = CLAMP(level, c->minimum, c->natural);
        total += c->shown ? c->width + GAP : 0;
    }
    return total;
}

static bool fit(Table *table, int width)
{
    int level = width;
    while (level > 0 && set_level(table, level) > width)
        level--;
    return level > 0;
}

static void add_rule(StyledText *out, const Table *table, const char *stroke, const char *cross)
{
    Line *line = styled_add_line(out);
    for (int c = 0; c < table->column_count; c++) {
        if (!table->columns[c].shown)
            continue;
        if (line->width > 0)
            line_addf(line, STYLE_BORDER, "%s%s%s", stroke, cross, stroke);
        line_repeat(line, STYLE_BORDER, stroke, table->columns[c].width);
    }
}

static void add_cell_line(Line *line, const Column *column, const StyledText *cell, int index)
{
    if (line->width > 0)
        line_add(line, STYLE_BORDER, " │ ");
    int end = line->width + column->width;
    if (index < (int)cell->len) {
        int spare = column->width - styled_line(cell, index)->width;
        int before = column->alignment == 'r' ? spare : column->alignment == 'c' ? spare / 2 : 0;
        line_pad(line, STYLE_PLAIN, line->width + before);
        line_append(line, styled_line(cell, index));
    }
    line_pad(line, STYLE_PLAIN, end);
}

static StyledText *draw_row(const Table *table, int row)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    int height = 1;
    for (int c = 0; c < table->column_count; c++) {
        const StyledText *cell = g_ptr_array_index(table->cells, row * table->column_count + c);
        StyledText *wrapped = styled_new();
        for (int i = 0; table->columns[c].shown && i < (int)cell->len; i++)
            styled_add_wrapped(wrapped, styled_line(cell, i), table->columns[c].width);
        height = MAX(height, (int)wrapped->len);
        g_ptr_array_add(cells, wrapped);
    }
    StyledText *lines = styled_new();
    for (int i = 0; i < height; i++) {
        Line *line = styled_add_line(lines);
        for (int c = 0; c < table->column_count; c++)
            if (table->columns[c].shown)
                add_cell_line(line, &table->columns[c], g_ptr_array_index(cells, c), i);
    }
    return lines;
}

static void draw(StyledText *out, const Table *table)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    bool wraps = false;
    for (int r = 0; r < table->row_count; r++) {
        StyledText *lines = draw_row(table, r);
        wraps |= r > 0 && lines->len > 1;
        g_ptr_array_add(rows, lines);
    }
    for (int r = 0; r < table->row_count; r++) {
        if (r == 1)
            add_rule(out, table, "━", "┿");
        else if (r > 1 && wraps)
            add_rule(out, table, "─", "┼");
        g_ptr_array_extend_and_steal(out, g_ptr_array_index(rows, r));
    }
}

/* Shows as many columns from `first` as fit, and returns the one after them. */
static int choose_part(Table *table, int first, int width)
{
    for (int c = 0; c < table->column_count; c++) {
        table->columns[c].shown = c == 0 || c == first;
        table->columns[c].minimum = MIN(table->columns[c].minimum, MAX((width - GAP) / 2, 2));
    }
    if (!fit(table, width))
        table->columns[0].shown = first == 0;
    int next = first + 1;
    for (; next < table->column_count; next++) {
        table->columns[next].shown = true;
        if (set_level(table, SCROLLED_COLUMN / 2) > width) {
            table->columns[next].shown = false;
            break;
        }
    }
    fit(table, width);
    return next;
}

static void draw_in_parts(StyledText *out, Table *table, int width)
{
    for (int first = 0; first < table->column_count;) {
        if (first > 0)
            styled_add_line(out);
        first = choose_part(table, first, width);
        draw(out, table);
    }
}

void markdown_add_table(StyledText *out, cmark_node *node, Layout layout)
{
    Table table = read_table(node, layout);
    if (fit(&table, layout.width)) {
        draw(out, &table);
    } else if (layout.interactive) {
        set_level(&table, SCROLLED_COLUMN);
        draw(out, &table);
    } else {
        draw_in_parts(out, &table, layout.width);
    }
    g_free(table.columns);
    g_ptr_array_unref(table.cells);
}
