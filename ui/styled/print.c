#include "ui/styled/print.h"

#include "engine/styled/glyph.h"
#include "ui/styled/theme.h"

#include <locale.h>
#include <sys/ioctl.h>

void print_follow_locale(void)
{
    /* Only the character set: numbers keep their decimal point in every locale. */
    (void)setlocale(LC_CTYPE, "");
    glyph_use_ascii(!g_get_charset(NULL));
}

static void append_escape(GString *out, Look look)
{
    g_string_append_printf(out, "\033[0%s%s%s%s%s", look.bold ? ";1" : "", look.dim ? ";2" : "",
                           look.italic ? ";3" : "", look.underline ? ";4" : "",
                           look.reverse ? ";7" : "");
    if (look.foreground != COLOUR_DEFAULT)
        g_string_append_printf(out, look.foreground < 8 ? ";3%d" : ";38;5;%d", look.foreground);
    if (look.background != COLOUR_DEFAULT)
        g_string_append_printf(out, ";48;5;%d", look.background);
    g_string_append_c(out, 'm');
}

static char *to_escapes(const StyledText *text, Theme theme)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < (int)text->len; i++) {
        const Line *line = styled_line(text, i);
        for (guint j = 0; j < line->spans->len; j++) {
            const Span *span = &g_array_index(line->spans, Span, j);
            append_escape(out, theme_look(theme, span->style));
            g_string_append_len(out, line->text->str + span->start, span->end - span->start);
        }
        g_string_append(out, line->spans->len ? "\033[0m\n" : "\n");
    }
    return g_string_free(out, FALSE);
}

void styled_print(const StyledText *text, FILE *stream)
{
    Theme theme = theme_for_stream(stream);
    g_autofree char *out =
        theme == THEME_MONOCHROME ? styled_to_string(text) : to_escapes(text, theme);
    (void)fputs(out, stream);
}

int stream_width(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}
