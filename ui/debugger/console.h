/* The debugger's commands, in gdb's words. The prompt, the workbook's screen and an editor's
 * console all type into one of these. */
#pragma once

#include "ui/debugger/views.h"

typedef struct {
    Debugger *debugger;
    int width;
    bool is_quiet; /* whoever shows it draws the place itself, so moves say only why they stopped */
    bool has_quit;
    bool has_moved; /* set by any command that changes the time, the thread or the frame */

    char *repeated;      /* what an empty line does; may be NULL */
    int printed;         /* values so far */
    GPtrArray *displays; /* the text of each; NULL where one has been removed */
    int listed;          /* the last line that `list` showed; 0 after a move */

    /* What the last stop showed, so that the next need not repeat it. */
    guint shown_launch;
    ThreadId shown_thread;
    const DwarfScope *shown_function;
    uint32_t shown_depth, shown_lanes;
} Console;

Console console_new(Debugger *debugger, int width);
void console_clear(Console *console);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Console, console_clear)

/* Adds its answer to `out`. If it gives false, that ends with the error. */
bool console_execute(Console *console, const char *line, StyledText *out);

/* Whether the line begins with a command. */
bool console_knows(const char *line);

/* What the program has said and the findings passed, since this was last called. */
void console_add_news(Console *console, StyledText *out);
/* Where the debugger stands, in full. */
void console_add_place(Console *console, StyledText *out);
