/* The main loop. It sleeps in poll until there is input, a signal or something that a view waits
 * for, so it uses no time when idle. */
#include "ui/workbook/app.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "ui/terminal/signals.h"
#include "ui/workbook/dialogs.h"
#include "ui/workbook/navigate.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* In milliseconds. A lone ESC is a key, but the start of a longer sequence is given more time. */
enum { ESCAPE_WAIT = 30, SEQUENCE_WAIT = 500, PASTE_WAIT = 3000, REMEMBER_WAIT = 1000 };
/* The longest pause inside a paste that the terminal does not mark. */
enum { UNMARKED_PASTE_WAIT = 50 };

typedef struct {
    App app;
    GString *unread;     /* input that is not yet a whole event */
    gint64 last_input;   /* when some last came, in milliseconds */
    gint64 last_paste;   /* when part of an unmarked paste did */
    bool place_is_stale; /* the remembered place may be behind */
    bool must_draw;
    int fatal_signal;
} Loop;

void app_push(App *app, View *view)
{
    view->app = app;
    view->closed = false;
    g_ptr_array_remove(app->views, view);
    g_ptr_array_add(app->views, view);
}

View *app_top(const App *app)
{
    for (guint i = app->views->len; i-- > 0;)
        if (!((View *)app->views->pdata[i])->closed)
            return app->views->pdata[i];
    return NULL;
}

View *app_base(const App *app)
{
    for (guint i = 0; i < app->views->len; i++)
        if (!((View *)app->views->pdata[i])->closed)
            return app->views->pdata[i];
    return NULL;
}

Keys app_keys(const View *view)
{
    Keys keys = {0};
    view->class->keys(view, &keys);
    keys_add(&keys, &global_keys);
    return keys;
}

static void clear_message(App *app)
{
    line_free(app->message);
    app->message = line_new();
}

void app_say(App *app, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    clear_message(app);
    app->has_spoken = true;
    line_add(app->message, style, g_strdelimit(text, "\n", ' '));
}

bool app_report(App *app, GError *error)
{
    if (!error)
        return true;
    app_say(app, STYLE_BAD | STYLE_BOLD, "✗ %s", error->message);
    g_error_free(error);
    return false;
}

void app_copy(App *app, const char *text)
{
    g_string_assign(app->clipboard, text);
    screen_copy(text);
}

static void free_view(void *view)
{
    ((View *)view)->class->free(view);
}

static void free_closed_views(App *app)
{
    for (guint i = app->views->len; i-- > 0;) {
        View *view = app->views->pdata[i];
        if (!view->closed)
            continue;
        g_ptr_array_remove_index(app->views, i);
        if (!view->is_kept)
            free_view(view);
    }
}

static void suspend(App *app)
{
    View *base = app_base(app);
    base->class->leave(base);
    navigate_remember(app);
    screen_leave();
    (void)puts("Warpbook is suspended; type fg to return. (In its editor, undo is Ctrl-U.)");
    (void)fflush(stdout);
    signals_stop_job();
    screen_enter();
}

static void act(App *app, Action action, Key key)
{
    View *view = app_top(app);
    if (action == ACT_NONE || view->class->act(view, action, key))
        return;
    switch (action) {
    case ACT_HELP: help_open(app, view); break;
    case ACT_QUIT: app->quitting = true; break;
    case ACT_SUSPEND: suspend(app); break;
    default: navigate_act(app, action);
    }
}

static Action clicked_action(const App *app, const Event *event)
{
    if (event->kind != EVENT_CLICK || !app->top)
        return ACT_NONE;
    if (event->y == 0 && app_top(app) == app_base(app))
        return line_target_at(app->top, event->x);
    return event->y == screen_area().height - 1 ? line_target_at(app->bottom, event->x) : ACT_NONE;
}

static void handle_event(App *app, const Event *event)
{
    if (event->kind == EVENT_BACKGROUND)
        screen_set_background(event->light);
    if (event->kind == EVENT_BACKGROUND || event->kind == EVENT_NONE)
        return;
    clear_message(app);
    View *view = app_top(app);
    Action clicked = clicked_action(app, event);
    if (clicked != ACT_NONE) {
        act(app, clicked, 0);
    } else if (!(view->class->input && view->class->input(view, event)) &&
               event->kind == EVENT_KEY) {
        Keys keys = app_keys(view);
        act(app, keys_action(&keys, event->key), event->key);
    }
    /* A view that has just come to the top learns its size by being drawn. */
    if (app_top(app) != view)
        chrome_draw_frame(app);
    free_closed_views(app);
}

static int time_left(const Loop *loop, int wait_after_input)
{
    return (int)MAX(loop->last_input + wait_after_input - milliseconds_now(), 0);
}

static int time_to_finish_input(const Loop *loop)
{
    if (input_is_pasting(loop->unread->str, loop->unread->len))
        return time_left(loop, PASTE_WAIT);
    return time_left(loop, loop->unread->len == 1 ? ESCAPE_WAIT : SEQUENCE_WAIT);
}

