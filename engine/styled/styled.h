/* Styled text: lines of spans, independent of any terminal. Whatever is added is made safe to
 * print (glyph.h), and positions and widths are in columns.
 *
 *     g_autoptr(StyledText) text = styled_new();
 *     Line *line = styled_add_line(text);
 *     line_addf(line, STYLE_BAD | STYLE_BOLD, "✗ %d conflicts", count);
 *     char *plain = styled_to_string(text);
 */
#pragma once

#include "engine/styled/style.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    Style style;
    int target;     /* what a click here chooses, in its maker's numbering; 0 for nothing */
    int start, end; /* bytes of the line's text */
} Span;

typedef struct {
    GString *text;
    GArray *spans; /* Span, covering the text in order */
    int width;
    int target; /* given to the spans added from now on */
} Line;

Line *line_new(void);
void line_free(Line *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Line, line_free)

void line_add(Line *line, Style style, const char *text);
void line_add_bytes(Line *line, Style style, const char *text, size_t length);
G_GNUC_PRINTF(3, 4) void line_addf(Line *line, Style style, const char *format, ...);
/* Keeps a sentence of two styles in one piece: what `format` has in {braces} gets `stress`. Braces
 * in the arguments are only text. */
G_GNUC_PRINTF(4, 5)
void line_add_stressed(Line *line, Style style, Style stress, const char *format, ...);
void line_repeat(Line *line, Style style, const char *text, int count);
/* Adds spaces until the line is `width` wide. */
void line_pad(Line *line, Style style, int width);
/* A bar of `width` columns, filled to `fraction`. */
void line_add_bar(Line *line, Style style, double fraction, int width);

void line_append(Line *line, const Line *other);
/* Appends the columns [from, from + width) of `other`. Half a wide character becomes a space. */
void line_append_columns(Line *line, const Line *other, int from, int width);
/* Appends at most `width` columns, ending with an ellipsis if that cuts something off. */
void line_append_clipped(Line *line, const Line *other, int width);
/* Adds `flags` to the style of the columns [from, to). */
void line_mark(Line *line, int from, int to, Style flags);

/* The column at which byte `offset` of the line's text is drawn. */
int line_column_of(const Line *line, size_t offset);
int line_target_at(const Line *line, int column);

/* A list of owned Line pointers. */
typedef GPtrArray StyledText;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StyledText, g_ptr_array_unref)

StyledText *styled_new(void);
/* Adds an empty line and returns it. */
Line *styled_add_line(StyledText *text);
/* Adds `line` broken into lines of at most `width`: at spaces, and between Chinese characters. */
void styled_add_wrapped(StyledText *text, const Line *line, int width);

typedef enum {
    BREAK_TO_FIT,        /* also after a hyphen or slash, and inside a word that is too long */
    BREAK_BETWEEN_WORDS, /* so that a path or a name can be copied or searched for */
} Breaking;

typedef struct {
    int width;
    Breaking breaking;
} Wrapping;

/* Adds `lead` and then `prose`, wrapped. Every row but the first is indented by `hanging`, whether
 * it starts at a newline of `prose` or for lack of room. */
void styled_add_paragraph(StyledText *text, const Line *lead, Style style, const char *prose,
                          int hanging, Wrapping wrapping);
/* The same for one line. */
void styled_add_hanging(StyledText *text, const Line *line, int hanging, Wrapping wrapping);
/* Adds code, whose later rows hang under its indentation. */
void styled_add_wrapped_code(StyledText *text, const Line *line, int width);
/* Adds each line of `prose`, wrapped to `width` and indented by `indent`. */
void styled_add_prose(StyledText *text, Style style, const char *prose, int indent, int width);
/* Adds the lines of `other`, the first behind `first` and the others behind `rest`. */
void styled_add_prefixed(StyledText *text, const StyledText *other, const Line *first,
                         const Line *rest);
void styled_add_indented(StyledText *text, const StyledText *other, int indent);
int styled_width(const StyledText *text);

static inline Line *styled_line(const StyledText *text, int index)
{
    return g_ptr_array_index(text, index);
}

/* Without styles or trailing spaces; every line ends with a newline. */
char *styled_to_string(const StyledText *text);
