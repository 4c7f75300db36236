/* The commands that choose a thread or a frame. */
#include "ui/debugger/verbs.h"

/* "5", "5,2" or "(5, 2, 0)". One number counts through all of a shape of several dimensions. */
static bool read_position(const Order *order, const char *text, Dim3 shape, const char *what,
                          uint32_t *index, GError **error)
{
    bool is_bracketed = g_regex_match_simple("^\\([^()]*\\)$", text, 0, 0);
    g_autofree char *inner = is_bracketed ? g_strndup(text + 1, strlen(text) - 2) : g_strdup(text);
    g_auto(GStrv) parts = split_at_commas(inner);
    guint count = g_strv_length(parts);
    uint64_t sizes[] = {count == 1 ? dim3_volume(shape) : shape.x, shape.y, shape.z}, stride = 1;
    if (count == 0 || count > G_N_ELEMENTS(sizes))
        return error_set(error, ERROR_USAGE, "A %s is given by one, two or three numbers.", what);
    *index = 0;
    for (guint axis = 0; axis < count; stride *= sizes[axis++]) {
        g_autofree char *name = count == 1 ? g_strdup_printf("The %s", what)
                                           : g_strdup_printf("The %s's %c", what, "xyz"[axis]);
        int64_t number;
        if (!order_number(order, parts[axis], name, 0, (int64_t)sizes[axis] - 1, &number, error))
            return false;
        *index += (uint32_t)((uint64_t)number * stride);
    }
    return true;
}

static bool read_choice(const Order *order, const char *what, const char *text, ThreadId *id,
                        GError **error)
{
    const GridPlan *plan = &order->debugger->replay->plan;
    uint32_t thread = id->warp * WARP_SIZE + id->lane,
             lanes = plan->block_threads - id->warp * WARP_SIZE;
    int64_t number;
    if (*what == 'b')
        return read_position(order, text, plan->launch->grid, what, &id->block, error);
    if (*what == 't' && !read_position(order, text, plan->launch->block, what, &thread, error))
        return false;
    if (*what == 'w' || *what == 'l') {
        uint32_t count = *what == 'w' ? plan->warp_count : MIN(lanes, WARP_SIZE);
        if (!order_number(order, text, *what == 'w' ? "The warp" : "The lane", 0, count - 1,
                          &number, error))
            return false;
        thread = *what == 'w'
                     ? MIN((uint32_t)number * WARP_SIZE + id->lane, plan->block_threads - 1)
                     : id->warp * WARP_SIZE + (uint32_t)number;
    }
    *id = (ThreadId){id->block, thread / WARP_SIZE, thread % WARP_SIZE};
    return true;
}

/* Several may follow one another, as in cuda-gdb: "block 2 thread (5, 1)". */
static bool choose(const Order *order, GError **error)
{
    static const char *const kinds[] = {"block", "thread", "warp", "lane"};
    Debugger *debugger = order->debugger;
    g_autofree char *whole = g_strjoin(" ", kinds[order->variant], order->arguments, NULL);
    g_auto(GStrv) parts = g_regex_split_simple("(?:^|\\s)(block|thread|warp|lane)\\b", whole, 0, 0);
    ThreadId id = debugger->stop.thread;
    for (char **part = parts + 1; part[0] && part[1]; part += 2)
        if (*g_strstrip(part[1]) && !read_choice(order, part[0], part[1], &id, error))
            return false;
    uint64_t before = debugger->stop.tick;
    if (*order->arguments && !debugger_choose_thread(debugger, id, error))
        return false;
    if (debugger->stop.tick != before)
        order_say(order, STYLE_MUTED,
                  debugger->stop.tick > before
                      ? "That thread had not started, so time has gone on to it."
                      : "That thread had returned, so time has gone back to it.");
    console_add_place(order->console, order->out);
    return true;
}

static bool choose_frame(const Order *order, GError **error)
{
    Debugger *debugger = order->debugger;
    Frame frame;
    if (!debugger_frame(debugger, &frame, error))
        return false;
    g_autoptr(GArray) frames = thread_frames(frame.thread);
    int64_t number = order->variant ? 1 : debugger->frame;
    if (*order->arguments &&
        !order_number(order, order->arguments, "The frame", 0, frames->len - 1, &number, error))
        return false;
    number = order->variant ? debugger->frame + order->variant * number : number;
    if (number < 0 || number >= frames->len)
        return error_set(error, ERROR_USAGE,
                         number < 0 ? "This is the innermost call." : "This is the kernel itself.");
    debugger->frame = (guint)number;
    console_add_place(order->console, order->out);
    return true;
}

const Verb choosing_verbs[] = {
    {"block,cuda block", "[X,Y,Z]", "The same thread of another block", .run = choose,
     .variant = 0},
    {"thread,t,cuda thread", "[X,Y,Z]", "Another thread of this block", .run = choose,
     .variant = 1},
    {"warp,cuda warp", "[N]", "The same lane of another warp", .run = choose, .variant = 2},
    {"lane,cuda lane", "[N]", "Another lane of this warp", .run = choose, .variant = 3},
    {"frame,f", "[N]", "A call in the backtrace", .run = choose_frame, .variant = 0},
    {"up", "[N]", "The caller", choose_frame, 1, true},
    {"down", "[N]", "The call that it has made", choose_frame, -1, true},
    {0},
};
