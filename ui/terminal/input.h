/* Turns the bytes that a terminal sends into events. Terminals agree on these sequences better
 * than terminfo describes them, above all for modified keys, pasting and the mouse under tmux. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A Unicode character or one of the named keys, plus modifiers: K_CTRL | 's'. */
typedef uint32_t Key;

enum {
    K_ENTER = 0x110000,
    K_ESCAPE,
    K_TAB,
    K_BACKSPACE,
    K_DELETE,
    K_UP,
    K_DOWN,
    K_RIGHT,
    K_LEFT,
    K_HOME,
    K_END,
    K_PAGE_UP,
    K_PAGE_DOWN,
    K_F0,

    K_SHIFT = 1 << 24,
    K_ALT = 1 << 25,
    K_CTRL = 1 << 26,
    K_MODIFIERS = K_SHIFT | K_ALT | K_CTRL,
};

#define K_F(number) (K_F0 + (number))

typedef enum {
    EVENT_NONE, /* a sequence that means nothing to us */
    EVENT_KEY,
    EVENT_PASTE,
    EVENT_CLICK,
    EVENT_DRAG,
    EVENT_WHEEL,
    EVENT_BACKGROUND, /* the terminal's answer about its background colour */
} EventKind;

typedef struct {
    EventKind kind;
    Key key;
    int x, y;     /* of the mouse, from 0 */
    int lines;    /* that the wheel asks for; negative is up */
    bool light;   /* the background */
    char *pasted; /* valid UTF-8 with LF line ends; the receiver frees it */
} Event;

/* Decodes one event and gives the bytes it took, or 0 if it is not complete yet. With `stalled`,
 * nothing more is coming, so a lone ESC is the Escape key. */
size_t input_decode(const char *bytes, size_t length, bool stalled, Event *event);

/* Some terminals send a paste as plain keys. Lines that come at once and bring their own
 * indentation are taken for one, as is any text that `continues` one. `is_first` says that no
 * key came with them before `bytes`. Gives 0 for other input. */
size_t input_decode_unmarked_paste(const char *bytes, size_t length, bool is_first, bool continues,
                                   Event *event);

/* Whether `bytes` begin a paste, which may pause for longer than any key's sequence. */
bool input_is_pasting(const char *bytes, size_t length);

bool key_is_character(Key key);
/* "Ctrl-S", or with `brief` "^S". */
char *key_name(Key key, bool brief);
