/* Which lane holds which element of a Tensor Core operand. The shapes are read from the opcodes
 * that the kernel ran. The items are their operands, and each step picks out a lane. */
#include "engine/sim/tensor/fragment.h"
#include "ui/pictures/drawing.h"

#include <libintl.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 3, MOST_OPERANDS = 12, MOST_ROWS = 16, MOST_COLUMNS = 256, MOST_NAMED = 4 };

typedef struct {
    Fragment fragment;
    char instruction[48]; /* such as "mma m16n8k16" */
    const LineProfile *line;
} Operand;

typedef struct {
    Operand items[MOST_OPERANDS];
    int count;
} Operands;

/* Of a type such as "f16", "e4m3" or "s8". */
static int bits_of(const char *type)
{
    return *type == 'e' ? 8 : (int)strtol(type + strcspn(type, "123456789"), NULL, 10);
}

static void add_operand(Operands *all, Operand operand)
{
    for (int i = 0; i < all->count; i++)
        if (g_str_equal(all->items[i].instruction, operand.instruction) &&
            all->items[i].fragment.role == operand.fragment.role)
            return;
    if (all->count < MOST_OPERANDS && fragment_elements(operand.fragment) > 0 &&
        fragment_columns(operand.fragment) <= MOST_COLUMNS)
        all->items[all->count++] = operand;
}

/* The types are those of D, A, B and C, except that wmma on halves names only D and C. */
static void add_product(Operands *all, const LineProfile *line, const GMatchInfo *match)
{
    enum { OPCODE, NAME, M, N, K, D_TYPE, A_TYPE, B_TYPE };
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    bool names_inputs = g_strv_length(parts) > B_TYPE, is_group = g_str_equal(parts[NAME], "wgmma");
    Fragment shape = {MATRIX_A, (int)strtol(parts[M], NULL, 10), (int)strtol(parts[N], NULL, 10),
                      (int)strtol(parts[K], NULL, 10), names_inputs ? bits_of(parts[A_TYPE]) : 16};
    bool is_sparse = strstr(parts[OPCODE], ".sp");
    Operand operand = {.line = line};
    g_snprintf(operand.instruction, sizeof operand.instruction, "%s%s m%dn%dk%d", parts[NAME],
               is_sparse ? ".sp" : "", shape.m, shape.n, shape.k);
    /* Each warp of a wgmma holds 16 rows of the sums, and the factors lie in shared memory. */
    shape.m = is_group ? MOST_ROWS : shape.m;
    for (MatrixRole role = is_group ? MATRIX_C : MATRIX_A; role <= MATRIX_C; role++) {
        operand.fragment = shape;
        operand.fragment.role = role;
        if (role == MATRIX_A && is_sparse)
            operand.fragment.k /= 2;
        if (role == MATRIX_C)
            operand.fragment.bits = bits_of(parts[D_TYPE]);
        add_operand(all, operand);
    }
}

static Operands operands_of(const Scene *scene)
{
#define TYPE "\\.((?:b?f|tf|[su])[1-9]\\d?|e\\dm\\d)"
    static GRegex *product;
    if (!product)
        product = g_regex_new("\\b(wgmma|wmma|mma)\\.(?:mma|sync|sp)\\S*?\\.m(\\d\\d?)n(\\d{1,3})"
                              "k(\\d{1,3})\\S*?" TYPE TYPE "(?:" TYPE ")?",
                              0, 0, NULL);
    Operands all = {0};
    const GArray *lines = scene_launch(scene)->lines;
    for (guint i = 0; i < lines->len; i++) {
        const LineProfile *line = &g_array_index(lines, LineProfile, i);
        if (!line->ptx || line->counters.tensor_flops == 0)
            continue;
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(product, line->ptx, 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL))
            add_product(&all, line, match);
    }
    return all;
}

static void list_stops(const Scene *scene, Axis axis, GArray *stops)
{
    stops_add_range(stops, axis == AXIS_ITEM ? operands_of(scene).count : WARP_SIZE);
}

static void aim(Scene *scene, G_GNUC_UNUSED int line)
{
    scene->at[AXIS_STEP] = 5; /* in neither the first row nor the first column */
}

static int line_in_view(const Scene *scene)
{
    const LineProfile *line = operands_of(scene).items[scene->at[AXIS_ITEM]].line;
    return own_line(scene->report, line->file, line->line);
}

/* B is drawn transposed, so that in every operand a lane's elements lie along a row. */
static MatrixPlace drawn_place(Fragment fragment, int lane, int element)
{
    MatrixPlace place = fragment_place(fragment, lane, element);
    return fragment.role == MATRIX_B ? (MatrixPlace){place.column, place.row} : place;
}

typedef struct {
    uint8_t lane, element;
} Holder;

typedef struct {
    Fragment fragment;
    Holder holders[MOST_ROWS][MOST_COLUMNS];
    int rows, columns; /* that are drawn */
    int run;           /* neighbouring elements of one lane, which make one cell */
    int cell;
} Grid;

static void fill_grid(Grid *grid, const Drawing *out)
{
    Fragment fragment = grid->fragment;
    bool is_b = fragment.role == MATRIX_B;
    grid->rows = MIN(is_b ? fragment_columns(fragment) : fragment_rows(fragment), MOST_ROWS);
    grid->columns = is_b ? fragment_rows(fragment) : fragment_columns(fragment);
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int element = 0; element < fragment_elements(fragment); element++) {
            MatrixPlace place = drawn_place(fragment, lane, element);
            if (place.row < MOST_ROWS && place.column < MOST_COLUMNS)
                grid->holders[place.row][place.column] = (Holder){lane, element};
        }
    }
    grid->run = 1;
    while (grid->run < grid->columns &&
           grid->holders[0][grid->run].lane == grid->holders[0][0].lane)
        grid->run++;
    int room = out->width - LABEL_WIDTH - 1;
    grid->cell = CLAMP(room / (grid->columns / grid->run), 4, 8);
    grid->columns = MIN(grid->columns, room / grid->cell * grid->run);
}

