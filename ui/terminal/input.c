#include "ui/terminal/input.h"

#include "engine/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { ESC = 0x1b, WHEEL_LINES = 3 };

static const char paste_start[] = "\033[200~";
static const char paste_end[] = "\033[201~";

bool input_is_pasting(const char *bytes, size_t length)
{
    return length >= strlen(paste_start) && memcmp(bytes, paste_start, strlen(paste_start)) == 0;
}

static Event paste_event(const char *start, const char *stop)
{
    char *text = g_utf8_make_valid(start, stop - start);
    return (Event){EVENT_PASTE, .pasted = text_unify_line_ends(text)};
}

static size_t decode_paste(const char *bytes, size_t length, bool stalled, Event *event)
{
    const char *end = memmem(bytes, length, paste_end, strlen(paste_end));
    if (!end && !stalled)
        return 0;
    *event = paste_event(bytes + strlen(paste_start), end ? end : bytes + length);
    return end ? (size_t)(end - bytes) + strlen(paste_end) : length;
}

size_t input_decode_unmarked_paste(const char *bytes, size_t length, bool is_first, bool continues,
                                   Event *event)
{
    const char *end = bytes;
    bool has_break = false, has_indentation = false, starts_line = is_first;
    while (end < bytes + length) {
        gunichar c = g_utf8_get_char_validated(end, bytes + length - end);
        bool is_break = c == '\r' || c == '\n';
        if (!g_unichar_validate(c) || (g_unichar_iscntrl(c) && !is_break && c != '\t'))
            break;
        has_break |= is_break;
        has_indentation |= starts_line && (c == ' ' || c == '\t');
        starts_line = is_break;
        end = g_utf8_next_char(end);
    }
    if (end == bytes || !(continues || (has_break && has_indentation)))
        return 0;
    *event = paste_event(bytes, end);
    return (size_t)(end - bytes);
}

static Event key_event(Key key, Key modifiers)
{
    return (Event){key ? EVENT_KEY : EVENT_NONE, .key = key | modifiers};
}

static Event mouse_event(int buttons, int column, int row)
{
    enum { BUTTON = 3, MOTION = 32, WHEEL = 64 };
    Event event = {EVENT_NONE, .x = column - 1, .y = row - 1};
    if (buttons & WHEEL && (buttons & BUTTON) < 2) {
        event.kind = EVENT_WHEEL;
        event.lines = buttons & 1 ? WHEEL_LINES : -WHEEL_LINES;
    } else if ((buttons & BUTTON) == 0) {
        event.kind = buttons & MOTION ? EVENT_DRAG : EVENT_CLICK;
    }
    return event;
}

static Key key_of_letter(char letter)
{
    static const char letters[] = "ABCDHFPQRSZ";
    static const Key keys[] = {K_UP,   K_DOWN, K_RIGHT, K_LEFT, K_HOME,         K_END,
                               K_F(1), K_F(2), K_F(3),  K_F(4), K_SHIFT | K_TAB};
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? keys[found - letters] : 0;
}

static Key key_of_number(int number)
{
    static const Key keys[] = {
        [1] = K_HOME,  [3] = K_DELETE, [4] = K_END,    [5] = K_PAGE_UP, [6] = K_PAGE_DOWN,
        [7] = K_HOME,  [8] = K_END,    [11] = K_F(1),  [12] = K_F(2),   [13] = K_F(3),
        [14] = K_F(4), [15] = K_F(5),  [17] = K_F(6),  [18] = K_F(7),   [19] = K_F(8),
        [20] = K_F(9), [21] = K_F(10), [23] = K_F(11), [24] = K_F(12),
    };
    return number < (int)G_N_ELEMENTS(keys) ? keys[number] : 0;
}

/* control sequence = ESC ("[" | "O") "<"? number (";" number)* final */
static size_t decode_sequence(const char *bytes, size_t length, Event *event)
{
    enum { MOST_NUMBERS = 3, LARGEST = 100000 };
    int numbers[MOST_NUMBERS] = {0};
    size_t at = 2;
    for (int count = 0; at < length && bytes[at] >= ' ' && bytes[at] < '@'; at++) {
        if (bytes[at] == ';')
            count++;
        else if (g_ascii_isdigit(bytes[at]) && count < MOST_NUMBERS && numbers[count] < LARGEST)
            numbers[count] = numbers[count] * 10 + bytes[at] - '0';
    }
    if (at == length)
        return 0;
    /* The second number is 1 more than the sum of Shift (1), Alt (2) and Ctrl (4). */
    Key modifiers = (Key)(MAX(numbers[1] - 1, 0) & 7) * K_SHIFT;
    if (bytes[2] == '<' && bytes[at] == 'M')
        *event = mouse_event(numbers[0], numbers[1], numbers[2]);
    else if (bytes[at] == '~')
        *event = key_event(key_of_number(numbers[0]), modifiers);
    else
        *event = key_event(key_of_letter(bytes[at]), modifiers);
    return at + 1;
}

