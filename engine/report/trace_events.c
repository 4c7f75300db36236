/* The format has processes, whose threads hold slices. Here a process is a GPU or one launch's SM,
 * and a thread is a stream or a warp's slot. Slices of one thread must nest, never overlap. */
#include "engine/report/trace_events.h"

#include "engine/base/json.h"
#include "engine/report/warp_slots.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const Report *report;
    GString *text;
    int last_id; /* of a process or a thread; viewers list both in this order */
} TraceWriter;

typedef struct {
    int process, thread;
} Track;

/* Perfetto keeps whole nanoseconds, so slices that touch are rounded alike here. */
typedef struct {
    int64_t start, end;
} Nanoseconds;

static int64_t nanoseconds_of(double seconds)
{
    return llround(seconds * 1e9);
}

/* Takes `event`. There can be a hundred thousand, so each becomes text at once. */
static void add_event(TraceWriter *writer, json_t *event)
{
    char *text = json_dumps(event, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    bool is_first = g_str_has_suffix(writer->text->str + writer->text->len - 1, "[");
    g_string_append_printf(writer->text, is_first ? "\n%s" : ",\n%s", text);
    free(text);
    json_decref(event);
}

static void add_metadata(TraceWriter *writer, Track track, const char *name, json_t *arguments)
{
    add_event(writer, json_pack("{ss ss si si so}", "ph", "M", "name", name, "pid", track.process,
                                "tid", track.thread, "args", arguments));
}

static int add_process(TraceWriter *writer, const char *name)
{
    int id = ++writer->last_id;
    Track track = {id, id};
    add_metadata(writer, track, "process_name", json_pack("{so}", "name", json_text(name)));
    add_metadata(writer, track, "process_sort_index", json_pack("{si}", "sort_index", id));
    return id;
}

static Track add_thread(TraceWriter *writer, int process, const char *name)
{
    Track track = {process, ++writer->last_id};
    add_metadata(writer, track, "thread_name", json_pack("{so}", "name", json_text(name)));
    add_metadata(writer, track, "thread_sort_index", json_pack("{si}", "sort_index", track.thread));
    return track;
}

/* Takes `arguments`. */
static void add_slice(TraceWriter *writer, Track track, const char *name, const char *category,
                      Nanoseconds time, json_t *arguments)
{
    double start_us = (double)time.start / 1e3, duration_us = (double)(time.end - time.start) / 1e3;
    add_event(writer, json_pack("{ss so ss si si sf sf so}", "ph", "X", "name", json_text(name),
                                "cat", category, "pid", track.process, "tid", track.thread, "ts",
                                start_us, "dur", duration_us, "args", arguments));
}

static json_t *describe_launch(const Profile *launch)
{
    json_t *facts =
        json_pack("{s[iii] s[iii] si si}", "grid", launch->grid.x, launch->grid.y, launch->grid.z,
                  "block", launch->block.x, launch->block.y, launch->block.z, "registers",
                  launch->registers, "shared_bytes", launch->shared_bytes);
    if (launch->counted)
        json_object_set_new(facts, "time",
                            json_string(launch->cycles ? "modelled" : "a rough estimate"));
    return facts;
}

/* The program's timeline. */

typedef struct {
    int stream;
    Track track;
    int64_t free_from;
} StreamRow;

/* Page faults overlap the kernel that causes them, so a stream may need more than one row. */
static Track row_for(TraceWriter *writer, int process, GArray *rows, int stream, Nanoseconds time)
{
    for (guint i = 0; i < rows->len; i++) {
        StreamRow *row = &g_array_index(rows, StreamRow, i);
        if (row->stream == stream && row->free_from <= time.start) {
            row->free_from = time.end;
            return row->track;
        }
    }
    g_autofree char *name =
        stream > 0 ? g_strdup_printf("stream %d", stream) : g_strdup("default stream");
    StreamRow row = {stream, add_thread(writer, process, name), time.end};
    g_array_append_val(rows, row);
    return row.track;
}

static json_t *describe_activity(const Report *report, const Activity *activity)
{
    bool has_launch = activity->launch >= 0 && activity->launch < (int)report->launches->len;
    json_t *facts =
        has_launch ? describe_launch(report->launches->pdata[activity->launch]) : json_object();
    if (activity->line > 0)
        json_object_set_new(facts, "line", json_integer(activity->line));
    if (activity->kind != ACTIVITY_KERNEL && activity->kind != ACTIVITY_LIBRARY)
        json_object_update_new(facts, json_pack("{sI ss ss}", "bytes", (json_int_t)activity->bytes,
                                                "from", place_name(activity->from), "to",
                                                place_name(activity->to)));
    return facts;
}

static void add_gpu(TraceWriter *writer, const Timeline *timeline, int gpu)
{
    g_autofree char *name = g_strdup_printf(
        timeline->measured ? "GPU %d (durations measured)" : "GPU %d (modelled)", gpu);
    int process = add_process(writer, name);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(StreamRow));
    for (guint i = 0; i < timeline->activities->len; i++) {
        const Activity *activity = &g_array_index(timeline->activities, Activity, i);
        if (activity->gpu != gpu)
            continue;
        Nanoseconds time = {nanoseconds_of(activity->start), nanoseconds_of(activity->end)};
        add_slice(writer, row_for(writer, process, rows, activity->stream, time), activity->name,
                  activity_kind_name(activity->kind), time,
                  describe_activity(writer->report, activity));
    }
}

