/* A cell shows its element's value where there is room for that. An array that does not fit loses
 * first its unused margins, then its unused rows, and only then are its cells merged. */
#include "ui/pictures/usage.h"

#include "engine/base/numbers.h"

#include <inttypes.h>
#include <string.h>

enum { GAP = 3, FEWEST_ROWS = 3, WIDEST_VALUE = 7 };

/* Neighbouring rows or columns that share a cell. */
typedef struct {
    uint64_t first, count;
} Band;

static Band extent_of(Box box, bool of_rows)
{
    return of_rows ? (Band){box.row, box.rows} : (Band){box.column, box.columns};
}

static bool overlap(Band a, Band b)
{
    return a.first < b.first + b.count && b.first < a.first + a.count;
}

typedef struct {
    const WhyInput *input;
    const WhyPart *sides[2];
    int side_count;
    GArray *rows, *columns; /* Band */
    int label, cell;        /* their widths */
    bool has_values;
} Plan;

/* The lines outside which nothing is used, or within `within` of them. */
static Band used_lines(const Plan *plan, bool of_rows, Band within)
{
    uint64_t first = UINT64_MAX, end = 0;
    for (int side = 0; side < plan->side_count; side++) {
        for (guint i = 0; i < plan->sides[side]->boxes->len; i++) {
            Band band = extent_of(g_array_index(plan->sides[side]->boxes, Box, i), of_rows);
            first = overlap(band, within) ? MIN(first, band.first) : first;
            end = overlap(band, within) ? MAX(end, band.first + band.count) : end;
        }
    }
    return end > 0 ? (Band){first, end - first} : (Band){0};
}

static void cut_into_bands(GArray *bands, Band all, uint64_t each)
{
    g_array_set_size(bands, 0);
    for (uint64_t done = 0; done < all.count; done += each)
        g_array_append_vals(bands, &(Band){all.first + done, MIN(each, all.count - done)}, 1);
}

static void choose_rows(Plan *plan, uint64_t room)
{
    Band all = {0, plan->input->rows}, used = used_lines(plan, true, all);
    if (all.count <= room) {
        cut_into_bands(plan->rows, all, 1);
        return;
    }
    for (uint64_t row = used.first; row < used.first + used.count && plan->rows->len <= room; row++)
        if (used_lines(plan, true, (Band){row, 1}).count > 0)
            g_array_append_vals(plan->rows, &(Band){row, 1}, 1);
    if (plan->rows->len > room)
        cut_into_bands(plan->rows, used, divide_up(used.count, room));
    /* A row alone would pass for the whole matrix. */
    if (plan->rows->len == 1)
        cut_into_bands(
            plan->rows,
            (Band){MIN(used.first - MIN(used.first, 1), all.count - FEWEST_ROWS), FEWEST_ROWS}, 1);
}

/* 0 if some are missing, or too long. */
static int widest_value(const Plan *plan)
{
    int widest = 0;
    for (int side = 0; side < plan->side_count; side++) {
        const WhyPart *part = plan->sides[side];
        if (part->values->len != part->count)
            return 0;
        for (guint i = 0; i < part->values->len; i++)
            widest = MAX(widest, (int)strlen(part->values->pdata[i]));
    }
    return widest <= WIDEST_VALUE ? widest : 0;
}

static void choose_columns(Plan *plan, int width)
{
    Band all = {0, plan->input->columns}, used = used_lines(plan, false, all);
    int value = widest_value(plan);
    bool are_rows_single = plan->rows->len == 0 || g_array_index(plan->rows, Band, 0).count == 1;
    plan->has_values = value > 0 && are_rows_single && used.count * (value + 1) <= (uint64_t)width;
    plan->cell = plan->has_values ? value + 1 : used.count * 2 <= (uint64_t)width ? 2 : 1;
    uint64_t room = (uint64_t)(width / plan->cell);
    /* What room is left shows the neighbours. */
    uint64_t count = MIN(all.count, MAX(room, used.count));
    uint64_t margin = (count - used.count) / 2;
    Band shown = {MIN(used.first - MIN(used.first, margin), all.count - count), count};
    shown.first = used.first + used.count <= count ? 0 : shown.first;
    cut_into_bands(plan->columns, shown, divide_up(count, room));
}

/* How many of the cell's elements are in the part. `value` gets that of one of them, if known. */
static uint64_t count_in_cell(const WhyPart *part, Band rows, Band columns, const char **value)
{
    uint64_t count = 0, before = 0;
    for (guint i = 0; i < part->boxes->len; i++) {
        Box box = g_array_index(part->boxes, Box, i);
        if (overlap(extent_of(box, true), rows) && overlap(extent_of(box, false), columns)) {
            uint64_t top = MAX(box.row, rows.first), left = MAX(box.column, columns.first);
            count += (MIN(box.row + box.rows, rows.first + rows.count) - top) *
                     (MIN(box.column + box.columns, columns.first + columns.count) - left);
            uint64_t index = before + (top - box.row) * box.columns + left - box.column;
            *value = index < part->values->len ? part->values->pdata[index] : NULL;
        }
        before += box.rows * box.columns;
    }
    return count;
}

static const Style own_styles[] = {STYLE_BAD | STYLE_BOLD, STYLE_GOOD | STYLE_BOLD};