static int register_of(Fragment fragment, int element)
{
    return element * MIN(fragment.bits, 32) / 32;
}

static void add_cell(Line *row, const Grid *grid, Holder holder, int chosen)
{
    int square = holder.element / fragment_square_elements(grid->fragment);
    int first = register_of(grid->fragment, holder.element);
    int last = register_of(grid->fragment, holder.element + grid->run - 1);
    Style style = style_series(square % 4);
    g_autofree char *text = holder.lane != chosen ? g_strdup_printf(" %2d", holder.lane)
                            : last > first && grid->cell > 6
                                ? g_strdup_printf(" r%d r%d", first, last)
                                : g_strdup_printf(first < 10 ? " r%d" : "r%d", first);
    add_field(row, style | (holder.lane == chosen ? STYLE_REVERSE | STYLE_BOLD : 0), text,
              (int)strlen(text));
    line_pad(row, holder.lane == chosen ? style | STYLE_REVERSE : STYLE_PLAIN,
             row->width + grid->cell - 1 - (int)strlen(text));
    line_add(row, STYLE_PLAIN, " ");
}

static void add_grid(Drawing *out, const Grid *grid, int chosen)
{
    static const char *const axes[] = {"m\\k", "n\\k", "m\\n"};
    Line *header = drawing_row(out);
    add_field(header, STYLE_MUTED, axes[grid->fragment.role], LABEL_WIDTH + 1);
    for (int x = 0; x < grid->columns; x += grid->run) {
        bool has_range = grid->run > 1 && grid->cell > 6;
        g_autofree char *name = has_range ? g_strdup_printf(" %2d-%d", x, x + grid->run - 1)
                                          : g_strdup_printf(" %2d", x);
        add_field(header, STYLE_MUTED | STYLE_UNDERLINE, name, grid->cell);
    }
    for (int y = 0; y < grid->rows; y++) {
        Line *row = drawing_row(out);
        line_addf(row, STYLE_MUTED, "%*d", LABEL_WIDTH, y);
        line_add(row, STYLE_BORDER | STYLE_GRID, "│");
        for (int x = 0; x < grid->columns; x += grid->run)
            add_cell(row, grid, grid->holders[y][x], chosen);
    }
}

static void notice(Drawing *out, const Grid *grid, int lane)
{
    Fragment fragment = grid->fragment;
    int count = fragment_elements(fragment);
    int step = MAX(MIN(32 / fragment.bits, grid->run), 1);
    g_autoptr(GString) list = g_string_new(NULL);
    for (int element = 0; element < MIN(count, MOST_NAMED * step); element += step) {
        MatrixPlace place = drawn_place(fragment, lane, element);
        g_string_append(list, list->len ? ", " : "");
        g_string_append_printf(list, step > 1 ? "r%d is [%d][%d-%d]" : "r%d is [%d][%d]",
                               register_of(fragment, element), place.row, place.column,
                               place.column + step - 1);
    }
    drawing_notice(
        out,
        count > MOST_NAMED * step
            ? ngettext("Lane %d holds %d element: %s, and so on.",
                       "Lane %d holds %d elements: %s, and so on.", count)
            : ngettext("Lane %d holds %d element: %s.", "Lane %d holds %d elements: %s.", count),
        lane, count, list->str);
}

static void draw(const Scene *scene, Drawing *out)
{
    static const struct {
        const char *whole, *start;
    } titles[] = {
        [MATRIX_A] = {"A of %s", "the start of A of %s"},
        [MATRIX_B] = {"B transposed of %s", "the start of B transposed of %s"},
        [MATRIX_C] = {"the sums of %s", "the start of the sums of %s"},
    };
    Operand operand = operands_of(scene).items[scene->at[AXIS_ITEM]];
    g_autofree Grid *grid = g_new0(Grid, 1);
    grid->fragment = operand.fragment;
    fill_grid(grid, out);
    bool is_whole = grid->rows * grid->columns == fragment_elements(grid->fragment) * WARP_SIZE &&
                    *operand.instruction == 'm';
    MatrixRole role = grid->fragment.role;
    bool is_hidden = g_str_has_prefix(operand.instruction, "wmma");
    drawing_title(out, "Fragment", is_hidden ? "as on an H100" : "as PTX defines it",
                  is_whole || is_hidden ? titles[role].whole : titles[role].start,
                  operand.instruction);
    add_grid(out, grid, scene->at[AXIS_STEP]);
    drawing_key(out, STYLE_SERIES, "12", "held by lane 12");
    g_autofree char *meaning = g_strdup_printf("register 0 of lane %d", scene->at[AXIS_STEP]);
    drawing_key(out, STYLE_SERIES | STYLE_REVERSE | STYLE_BOLD, "r0", meaning);
    notice(out, grid, scene->at[AXIS_STEP]);
}

const Picture fragment_picture = {.name = "Fragment",
                                  .axes = {"operand", NULL, "lane"},
                                  .of_one_launch = true,
                                  .stops = list_stops,
                                  .aim = aim,
                                  .line = line_in_view,
                                  .draw = draw};
