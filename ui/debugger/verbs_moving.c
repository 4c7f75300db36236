/* The commands that move through time. */
#include "ui/debugger/verbs.h"

enum { REVERSE = 1 << 8, MOST_REPEATS = 1000000 };

static bool move(const Order *order, GError **error)
{
    Debugger *debugger = order->debugger;
    Direction direction = order->variant & REVERSE ? BACKWARDS : FORWARDS;
    Move how = order->variant & ~REVERSE;
    int64_t count = 1;
    if (*order->arguments &&
        !order_number(order, order->arguments, "The count", 1, MOST_REPEATS, &count, error))
        return false;
    bool goes_on = true;
    for (; goes_on && count > 0; count--) {
        if (!debugger_move(debugger, how, direction, error))
            return false;
        StopReason reason = debugger->stop.reason;
        goes_on = how == MOVE_CONTINUE ? reason == STOP_BREAKPOINT || reason == STOP_WATCHPOINT
                                       : reason == STOP_ARRIVED;
        goes_on &= patience_holds(debugger->patience);
    }
    console_add_stop(order->console, direction, order->out);
    return true;
}

static bool show_stop_if(bool has_moved, const Order *order)
{
    if (has_moved)
        console_add_stop(order->console, FORWARDS, order->out);
    return has_moved;
}

static bool run(const Order *order, GError **error)
{
    return show_stop_if(debugger_run(order->debugger, error), order);
}

static bool start(const Order *order, GError **error)
{
    Debugger *debugger = order->debugger;
    order->console->shown_function = NULL;
    return show_stop_if(debugger_go_to_launch(debugger, debugger->history.first_kept, error),
                        order);
}

static bool advance(const Order *order, GError **error)
{
    return show_stop_if(debugger_advance(order->debugger, order->arguments, error), order);
}

static bool go_to_launch(const Order *order, GError **error)
{
    int64_t number;
    return order_number(order, order->arguments, "A launch", 1, G_MAXINT, &number, error) &&
           show_stop_if(debugger_go_to_launch(order->debugger, (guint)number - 1, error), order);
}

static bool go_to_finding(const Order *order, GError **error)
{
    Debugger *debugger = order->debugger;
    if (!*order->arguments)
        return show_stop_if(debugger_go_to_next_finding(debugger, error), order);
    if (!history_survey(&debugger->history, debugger->launch, UINT64_MAX, debugger->patience,
                        error))
        return false;
    guint count = debugger_launch(debugger)->survey.sightings->len;
    int64_t number;
    if (count == 0)
        return error_set(error, ERROR_USAGE,
                         "This launch has no findings. \"finding\" looks in the others.");
    return order_number(order, order->arguments, "A finding of this launch", 1, count, &number,
                        error) &&
           show_stop_if(
               debugger_go_to_sighting(debugger, debugger->launch, (guint)number - 1, error),
               order);
}

const Verb moving_verbs[] = {
    {"run,r", NULL, "From the start, to the first breakpoint, watchpoint or error", .run = run},
    {"start", NULL, "To the first line of the first launch", .run = start},
    {"continue,c,cont", "[N]", "On to the next breakpoint, watchpoint or error", move,
     MOVE_CONTINUE, true},
    {"next,n", "[N]", "To this thread's next line, over calls", move, MOVE_NEXT, true},
    {"step,s", "[N]", "To its next line, into calls", move, MOVE_STEP, true},
    {"finish,fin", NULL, "Out of this call", move, MOVE_FINISH, true},
    {"reverse-continue,rc", "[N]", "Back to the last breakpoint or watchpoint", move,
     MOVE_CONTINUE | REVERSE, true},
    {"reverse-next,rn", "[N]", "Back a line, over calls", move, MOVE_NEXT | REVERSE, true},
    {"reverse-step,rs", "[N]", "Back a line, into calls", move, MOVE_STEP | REVERSE, true},
    {"reverse-finish,rf", NULL, "Back to where this call was made", move, MOVE_FINISH | REVERSE,
     true},
    {"advance,until,u", "LINE", "On until this thread comes to a line or function", .run = advance},
    {"launch", "N", "To the first line of a launch", .run = go_to_launch},
    {"finding", "[N]", "To the moment of the next error, or of one in \"info findings\"",
     go_to_finding, 0, true},
    {0},
};
