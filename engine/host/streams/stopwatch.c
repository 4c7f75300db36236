#include "engine/host/streams/stopwatch.h"

void host_stopwatch_excuse(HostStopwatch *stopwatch)
{
    stopwatch->work = (Origin){0};
}

void host_stopwatch_read(HostStopwatch *stopwatch, const Queue *queue)
{
    const Computation *last = &queue->last_computation;
    bool is_pending = last->origin.name && !moment_covers(&queue->order->now, last->stamp);
    if (!is_pending) {
        host_stopwatch_excuse(stopwatch);
    } else if (stopwatch->has_started && last->serial > stopwatch->issued) {
        stopwatch->early_site = queue->memory->reporter->call.site;
        stopwatch->work = last->origin;
    }
    stopwatch->has_started = true;
    stopwatch->issued = queue->issued;
}

void host_stopwatch_settle(HostStopwatch *stopwatch, Reporter *reporter)
{
    if (!stopwatch->work.name)
        return;
    Reporter at_reading = *reporter;
    at_reading.call.site = stopwatch->early_site;
    reporter_warn(&at_reading, FINDING_MISSING_WAIT,
                  "A launch returns at once, so on a GPU this times the launch and not the kernel. "
                  "Call cudaDeviceSynchronize before reading the clock, or time with events.",
                  "Host code reads the clock while %s, launched at %s, is still pending.",
                  stopwatch->work.name, reporter_name_line(&at_reading, stopwatch->work.site));
    stopwatch->work = (Origin){0};
}