static void add_cells(Line *line, const Plan *plan, int side, Band rows)
{
    for (guint x = 0; x < plan->columns->len; x++) {
        Band columns = g_array_index(plan->columns, Band, x);
        const char *value = NULL, *ignored;
        uint64_t count = count_in_cell(plan->sides[side], rows, columns, &value);
        bool is_own = plan->side_count == 2 &&
                      count > count_in_cell(plan->sides[!side], rows, columns, &ignored);
        Style style = (count == 0 ? STYLE_BORDER : is_own ? own_styles[side] : STYLE_PLAIN);
        const char *text = count == 0                           ? "·"
                           : plan->has_values && value          ? value
                           : count < rows.count * columns.count ? "▒"
                                                                : "█";
        int end = line->width + plan->cell;
        line_pad(line, STYLE_PLAIN, end - (plan->cell > 1) - (int)g_utf8_strlen(text, -1));
        line_add(line, style | STYLE_GRID, text);
        line_pad(line, STYLE_PLAIN, end);
    }
}

static void add_column_numbers(Line *line, const Plan *plan)
{
    int start = line->width, every = plan->columns->len <= 10 && plan->cell > 1 ? 1 : 4;
    every *= plan->cell == 1 ? 2 : 1;
    for (int x = 0; x < (int)plan->columns->len; x += every) {
        g_autofree char *number =
            g_strdup_printf("%" PRIu64, g_array_index(plan->columns, Band, x).first);
        int length = (int)strlen(number);
        int column = start + x * plan->cell + MAX(plan->cell - 1 - length, 0);
        bool fits = column + length <= start + (int)plan->columns->len * plan->cell;
        if (x > 0 && (column <= line->width || !fits))
            continue;
        line_pad(line, STYLE_PLAIN, column);
        line_add(line, STYLE_MUTED, number);
    }
}

static const char *const side_names[] = {"yours", "right"};

static void draw_side_by_side(Drawing *out, const Plan *plan)
{
    int name = (int)g_utf8_strlen(plan->input->name, -1) + (int)sizeof ", a right answer";
    int pitch = MAX(plan->label + (int)plan->columns->len * plan->cell + GAP, name);
    for (int y = -2; y < (int)plan->rows->len; y++) {
        Line *line = drawing_row(out);
        for (int side = 0; side < plan->side_count; side++) {
            int left = side * MIN(pitch, (out->width + GAP) / 2);
            line_pad(line, STYLE_PLAIN, y == -1 ? left + plan->label : left);
            if (y == -2) {
                line_add_stressed(line, STYLE_MUTED, STYLE_BOLD,
                                  side == 0 ? "{%s}, yours " : "{%s}, a right answer",
                                  plan->input->name);
            } else if (y == -1) {
                add_column_numbers(line, plan);
            } else {
                Band rows = g_array_index(plan->rows, Band, y);
                line_addf(line, STYLE_MUTED, "%*" PRIu64 " ", plan->label - 1, rows.first);
                add_cells(line, plan, side, rows);
            }
        }
    }
}

static void draw_stacked(Drawing *out, const Plan *plan)
{
    Line *line = drawing_row(out);
    add_field(line, STYLE_BOLD, plan->input->name, plan->label - 1);
    line_pad(line, STYLE_PLAIN, plan->label);
    add_column_numbers(line, plan);
    for (int side = 0; side < plan->side_count; side++) {
        line = drawing_row(out);
        add_field(line, STYLE_MUTED, side_names[side], plan->label);
        add_cells(line, plan, side, (Band){0, 1});
    }
}

void usage_draw(Drawing *out, const WhyInput *input, bool is_compared, int rows)
{
    enum { HEADING_ROWS = 2, STACKED_LABEL = 9 };
    g_autoptr(GArray) row_bands = g_array_new(FALSE, FALSE, sizeof(Band));
    g_autoptr(GArray) column_bands = g_array_new(FALSE, FALSE, sizeof(Band));
    Plan plan = {
        input, {&input->yours, &input->right}, 1 + is_compared, row_bands, .columns = column_bands};
    choose_rows(&plan, (uint64_t)MAX(rows - HEADING_ROWS, FEWEST_ROWS));
    if (input->rows == 1) {
        plan.label = STACKED_LABEL;
        choose_columns(&plan, out->width - plan.label);
        draw_stacked(out, &plan);
        return;
    }
    plan.label = g_snprintf(NULL, 0, "%" PRIu64 " ", input->rows - 1) + 1;
    choose_columns(&plan, (out->width + GAP) / plan.side_count - GAP - plan.label);
    draw_side_by_side(out, &plan);
}

void usage_add_keys(Drawing *out, bool is_compared)
{
    g_autoptr(StyledText) keys = styled_new();
    Drawing beneath = {.width = out->width, .legend = keys};
    drawing_key(&beneath, STYLE_PLAIN, "█", "or its value: used");
    drawing_key(&beneath, STYLE_BORDER, "·", "not used");
    for (int side = 0; is_compared && side < 2; side++)
        drawing_key(&beneath, own_styles[side], "█", side == 0 ? "only yours" : "only right");
    styled_add_indented(out->body, keys, 0);
}
