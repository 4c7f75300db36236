#include "ui/editor/rows.h"

#include "engine/styled/glyph.h"

GArray *rows_parts(const Draft *draft, int line, int width)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    const char *text = draft->text->str;
    const char *end = text + draft_line_end(draft, line);
    int hanging =
        MIN(draft_column_of(draft, draft_line_text(draft, line)) + TAB_COLUMNS, width / 3);
    Part part = {0};
    int after_space = 0;
    for (const char *at = text + draft_line_start(draft, line); at < end;) {
        Glyph glyph = glyph_at(text, at, end, part.to, true);
        int column = part.to;
        if (glyph.width > 0 && column > part.from &&
            part.indent + column + glyph.width - part.from > width) {
            bool space_is_near = after_space > part.from && column - after_space < width / 3;
            part.to = space_is_near ? after_space : column;
            g_array_append_val(parts, part);
            part = (Part){part.to, column, hanging};
            continue;
        }
        part.to += glyph.width;
        after_space = *at == ' ' ? part.to : after_space;
        at += glyph.bytes;
    }
    return g_array_append_val(parts, part);
}

static int part_count(const Draft *draft, int line, int width)
{
    g_autoptr(GArray) parts = rows_parts(draft, line, width);
    return (int)parts->len;
}

Row rows_step(const Draft *draft, Row row, int count, int width)
{
    int last_line = draft_line_count(draft) - 1;
    row.line = MIN(row.line, last_line);
    int parts = part_count(draft, row.line, width);
    row.part = MIN(row.part, parts - 1) + count;
    while (row.part < 0 && row.line > 0) {
        parts = part_count(draft, --row.line, width);
        row.part += parts;
    }
    while (row.part >= parts && row.line < last_line) {
        row.part -= parts;
        parts = part_count(draft, ++row.line, width);
    }
    return (Row){row.line, CLAMP(row.part, 0, parts - 1)};
}

bool row_is_before(Row a, Row b)
{
    return a.line != b.line ? a.line < b.line : a.part < b.part;
}

Row rows_place_of(const Draft *draft, int offset, int width, int *x)
{
    Row row = {draft_line_of(draft, offset), 0};
    int column = draft_column_of(draft, offset);
    g_autoptr(GArray) parts = rows_parts(draft, row.line, width);
    while (row.part + 1 < (int)parts->len && column >= g_array_index(parts, Part, row.part).to)
        row.part++;
    Part part = g_array_index(parts, Part, row.part);
    *x = part.indent + column - part.from;
    return row;
}

int rows_offset_at(const Draft *draft, Row row, int x, int width)
{
    g_autoptr(GArray) parts = rows_parts(draft, row.line, width);
    Part part = g_array_index(parts, Part, row.part);
    int column = part.from + MAX(x - part.indent, 0);
    bool is_last = row.part + 1 == (int)parts->len;
    return draft_offset_at(draft, row.line, is_last ? column : MIN(column, part.to - 1));
}