static size_t decode_event(Loop *loop, size_t done, bool stalled, Event *event)
{
    const char *bytes = loop->unread->str + done;
    size_t length = loop->unread->len - done;
    bool continues = loop->last_input - loop->last_paste < UNMARKED_PASTE_WAIT;
    size_t used = length > 0 && app_keys(app_top(&loop->app)).typing
                      ? input_decode_unmarked_paste(bytes, length, done == 0, continues, event)
                      : 0;
    if (used > 0) {
        loop->last_paste = loop->last_input;
        return used;
    }
    used = input_decode(bytes, length, stalled, event);
    if (used > 0)
        loop->last_paste = 0;
    return used;
}

static void handle_input(Loop *loop)
{
    bool stalled = time_to_finish_input(loop) == 0;
    size_t done = 0;
    while (!loop->app.quitting) {
        Event event;
        size_t used = decode_event(loop, done, stalled, &event);
        if (used == 0)
            break;
        done += used;
        handle_event(&loop->app, &event);
        g_free(event.pasted);
        loop->must_draw = true;
        loop->place_is_stale |= event.kind != EVENT_BACKGROUND;
    }
    g_string_erase(loop->unread, 0, (gssize)done);
}

static void read_input(Loop *loop)
{
    char bytes[1 << 16];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count > 0) {
        g_string_append_len(loop->unread, bytes, count);
        loop->last_input = milliseconds_now();
    } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
        loop->fatal_signal = SIGHUP;
    }
}

static void handle_signals(Loop *loop)
{
    for (int number; (number = signals_next()) != 0;) {
        loop->must_draw = true;
        if (number == SIGTSTP)
            suspend(&loop->app);
        else if (number == SIGCONT)
            screen_enter();
        else if (number != SIGWINCH)
            loop->fatal_signal = number;
    }
}

static void wait_and_handle(Loop *loop)
{
    View *base = app_base(&loop->app);
    int wait = loop->place_is_stale ? time_left(loop, REMEMBER_WAIT) : G_MAXINT;
    if (loop->unread->len > 0)
        wait = MIN(wait, time_to_finish_input(loop));
    int watched[MOST_WATCHED] = {-1, -1, -1};
    if (base->class->watch)
        base->class->watch(base, watched, &wait);
    struct pollfd sources[2 + MOST_WATCHED] = {{STDIN_FILENO, POLLIN, 0},
                                               {signals_fd(), POLLIN, 0}};
    for (int i = 0; i < MOST_WATCHED; i++)
        sources[2 + i] = (struct pollfd){watched[i], POLLIN, 0};
    poll(sources, G_N_ELEMENTS(sources), wait == G_MAXINT ? -1 : wait);

    loop->app.has_spoken = false;
    loop->must_draw = (base->class->wake && base->class->wake(base)) || loop->app.has_spoken;
    if (sources[0].revents)
        read_input(loop);
    handle_input(loop);
    handle_signals(loop);
    if (loop->place_is_stale && time_left(loop, REMEMBER_WAIT) == 0) {
        navigate_remember(&loop->app);
        loop->place_is_stale = false;
    }
}

static void clear_app(App *app)
{
    navigate_close_all(app);
    free_closed_views(app);
    g_hash_table_unref(app->lab_views);
    g_ptr_array_unref(app->views);
    g_array_unref(app->back);
    g_array_unref(app->forward);
    g_string_free(app->clipboard, TRUE);
    line_free(app->message);
    line_free(app->top);
    line_free(app->bottom);
}

int app_run_with(AppStart start, const Course *course, Workspace *workspace, const char *device,
                 GError **error)
{
    if (!signals_catch(error) || !screen_open(error))
        return ERROR_UNAVAILABLE;
    g_autoptr(GString) unread = g_string_new(NULL);
    g_autoptr(GString) last_words = g_string_new(NULL);
    Loop loop = {
        .app = {.course = course,
                .workspace = workspace,
                .device = device,
                .views = g_ptr_array_new(),
                .lab_views = g_hash_table_new_full(NULL, NULL, NULL, free_view),
                .back = g_array_new(FALSE, FALSE, sizeof(Place)),
                .forward = g_array_new(FALSE, FALSE, sizeof(Place)),
                .clipboard = g_string_new(NULL),
                .message = line_new(),
                .last_words = last_words},
        .unread = unread,
        .must_draw = true,
    };
    bool opened = start.open(&loop.app, start.context, error);
    while (opened && !loop.app.quitting && !loop.fatal_signal) {
        if (loop.must_draw)
            chrome_draw_frame(&loop.app);
        wait_and_handle(&loop);
    }
    clear_app(&loop.app);
    screen_close();
    g_autofree char *printable = text_printable(last_words->str);
    (void)fputs(printable, stderr);
    return loop.fatal_signal ? 128 + loop.fatal_signal : 0;
}

static bool resume(App *app, G_GNUC_UNUSED void *context, GError **error)
{
    return navigate_resume(app, error);
}

int app_run(const Course *course, Workspace *workspace, const char *device, GError **error)
{
    return app_run_with((AppStart){.open = resume}, course, workspace, device, error);
}
