/* What the console's commands share. */
#pragma once

#include "engine/base/error.h"
#include "ui/debugger/console.h"

/* One command as typed. */
typedef struct {
    Console *console;
    Debugger *debugger;
    const char *arguments; /* stripped; never NULL */
    ValueFormat format;    /* of print/x */
    int variant;           /* the verb's */
    StyledText *out;
} Order;

typedef bool VerbFunction(const Order *order, GError **error);

typedef struct {
    const char *names;     /* the first in full, then short forms, with commas */
    const char *arguments; /* for the help; NULL if it takes none */
    const char *help;      /* NULL leaves it out of the help */
    VerbFunction *run;
    int variant;
    bool repeats;
} Verb;

/* A list ends with {0}. */
extern const Verb moving_verbs[], choosing_verbs[], trap_verbs[], showing_verbs[];

G_GNUC_PRINTF(3, 4) void order_say(const Order *order, Style style, const char *format, ...);
/* A whole number, from an expression. `what` is for the error: "A lane". */
bool order_number(const Order *order, const char *text, const char *what, int64_t least,
                  int64_t most, int64_t *number, GError **error);
/* Cuts at the commas that are outside any brackets, and strips each part. */
GStrv split_at_commas(const char *text);

/* After a move: the news, why it has stopped and where. */
void console_add_stop(Console *console, Direction direction, StyledText *out);
/* The source from line `first` to `last`, as far as there is any. Gives the last line shown. */
int console_add_source(const Console *console, const char *file, int first, int last,
                       StyledText *out);
void console_add_displays(const Console *console, StyledText *out);
