/* Lists of lines. */
#include "engine/styled/styled.h"

StyledText *styled_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)line_free);
}

Line *styled_add_line(StyledText *text)
{
    Line *line = line_new();
    g_ptr_array_add(text, line);
    return line;
}

void styled_add_prefixed(StyledText *text, const StyledText *other, const Line *first,
                         const Line *rest)
{
    for (int i = 0; i < (int)other->len; i++) {
        Line *line = styled_add_line(text);
        line_append(line, i == 0 ? first : rest);
        line_append(line, styled_line(other, i));
    }
}

void styled_add_indented(StyledText *text, const StyledText *other, int indent)
{
    g_autoptr(Line) margin = line_new();
    line_pad(margin, STYLE_PLAIN, indent);
    styled_add_prefixed(text, other, margin, margin);
}

int styled_width(const StyledText *text)
{
    int width = 0;
    for (int i = 0; i < (int)text->len; i++)
        width = MAX(width, styled_line(text, i)->width);
    return width;
}

char *styled_to_string(const StyledText *text)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < (int)text->len; i++) {
        const GString *line = styled_line(text, i)->text;
        size_t length = line->len;
        while (length > 0 && line->str[length - 1] == ' ')
            length--;
        g_string_append_len(out, line->str, (gssize)length);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}