/* A kernel lab has no program, so each check gets a row with its launches end to end. */
static void add_checks(TraceWriter *writer, int64_t *starts)
{
    const Report *report = writer->report;
    int process = add_process(writer, "Checks (modelled)");
    int64_t now = 0;
    for (guint i = 0; i < report->checks->len; i++) {
        const Check *check = report->checks->pdata[i];
        /* A budget judges the launches of a case. */
        if (check->launch_count == 0 || check->hidden || check->kind == CHECK_BUDGET)
            continue;
        Track track = add_thread(writer, process, check->name);
        for (int j = check->first_launch; j < check->first_launch + check->launch_count; j++) {
            const Profile *launch = report->launches->pdata[j];
            starts[j] = now;
            now += nanoseconds_of(launch->modelled_seconds);
            add_slice(writer, track, launch->kernel, "kernel", (Nanoseconds){starts[j], now},
                      describe_launch(launch));
        }
    }
}

/* The SM's warps. A cycle is shorter than the nanosecond that Perfetto can tell apart, so it is
 * drawn as one, and every duration reads as a number of cycles. */

static Nanoseconds time_of_spans(const WarpSpan *first, const WarpSpan *last, int64_t origin)
{
    return (Nanoseconds){origin + first->start, origin + last->start + last->cycles};
}

static json_t *describe_span(const Report *report, const WarpSpan *span)
{
    if (span->line <= 0)
        return json_object();
    g_autofree char *code = report_quote_line(report, report->file, span->line);
    return json_pack("{si so}", "line", span->line, "code", json_text(code));
}

static void add_slot(TraceWriter *writer, int process, const WarpSlot *slot, int64_t origin)
{
    g_autofree char *name = g_strdup_printf("scheduler %d, slot %d", slot->scheduler, slot->number);
    Track track = add_thread(writer, process, name);
    const WarpSpan *spans = (const WarpSpan *)(void *)slot->spans->data;
    for (guint first = 0, end; first < slot->spans->len; first = end) {
        for (end = first; end < slot->spans->len; end++)
            if (spans[end].block != spans[first].block || spans[end].warp != spans[first].warp)
                break;
        g_autofree char *warp =
            g_strdup_printf("warp %d of block %u", spans[first].warp, spans[first].block);
        add_slice(writer, track, warp, "warp",
                  time_of_spans(&spans[first], &spans[end - 1], origin), json_object());
        for (const WarpSpan *span = &spans[first]; span < &spans[end]; span++)
            add_slice(writer, track, stall_meaning(span->stall), stall_name(span->stall),
                      time_of_spans(span, span, origin), describe_span(writer->report, span));
    }
}

static void add_sm(TraceWriter *writer, const Profile *launch, int64_t origin)
{
    g_autofree char *name =
        g_strdup_printf("One SM in %s (modelled; 1 ns is 1 cycle)", launch->kernel);
    int process = add_process(writer, name);
    g_autoptr(WarpSlots) schedule = warp_slots_new(launch->cycles);
    for (guint i = 0; i < schedule->slots->len; i++)
        add_slot(writer, process, &g_array_index(schedule->slots, WarpSlot, i), origin);
}

char *report_to_trace_events(const Report *report)
{
    TraceWriter writer = {report, g_string_new("{\"displayTimeUnit\":\"ns\",\"traceEvents\":["), 0};
    const Timeline *timeline = report->timeline;
    g_autofree int64_t *starts = g_new0(int64_t, report->launches->len + 1);
    for (int gpu = 0; timeline && gpu < timeline->gpu_count; gpu++)
        add_gpu(&writer, timeline, gpu);
    for (guint i = 0; timeline && i < timeline->activities->len; i++) {
        const Activity *activity = &g_array_index(timeline->activities, Activity, i);
        if (activity->launch >= 0 && activity->launch < (int)report->launches->len)
            starts[activity->launch] = nanoseconds_of(activity->start);
    }
    if (!timeline && report->graded)
        add_checks(&writer, starts);
    for (guint i = 0; i < report->launches->len; i++) {
        const Profile *launch = report->launches->pdata[i];
        if (launch->cycles && launch->cycles->schedule->len > 0)
            add_sm(&writer, launch, starts[i]);
    }
    return g_string_free(g_string_append(writer.text, "\n]}\n"), FALSE);
}
