#include "engine/debug/values/names.h"
#include "ui/debugger/views.h"

enum { WIDEST_CELL = 28, GAP = 2 };

char *lane_set_text(uint32_t lanes)
{
    GString *text = g_string_new(NULL);
    while (lanes) {
        uint32_t first = first_lane(lanes), last = first;
        while (last + 1 < WARP_SIZE && has_lane(lanes, last + 1))
            last++;
        g_string_append_printf(text, text->len ? ", %u" : "%u", first);
        if (last > first)
            g_string_append_printf(text, "-%u", last);
        lanes &= ~(ALL_LANES >> (WARP_SIZE - 1 - last));
    }
    return g_string_free(text, FALSE);
}

/* The lanes of a warp, with what each does. */
typedef struct {
    char *doing[WARP_SIZE];
    uint32_t active, present;
} Roll;

static Roll roll_of(Thread thread)
{
    Roll roll = {0};
    FOR_LANES (lane) {
        Thread each = thread_in_lane(thread, (uint32_t)lane);
        LaneState state = thread_state(each);
        roll.doing[lane] = thread_describe_state(each);
        roll.active |= (uint32_t)(state == LANE_ACTIVE) << lane;
        roll.present |= (uint32_t)(state != LANE_ABSENT) << lane;
    }
    return roll;
}

