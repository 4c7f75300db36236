/* Greedy line breaking, for all the text of the program. Text breaks at spaces, and on either side
 * of a wide character unless punctuation would be stranded. Short code stays whole. */
#include "engine/styled/glyph.h"
#include "engine/styled/styled.h"

#include <string.h>

typedef struct {
    const char *at;
    int column;
} Place;

static bool may_not_start_a_line(gunichar c)
{
    return glyph_width(c) == 0 || g_utf8_strchr("，。、；：！？）】》」』”’…%,.;:!?)]", -1, c);
}

static bool may_not_end_a_line(gunichar c)
{
    return g_utf8_strchr("（【《「『“‘([", -1, c) != NULL;
}

static bool may_break(gunichar earlier, gunichar before, gunichar after, Breaking breaking)
{
    if (after == ' ')
        return before != ' ';
    if ((before == '-' || before == '/') && glyph_width(after) < 2)
        return breaking == BREAK_TO_FIT && g_unichar_isalpha(earlier) && g_unichar_islower(after);
    if (glyph_width(before) < 2 && glyph_width(after) < 2)
        return false;
    return before != ' ' && !may_not_end_a_line(before) && !may_not_start_a_line(after);
}

/* Chinese text often has a space between a Latin word and the comma after it. */
static bool is_before_wide_punctuation(const char *spaces)
{
    gunichar after = g_utf8_get_char(spaces + strspn(spaces, " "));
    return glyph_width(after) == 2 && may_not_start_a_line(after);
}

/* `span` moves forward to the one that holds `at`. */
static bool is_inside_short_code(const Line *line, const char *at, const Span **span, int width)
{
    int offset = (int)(at - line->text->str);
    while ((*span)->end <= offset)
        ++*span;
    return ((*span)->style & STYLE_ROLE_MASK) == STYLE_CODE && offset > (*span)->start &&
           (*span)->end - (*span)->start <= width / 3;
}

/* Where the line that begins at `start` ends. It takes at least one character. A break within
 * the first `hanging` columns would gain no room, and leave a mark such as a bullet alone. */
static Place find_break(const Line *line, guint span_index, Place start, int hanging, Wrapping room)
{
    const Span *span = *start.at ? &g_array_index(line->spans, Span, span_index) : NULL;
    Place place = start;
    Place best = start;
    gunichar earlier = ' ';
    gunichar before = ' ';
    for (; *place.at; place.at = g_utf8_next_char(place.at)) {
        gunichar next = g_utf8_get_char(place.at);
        bool strands_punctuation =
            next == ' ' && before != ' ' && is_before_wide_punctuation(place.at);
        if (place.at > start.at && place.column >= hanging &&
            may_break(earlier, before, next, room.breaking) && !strands_punctuation &&
            !is_inside_short_code(line, place.at, &span, room.width))
            best = place;
        int next_width = glyph_width(next);
        bool overflows = next_width > 0 && place.column + next_width - start.column > room.width;
        if (overflows && best.column > start.column)
            return best;
        if (overflows && place.column > start.column && room.breaking == BREAK_TO_FIT)
            return place;
        place.column += next_width;
        earlier = before;
        before = next;
    }
    return place;
}

/* Copies by bytes and walks the spans once, so that a huge paragraph takes linear time. */
static void copy_bytes(Line *to, const Line *from, int start, int end, guint *span_index)
{
    for (; *span_index < from->spans->len; ++*span_index) {
        Span span = g_array_index(from->spans, Span, *span_index);
        bool continues = span.end > end;
        span.start = MAX(span.start, start) - start + (int)to->text->len;
        span.end = MIN(span.end, end) - start + (int)to->text->len;
        if (span.start < span.end)
            g_array_append_val(to->spans, span);
        if (continues)
            break;
    }
    g_string_append_len(to->text, from->text->str + start, end - start);
}

void styled_add_hanging(StyledText *text, const Line *line, int hanging, Wrapping wrapping)
{
    const char *base = line->text->str;
    Place start = {base, 0};
    guint span_index = 0;
    do {
        Line *part = styled_add_line(text);
        if (start.at > base && hanging > 0)
            line_pad(part, g_array_index(line->spans, Span, 0).style & STYLE_PANEL, hanging);
        Wrapping room = {wrapping.width - part->width, wrapping.breaking};
        Place end = find_break(line, span_index, start, hanging, room);
        copy_bytes(part, line, (int)(start.at - base), (int)(end.at - base), &span_index);
        part->width += end.column - start.column;
        for (start = end; *start.at == ' '; start.at++)
            start.column++;
    } while (*start.at);
}

void styled_add_wrapped(StyledText *text, const Line *line, int width)
{
    styled_add_hanging(text, line, 0, (Wrapping){width, BREAK_TO_FIT});
}

void styled_add_paragraph(StyledText *text, const Line *lead, Style style, const char *prose,
                          int hanging, Wrapping wrapping)
{
    const char *row = prose;
    do {
        size_t length = strcspn(row, "\n");
        g_autoptr(Line) line = line_new();
        line->target = lead->target;
        if (row == prose)
            line_append(line, lead);
        else
            line_pad(line, STYLE_PLAIN, hanging);
        line_add_bytes(line, style, row, length);
        styled_add_hanging(text, line, hanging, wrapping);
        row += length + (row[length] == '\n');
    } while (*row);
}

void styled_add_prose(StyledText *text, Style style, const char *prose, int indent, int width)
{
    g_autoptr(Line) margin = line_new();
    line_pad(margin, STYLE_PLAIN, indent);
    if (*prose)
        styled_add_paragraph(text, margin, style, prose, indent, (Wrapping){width, BREAK_TO_FIT});
}

void styled_add_wrapped_code(StyledText *text, const Line *line, int width)
{
    /* Alignment with the line above means nothing once lines wrap, and it costs room. */
    int indent = (int)strspn(line->text->str, " ");
    int dropped = line->width > width && indent > width / 3 ? indent - TAB_COLUMNS : 0;
    dropped = MAX(dropped, 0);
    g_autoptr(Line) moved = line_new();
    line_append_columns(moved, line, dropped, line->width);
    int hanging = MIN(indent - dropped + TAB_COLUMNS, width / 3);
    styled_add_hanging(text, moved, hanging, (Wrapping){width, BREAK_TO_FIT});
}
