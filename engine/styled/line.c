/* One line of styled text. Its text is always printable UTF-8, so only adding needs care. */
#include "engine/styled/glyph.h"
#include "engine/styled/styled.h"

#include <math.h>
#include <string.h>

Line *line_new(void)
{
    Line *line = g_new0(Line, 1);
    line->text = g_string_new(NULL);
    line->spans = g_array_new(FALSE, FALSE, sizeof(Span));
    return line;
}

void line_free(Line *line)
{
    if (!line)
        return;
    g_string_free(line->text, TRUE);
    g_array_unref(line->spans);
    g_free(line);
}

static void add_printable(Line *line, Style style, int target, const char *text, size_t length,
                          int width)
{
    if (length == 0)
        return;
    int start = (int)line->text->len;
    g_string_append_len(line->text, text, (gssize)length);
    line->width += width;
    Span *last = line->spans->len ? &g_array_index(line->spans, Span, line->spans->len - 1) : NULL;
    if (last && last->style == style && last->target == target) {
        last->end = (int)line->text->len;
        return;
    }
    Span span = {style, target, start, (int)line->text->len};
    g_array_append_val(line->spans, span);
}

static size_t plain_prefix(const char *text, size_t length)
{
    size_t count = 0;
    while (count < length && g_ascii_isprint(text[count]))
        count++;
    return count;
}

void line_add_bytes(Line *line, Style style, const char *text, size_t length)
{
    const char *start = text;
    const char *end = text + length;
    while (text < end) {
        size_t plain = plain_prefix(text, (size_t)(end - text));
        add_printable(line, style, line->target, text, plain, (int)plain);
        text += plain;
        if (text == end)
            break;
        Glyph glyph = glyph_at(start, text, end, line->width, style & STYLE_GRID);
        add_printable(line, glyph.escaped ? style_with_role(style, STYLE_WARNING) : style,
                      line->target, glyph.text, strlen(glyph.text), glyph.width);
        text += glyph.bytes;
    }
}

void line_add(Line *line, Style style, const char *text)
{
    line_add_bytes(line, style, text, strlen(text));
}

void line_addf(Line *line, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    line_add(line, style, text);
}

/* How many bytes the start of a format gives. */
static size_t formatted_length(const char *start_of_format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    int length = g_vsnprintf(NULL, 0, start_of_format, copy);
    va_end(copy);
    return (size_t)length;
}

void line_add_stressed(Line *line, Style style, Style stress, const char *format, ...)
{
    va_list arguments, copy;
    va_start(arguments, format);
    va_copy(copy, arguments);
    g_autofree char *text = g_strdup_vprintf(format, copy);
    va_end(copy);
    size_t done = 0;
    for (const char *brace = strpbrk(format, "{}"); brace; brace = strpbrk(brace + 1, "{}")) {
        g_autofree char *before = g_strndup(format, (size_t)(brace - format));
        size_t offset = formatted_length(before, arguments);
        line_add_bytes(line, *brace == '}' ? stress : style, text + done, offset - done);
        done = offset + 1;
    }
    va_end(arguments);
    line_add(line, style, text + done);
}

void line_repeat(Line *line, Style style, const char *text, int count)
{
    for (int i = 0; i < count; i++)
        line_add(line, style, text);
}

void line_pad(Line *line, Style style, int width)
{
    static const char spaces[] = "                                ";
    while (line->width < width) {
        int count = MIN(width - line->width, (int)sizeof spaces - 1);
        add_printable(line, style, line->target, spaces, (size_t)count, count);
    }
}

void line_add_bar(Line *line, Style style, double fraction, int width)
{
    int filled = fraction > 0 ? (int)lround(MIN(fraction, 1) * width) : 0;
    if (fraction > 0 && filled == 0 && width > 0)
        filled = 1;
    line_repeat(line, style, "█", filled);
    line_repeat(line, style_with_role(style, STYLE_BORDER), "░", width - filled);
}

static void append_columns(Line *line, const Line *other, int from, int to, Style flags)
{
    int column = 0;
    for (guint i = 0; i < other->spans->len && column <= to; i++) {
        const Span *span = &g_array_index(other->spans, Span, i);
        Style style = span->style | flags;
        int target = span->target ? span->target : line->target;
        const char *end = other->text->str + span->end;
        for (const char *at = other->text->str + span->start; at < end && column <= to;) {
            const char *next = g_utf8_next_char(at);
            int width = glyph_width(g_utf8_get_char(at));
            int shown = MIN(column + width, to) - MAX(column, from);
            /* A combining mark stays with the character before it. */
            if (width == 0 ? column > from || from == 0 : shown == width)
                add_printable(line, style, target, at, (size_t)(next - at), width);
            else if (shown > 0)
                add_printable(line, style, target, " ", 1, 1);
            column += width;
            at = next;
        }
    }
}

void line_append(Line *line, const Line *other)
{
    for (guint i = 0; i < other->spans->len; i++) {
        const Span *span = &g_array_index(other->spans, Span, i);
        add_printable(line, span->style, span->target ? span->target : line->target,
                      other->text->str + span->start, (size_t)(span->end - span->start), 0);
    }
    line->width += other->width;
}

void line_append_columns(Line *line, const Line *other, int from, int width)
{
    if (width <= 0)
        return;
    if (from == 0 && width >= other->width)
        line_append(line, other);
    else
        append_columns(line, other, from, from + width, 0);
}

void line_append_clipped(Line *line, const Line *other, int width)
{
    if (other->width <= width) {
        line_append(line, other);
    } else if (width > 0) {
        line_append_columns(line, other, 0, width - 1);
        line_add(line, STYLE_MUTED | STYLE_GRID, "…");
    }
}

void line_mark(Line *line, int from, int to, Style flags)
{
    from = MAX(from, 0);
    to = MIN(to, line->width);
    if (from >= to)
        return;
    g_autoptr(Line) marked = line_new();
    line_append_columns(marked, line, 0, from);
    append_columns(marked, line, from, to, flags);
    line_append_columns(marked, line, to, line->width - to);
    Line old = *line;
    marked->target = line->target;
    *line = *marked;
    *marked = old;
}

int line_column_of(const Line *line, size_t offset)
{
    int column = 0;
    for (const char *at = line->text->str; at < line->text->str + offset; at = g_utf8_next_char(at))
        column += glyph_width(g_utf8_get_char(at));
    return column;
}

int line_target_at(const Line *line, int column)
{
    for (guint i = 0; i < line->spans->len && column >= 0; i++) {
        const Span *span = &g_array_index(line->spans, Span, i);
        if (column < line_column_of(line, (size_t)span->end))
            return span->target;
    }
    return 0;
}
