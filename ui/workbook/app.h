/* The workbook is a stack of views. The lowest is a chapter or a lab; those above it are dialogs.
 * The top one gets the input, and after any event the main loop draws them all again. */
#pragma once

#include "engine/workspace/workspace.h"
#include "ui/terminal/screen.h"
#include "ui/workbook/keys.h"

typedef struct App App;
typedef struct View View;

/* A chapter, at `rows` below the passage that starts on `line` of its file; or else a lab. */
typedef struct {
    const Chapter *chapter;
    int line, rows;
    const Lab *lab;
} Place;

/* What a view wants in the top and bottom lines of the screen. */
typedef struct {
    Line *title, *status; /* top left and top right; a span's target is an Action */
    Line *prompt;         /* if not empty, it opens the bottom line, with the cursor after it */
    struct {
        Action action;
        const char *label;
    } hints[20]; /* the most useful first, since those that do not fit are left out */
    int hint_count;
} Chrome;

enum { MOST_WATCHED = 3 };

/* Only the first four are required. */
typedef struct {
    void (*keys)(const View *view, Keys *keys);
    /* `area` is the screen without its top and bottom lines. */
    void (*draw)(View *view, Rect area, Chrome *chrome);
    /* False leaves the action to the workbook. `key` is 0 after a click. */
    bool (*act)(View *view, Action action, Key key);
    void (*free)(View *view);

    /* Sees each event before the keymaps do, and says whether it took it. */
    bool (*input)(View *view, const Event *event);
    /* May set descriptors to wait on, and shorten the wait, which is in milliseconds. */
    void (*watch)(const View *view, int descriptors[MOST_WATCHED], int *wait);
    /* Called after every wait. True if the screen must be drawn again. */
    bool (*wake)(View *view);

    /* Required of a chapter or a lab. */
    Place (*place)(const View *view);
    /* Leaves nothing unsaved or running. */
    void (*leave)(View *view);
    /* Shows `query` in its page, from a line of the file on. */
    void (*find)(View *view, int line, const char *query);
} ViewClass;

/* The first member of each view's own structure. */
struct View {
    const ViewClass *class;
    App *app;
    bool closed;  /* it is freed once the present event has been handled */
    bool is_kept; /* unless it is among the app's `lab_views` */
};

struct App {
    const Course *course; /* NULL for a program of the user's own */
    Workspace *workspace;
    const char *device; /* as for --device */

    GPtrArray *views; /* View, lowest first */
    GHashTable
        *lab_views; /* by Lab, or by itself: kept, with their undo history and their results */
    GArray *back, *forward; /* Place */
    GString *clipboard;
    Line *message;       /* stands above the bottom line until the next key */
    Line *top, *bottom;  /* as last drawn, for clicks */
    GString *last_words; /* printed once the terminal is restored */
    bool has_spoken;     /* so a message is drawn even if no key caused it */
    bool quitting;
};

/* Runs the workbook until the learner quits, and gives the exit status. */
int app_run(const Course *course, Workspace *workspace, const char *device, GError **error);

/* Pushes the first view. */
typedef struct {
    bool (*open)(App *app, void *context, GError **error);
    void *context;
} AppStart;

int app_run_with(AppStart start, const Course *course, Workspace *workspace, const char *device,
                 GError **error);

void app_push(App *app, View *view);
/* The highest and the lowest view that is not closed. */
View *app_top(const App *app);
View *app_base(const App *app);
Keys app_keys(const View *view);

G_GNUC_PRINTF(3, 4) void app_say(App *app, Style style, const char *format, ...);
/* Says the error, if there is one, and frees it. True if there was none. */
bool app_report(App *app, GError *error);
void app_copy(App *app, const char *text);

static inline gint64 milliseconds_now(void)
{
    return g_get_monotonic_time() / 1000;
}

/* chrome.c */

void chrome_hint(Chrome *chrome, Action action, const char *label);
void chrome_draw_frame(App *app);
/* The key that does `action` in a view, in full, as "Ctrl-S". */
char *view_key_name(const View *view, Action action);
/* Marks the part of `total` rows that is in view, in the last column of `area`. */
void draw_scroll_bar(Rect area, int top, int total);
