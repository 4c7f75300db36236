#include "engine/styled/glyph.h"

#include <string.h>

static bool ascii_only;

/* Each of `symbols` becomes `narrow` in a drawing, and `prose` (if there is one) elsewhere. */
static const struct {
    const char *symbols;
    char narrow;
    const char *prose;
} stand_ins[] = {
    {"─┄┈╌╴╶–−‐‑", '-', NULL}, {"│┃┆┊╎║╵╷▏▎▍▌▐▕", '|', NULL},
    {"═━≡", '=', NULL},        {"╱", '/', NULL},
    {"╲", '\\', NULL},         {"█▉▊▋▇▆▓■▪▀◼", '#', NULL},
    {"▒▅▄", '+', NULL},        {"▃▂", ':', NULL},
    {"░·▁⋅", '.', NULL},       {"•●◆★◉", '*', NULL},
    {"○◦□◇▫°", 'o', NULL},     {"▶▸►▷›❯↳↪", '>', NULL},
    {"◀◂◄◁‹", '<', NULL},      {"▲▴△↑", '^', NULL},
    {"▼▾▽↓", 'v', NULL},       {"✓✔", '+', NULL},
    {"✗✘×╳", 'x', NULL},       {"⚠", '!', NULL},
    {"‘’′", '\'', NULL},       {"“”″", '"', NULL},
    {"µμ", 'u', NULL},         {"≈◐", '~', NULL},
    {"÷", '/', NULL},          {"\u00a0\u2009\u202f", ' ', NULL},
    {"—", '-', "--"},          {"…⋯", '.', "..."},
    {"⋮", ':', NULL},          {"→⇒", '>', "->"},
    {"←", '<', "<-"},          {"↔⇄", '-', "<->"},
    {"↕", '|', NULL},          {"≤", '<', "<="},
    {"≥", '>', ">="},          {"≠", '#', "!="},
    {"±", '~', "+/-"},         {"₀", '0', NULL},
    {"₁", '1', NULL},          {"₂", '2', NULL},
    {"₃", '3', NULL},          {"½", '?', "1/2"},
    {"∞", '?', "inf"},         {"√", 'V', "sqrt"},
    {"α", 'a', "alpha"},       {"β", 'b', "beta"},
    {"Σ∑", 'S', "sum"},
};

void glyph_use_ascii(bool ascii)
{
    ascii_only = ascii;
}

bool glyph_is_ascii(void)
{
    return ascii_only;
}

int glyph_width(gunichar character)
{
    if (character < 0x300)
        return 1;
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

static bool is_one_of(const char *symbols, gunichar character)
{
    return g_utf8_strchr(symbols, -1, character) != NULL;
}

/* Such characters would move the cursor, start a command or reorder the text around them. */
static bool is_control(gunichar c)
{
    return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static void use_stand_in(gunichar character, bool grid, Glyph *glyph)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++) {
        if (!is_one_of(stand_ins[i].symbols, character))
            continue;
        char narrow[] = {stand_ins[i].narrow, '\0'};
        const char *text = stand_ins[i].prose && !grid ? stand_ins[i].prose : narrow;
        glyph->width = (int)g_strlcpy(glyph->text, text, sizeof glyph->text);
        return;
    }
    if (character < 0x2500 || character > 0x25ff)
        return;
    bool box_drawing = character < 0x2580;
    glyph->width = (int)g_strlcpy(glyph->text, box_drawing ? "+" : "#", sizeof glyph->text);
}

/* A run of superscripts gets one caret, even in a drawing, since 2³² must not become 232. */
static bool spell_superscript(const char *start, const char *text, Glyph *glyph)
{
    static const char superscripts[] = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿᵀ";
    const char *raised = g_utf8_strchr(superscripts, -1, g_utf8_get_char(text));
    if (!raised)
        return false;
    const char *before = g_utf8_find_prev_char(start, text);
    gunichar previous = before ? g_utf8_get_char_validated(before, text - before) : ' ';
    bool continues = g_unichar_validate(previous) && is_one_of(superscripts, previous);
    glyph->width = g_snprintf(glyph->text, sizeof glyph->text, "%s%c", continues ? "" : "^",
                              "0123456789-nT"[g_utf8_pointer_to_offset(superscripts, raised)]);
    return true;
}

static Glyph escaped(const char *format, unsigned value, int bytes)
{
    Glyph glyph = {.bytes = bytes, .escaped = true};
    glyph.width = g_snprintf(glyph.text, sizeof glyph.text, format, value);
    return glyph;
}

Glyph glyph_at(const char *start, const char *text, const char *end, int column, bool grid)
{
    guchar first = (guchar)*text;
    if (first == '\t') {
        Glyph tab = {.bytes = 1, .width = TAB_COLUMNS - column % TAB_COLUMNS};
        memset(tab.text, ' ', (size_t)tab.width);
        return tab;
    }
    if (first < ' ' || first == 0x7f)
        return escaped("^%c", first ^ 0x40U, 1);
    gunichar character = first < 0x80 ? first : g_utf8_get_char_validated(text, end - text);
    if (first >= 0x80 && !g_unichar_validate(character))
        return escaped("<%02X>", first, 1);
    int bytes = (guchar)g_utf8_skip[first];
    if (first >= 0x80 && is_control(character))
        return escaped("<U+%04X>", character, bytes);

    Glyph glyph = {.bytes = bytes, .width = glyph_width(character)};
    memcpy(glyph.text, text, (size_t)bytes);
    if (ascii_only && first >= 0x80 && !spell_superscript(start, text, &glyph))
        use_stand_in(character, grid, &glyph);
    return glyph;
}