static void roll_clear(Roll *roll)
{
    FOR_LANES (lane)
        g_free(roll->doing[lane]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Roll, roll_clear)

static uint32_t lanes_doing_the_same(const Roll *roll, uint32_t lane)
{
    uint32_t same = 0;
    FOR_LANES (other)
        same |= (uint32_t)g_str_equal(roll->doing[other], roll->doing[lane]) << other;
    return same;
}

static void add_groups(const Roll *roll, uint32_t lanes, const Line *lead, StyledText *out,
                       int width)
{
    g_autoptr(Line) indent = line_new();
    line_pad(indent, STYLE_PLAIN, lead->width);
    for (uint32_t same; lanes; lanes &= ~same, lead = indent) {
        uint32_t lane = first_lane(lanes);
        same = lanes_doing_the_same(roll, lane);
        g_autofree char *set = lane_set_text(same);
        g_autoptr(Line) line = line_new();
        line_append(line, lead);
        line->target = lead->target;
        Style style = has_lane(roll->active, lane) ? STYLE_GOOD : STYLE_PLAIN;
        if (same != roll->present)
            line_addf(line, STYLE_MUTED, lane_count(same) > 1 ? "each of lanes %s " : "lane %s ",
                      set);
        line_add(line, style, roll->doing[lane]);
        styled_add_hanging(out, line, lead->width + GAP, (Wrapping){.width = width});
    }
}

void view_warps(const Debugger *debugger, StyledText *out, int width)
{
    Thread thread = debugger_thread(debugger);
    Warp *warps = thread.warp->block->warps;
    uint32_t count = debugger->replay->plan.warp_count;
    for (uint32_t first = 0, last; first < count; first = last + 1) {
        g_auto(Roll) roll = roll_of((Thread){thread.replay, &warps[first], 0});
        bool is_selected = &warps[first] == thread.warp;
        /* Neighbours that do one and the same thing share a row. */
        for (last = first; !is_selected && lanes_doing_the_same(&roll, 0) == ALL_LANES &&
                           last + 1 < count && &warps[last + 1] != thread.warp;
             last++) {
            g_auto(Roll) next = roll_of((Thread){thread.replay, &warps[last + 1], 0});
            if (!g_str_equal(next.doing[0], roll.doing[0]) ||
                lanes_doing_the_same(&next, 0) != ALL_LANES)
                break;
        }
        g_autoptr(Line) lead = line_new();
        lead->target = (int)first + 1;
        line_addf(lead, is_selected ? STYLE_ACCENT | STYLE_BOLD : STYLE_PLAIN,
                  last > first ? "%s warps %u-%u" : "%s warp %u", is_selected ? "▶" : " ", first,
                  last);
        line_pad(lead, STYLE_PLAIN, (int)strlen("> warps 10-31 "));
        line_add(lead, STYLE_PLAIN, last > first ? "each " : "");
        add_groups(&roll, roll.present, lead, out, width);
    }
}

typedef struct {
    char *title;
    char *cells[WARP_SIZE]; /* "" where the lane has no such value */
    int width;
} Column;

static void column_free(void *pointer)
{
    Column *column = pointer;
    g_free(column->title);
    FOR_LANES (lane)
        g_free(column->cells[lane]);
    g_free(column);
}

static int text_width(const char *text)
{
    g_autoptr(Line) line = line_new();
    line_add(line, STYLE_PLAIN, text);
    return line->width;
}

/* `frames` has a `function` of NULL for a lane that is elsewhere. */
static Column *column_of(const Debugger *debugger, const Frame *frames, const char *expression)
{
    Column *column = g_new(Column, 1);
    *column = (Column){g_strdup(expression), .width = text_width(expression)};
    FOR_LANES (lane) {
        Value value;
        bool has_one = frames[lane].function &&
                       evaluate_text(&frames[lane], &debugger->names, expression, &value, NULL);
        char *text = has_one ? value_to_text(frames[lane].thread, value, 0) : g_strdup("");
        /* A pointer's name says all that its address does. */
        const char *name = has_one && value.type->kind == DWARF_POINTER ? strstr(text, " <") : NULL;
        column->cells[lane] = g_strdup(name ? name + 1 : text);
        column->width = MAX(column->width, MIN(text_width(column->cells[lane]), WIDEST_CELL));
        g_free(text);
    }
    return column;
}

static bool is_uniform(const Column *column, uint32_t own)
{
    FOR_LANES (lane)
        if (*column->cells[lane] && !g_str_equal(column->cells[lane], column->cells[own]))
            return false;
    return true;
}

static bool suits_a_cell(const DwarfType *type)
{
    enum { LARGEST = 16 };
    type = type->kind == DWARF_REFERENCE ? type->target : type;
    return type->bytes > 0 && type->bytes <= LARGEST;
}

static void add_variables(const Debugger *debugger, const Frame *frames, GPtrArray *columns,
                          StyledText *out, int width)
{
    uint32_t own = debugger->stop.thread.lane;
    g_autoptr(GPtrArray) variables = names_in_frame(&frames[own]);
    g_autoptr(Line) same = line_new();
    for (guint i = 0; i < variables->len; i++) {
        const DwarfVariable *variable = variables->pdata[i];
        if (!suits_a_cell(variable->type))
            continue;
        Column *column = column_of(debugger, frames, variable->name);
        if (!is_uniform(column, own)) {
            g_ptr_array_add(columns, column);
            continue;
        }
        g_autofree char *itself = g_strdup_printf("<%s>", variable->name);
        if (*column->cells[own] && !g_str_equal(column->cells[own], itself)) {
            line_add(same, STYLE_MUTED, same->width ? ", " : "In every lane: ");
            line_addf(same, STYLE_PLAIN, "%s = %s", variable->name, column->cells[own]);
        }
        column_free(column);
    }
    if (same->width)
        styled_add_hanging(out, same, GAP, (Wrapping){.width = width});
}

static void add_cell(Line *line, Style style, const char *text, int width)
{
    g_autoptr(Line) cell = line_new();
    cell->target = line->target;
    line_add(cell, style, text);
    line_pad(line, style, line->width + GAP + MAX(width - cell->width, 0));
    line_append_clipped(line, cell, width);
}

typedef struct {
    Thread thread;
    Roll roll;
    int thread_width;
    Column **columns;
    guint count;
} Table;

static void add_heading(const Table *table, Line *line)
{
    line_add(line, STYLE_MUTED, "lane");
    add_cell(line, STYLE_MUTED, "thread", table->thread_width);
    for (guint i = 0; i < table->count; i++)
        add_cell(line, STYLE_BOLD, table->columns[i]->title, table->columns[i]->width);
}

static void add_lane(const Table *table, uint32_t lane, Line *line)
{
    const Thread *thread = &table->thread;
    bool is_own = lane == thread->lane, is_active = has_lane(table->roll.active, lane);
    Style style = is_own ? STYLE_ACCENT | STYLE_BOLD : is_active ? STYLE_PLAIN : STYLE_MUTED;
    g_autofree char *place =
        position_text(thread->replay->launch.block, thread->warp->index * WARP_SIZE + lane);
    line->target = (int)lane + 1;
    line_addf(line, style, "%s%s%2u", is_own ? "▶" : " ", is_active ? " " : "✗", lane);
    add_cell(line, style, has_lane(table->roll.present, lane) ? place : "", table->thread_width);
    for (guint i = 0; i < table->count; i++)
        add_cell(line, style, table->columns[i]->cells[lane], table->columns[i]->width);
}

static void add_table(const Table *table, bool folds, StyledText *out, int width)
{
    enum { MOST_PARTS = 4, PART_GAP = 4 };
    g_autoptr(Line) heading = line_new();
    add_heading(table, heading);
    int part_width = heading->width + PART_GAP, parts = folds ? MOST_PARTS : 1;
    while (parts > 1 && parts * part_width - PART_GAP > width)
        parts /= 2;
    for (int row = -1; row < WARP_SIZE / parts; row++) {
        Line *line = styled_add_line(out);
        for (int part = 0; part < parts; part++) {
            line_pad(line, STYLE_PLAIN, part * part_width);
            if (row < 0)
                line_append(line, heading);
            else
                add_lane(table, (uint32_t)(part * WARP_SIZE / parts + row), line);
        }
    }
}

/* Columns that do not fit go into another table below. */
static void add_tables(Table *table, const GPtrArray *columns, bool folds, StyledText *out,
                       int width)
{
    guint first = 0;
    do {
        int used = (int)strlen("lane") + GAP + table->thread_width;
        table->columns = columns->len ? (Column **)columns->pdata + first : NULL;
        for (table->count = 0; first + table->count < columns->len; table->count++) {
            used += GAP + table->columns[table->count]->width;
            if (used > width && table->count > 0)
                break;
        }
        add_table(table, folds, out, width);
        first += table->count;
    } while (first < columns->len);
}

void view_lanes(const Debugger *debugger, const char *const *expressions, bool folds,
                StyledText *out, int width)
{
    Thread thread = debugger_thread(debugger);
    Frame frame, frames[WARP_SIZE] = {0};
    bool has_frame = debugger_frame(debugger, &frame, NULL);
    FOR_ACTIVE_LANES (lane, has_frame ? ALL_LANES : 0)
        if (!frame_in_lane(&frame, lane, &frames[lane]))
            frames[lane].function = NULL;
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(column_free);
    for (const char *const *expression = expressions; expression && *expression; expression++)
        g_ptr_array_add(columns, column_of(debugger, frames, *expression));
    if (!expressions && has_frame)
        add_variables(debugger, frames, columns, out, width);

    const Dim3 shape = thread.replay->launch.block;
    g_autofree char *widest = position_text(shape, dim3_volume(shape) - 1);
    Table table = {.thread = thread,
                   .roll = roll_of(thread),
                   .thread_width = (int)MAX(strlen(widest), strlen("thread"))};
    g_autoptr(Line) lead = line_new();
    line_add(lead, STYLE_MUTED, "✗ ");
    if (folds)
        add_groups(&table.roll, ~table.roll.active, lead, out, width);
    add_tables(&table, columns, folds, out, width);
    if (!folds)
        add_groups(&table.roll, ~table.roll.active, lead, out, width);
    roll_clear(&table.roll);
}