/* reply = ESC "]11;rgb:" hex "/" hex "/" hex (BEL | ESC "\") */
static size_t decode_reply(const char *bytes, size_t length, Event *event)
{
    static const double weights[] = {0.30, 0.59, 0.11};
    size_t end = 2;
    while (end < length && bytes[end] != '\a' && bytes[end] != '\\')
        end++;
    if (end == length)
        return 0;
    g_autofree char *reply = g_strndup(bytes + 2, end - 2);
    if (!g_str_has_prefix(reply, "11;rgb"))
        return end + 1;
    double brightness = 0;
    const char *part = strchr(reply, ':');
    for (size_t i = 0; part && i < G_N_ELEMENTS(weights); i++, part = strchr(part + 1, '/'))
        brightness += weights[i] * g_ascii_xdigit_value(part[1]) / 15;
    *event = (Event){EVENT_BACKGROUND, .light = brightness > 0.5};
    return end + 1;
}

static Key key_of_control(guchar byte)
{
    switch (byte) {
    case '\r':
    case '\n': return K_ENTER;
    case '\t': return K_TAB;
    case '\b':
    case 0x7f: return K_BACKSPACE;
    case ESC: return K_ESCAPE;
    case 0x1f: return K_CTRL | '/';
    default: return K_CTRL | (Key)g_ascii_tolower((char)(byte + '@'));
    }
}

static size_t decode_character(const char *bytes, size_t length, Key modifiers, Event *event)
{
    guchar first = (guchar)*bytes;
    if (first < ' ' || first == 0x7f) {
        *event = key_event(key_of_control(first), modifiers);
        return 1;
    }
    size_t size = (size_t)g_utf8_skip[first];
    if (size > length)
        return 0;
    gunichar character = g_utf8_get_char_validated(bytes, (gssize)size);
    if (!g_unichar_validate(character))
        return 1;
    *event = key_event(character, modifiers);
    return size;
}

static size_t decode_escape(const char *bytes, size_t length, Event *event)
{
    if (length < 2)
        return 0;
    if (length >= 3 && memcmp(bytes, "\033[M", 3) == 0) { /* the mouse of older terminals */
        const guchar *report = (const guchar *)bytes + 3;
        if (length >= 6)
            *event = mouse_event(report[0] - ' ', report[1] - ' ', report[2] - ' ');
        return length >= 6 ? 6 : 0;
    }
    if (length >= 3 && memcmp(bytes, "\033[[", 3) == 0) { /* F1 to F5 on the Linux console */
        if (length >= 4 && bytes[3] >= 'A' && bytes[3] <= 'E')
            *event = key_event(K_F(1 + bytes[3] - 'A'), 0);
        return length >= 4 ? 4 : 0;
    }
    if (bytes[1] == '[' || bytes[1] == 'O')
        return decode_sequence(bytes, length, event);
    if (bytes[1] == ']')
        return decode_reply(bytes, length, event);
    if (bytes[1] == 0x7f)
        return 1 + decode_character(bytes + 1, 1, K_ALT, event);
    /* No other key is bound with Alt, so this is Escape with a key hard on its heels. */
    return decode_character(bytes, 1, 0, event);
}

size_t input_decode(const char *bytes, size_t length, bool stalled, Event *event)
{
    *event = (Event){.kind = EVENT_NONE};
    if (length == 0)
        return 0;
    if (input_is_pasting(bytes, length))
        return decode_paste(bytes, length, stalled, event);
    size_t used = *bytes == ESC ? decode_escape(bytes, length, event)
                                : decode_character(bytes, length, 0, event);
    if (used > 0 || !stalled)
        return used;
    if (*bytes != ESC)
        return 1;
    if (length == 1)
        *event = key_event(K_ESCAPE, 0);
    return length;
}

bool key_is_character(Key key)
{
    return key < K_ENTER && !g_unichar_iscntrl(key);
}

char *key_name(Key key, bool brief)
{
    static const char *const names[] = {"Enter", "Esc",  "Tab",  "Backspace", "Del",  "Up",  "Down",
                                        "Right", "Left", "Home", "End",       "PgUp", "PgDn"};
    GString *name = g_string_new(NULL);
    Key base = key & ~(Key)K_MODIFIERS;
    if (key & K_CTRL)
        g_string_append(name, brief ? "^" : "Ctrl-");
    if (key & K_ALT)
        g_string_append(name, "Alt-");
    if (key & K_SHIFT)
        g_string_append(name, "Shift-");
    if (base > K_F0)
        g_string_append_printf(name, "F%u", base - K_F0);
    else if (base >= K_ENTER)
        g_string_append(name, names[base - K_ENTER]);
    else if (base == ' ')
        g_string_append(name, "Space");
    else
        g_string_append_unichar(name, key & K_CTRL ? g_unichar_toupper(base) : base);
    return g_string_free(name, FALSE);
}
