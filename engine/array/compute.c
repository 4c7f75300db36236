/* Reference computations: reductions, products, stencils. They work in doubles, in a fixed order,
 * except for the sums and extremes of integers, which a double might round. */
#include "engine/array/library.h"

#include <math.h>
#include <string.h>

#define ACCELERATOR_KEY "array.accelerator"

static double *push_zeros(lua_State *lua, Shape shape)
{
    Array *array = array_push(lua, ELEMENT_F64, shape);
    return memset(array->data, 0, array_bytes(array));
}

static double *push_doubles(lua_State *lua, const Array *array)
{
    return array_at(array_push_converted(lua, array, ELEMENT_F64), 0);
}

typedef enum { REDUCE_SUM, REDUCE_MEAN, REDUCE_MIN, REDUCE_MAX } Reduction;
typedef enum { OVER_ALL, OVER_ROW, OVER_COLUMN } Axis;

/* NaN wins, so that a script's own check of an output cannot overlook one. */
static inline double combine(Reduction reduction, double total, double x)
{
    if (reduction == REDUCE_MIN)
        return x < total || isnan(x) ? x : total;
    if (reduction == REDUCE_MAX)
        return x > total || isnan(x) ? x : total;
    return total + x;
}

static void reduce_into(double *totals, const Array *array, Reduction reduction, Axis axis)
{
    size_t cols = array->shape.cols;
    double chunk[ARRAY_CHUNK];
    for (size_t row = 0; row < array->shape.rows; row++) {
        for (size_t col = 0; col < cols; col += ARRAY_CHUNK) {
            size_t count = MIN(ARRAY_CHUNK, cols - col), step = axis == OVER_COLUMN;
            element_load(array->type, array_at(array, row * cols + col), chunk, count);
            double *total = totals + (axis == OVER_ROW ? row : col * step);
            for (size_t i = 0; i < count; i++, total += step)
                *total = combine(reduction, *total, chunk[i]);
        }
    }
}

static inline uint64_t combine_words(Reduction reduction, bool is_unsigned, uint64_t total,
                                     uint64_t x)
{
    if (reduction == REDUCE_SUM)
        return total + x;
    bool is_less = is_unsigned ? x < total : (int64_t)x < (int64_t)total;
    return is_less == (reduction == REDUCE_MIN) ? x : total;
}

static void reduce_words_into(Array *totals, const Array *array, Reduction reduction, Axis axis)
{
    bool is_unsigned = totals->type == ELEMENT_U64;
    uint64_t least = is_unsigned ? 0 : (uint64_t)INT64_MIN, greatest = ~least;
    for (size_t i = 0; i < array_size(totals); i++)
        totals->data[i] = reduction == REDUCE_SUM ? 0 : reduction == REDUCE_MIN ? greatest : least;
    uint64_t words[ARRAY_CHUNK];
    size_t row = 0, col = 0;
    for (size_t first = 0; first < array_size(array); first += ARRAY_CHUNK) {
        for (size_t i = 0, count = array_load_words(array, first, words); i < count; i++) {
            uint64_t *total = &totals->data[axis == OVER_ALL ? 0 : axis == OVER_ROW ? row : col];
            *total = combine_words(reduction, is_unsigned, *total, words[i]);
            col = col + 1 < array->shape.cols ? col + 1 : 0;
            row += col == 0;
        }
    }
}

static int reduce(lua_State *lua, Reduction reduction)
{
    const Array *array = array_check(lua, 1);
    Axis axis = luaL_checkoption(lua, 2, "all", (const char *[]){"all", "row", "column", NULL});
    Shape shape = {axis == OVER_ROW ? array->shape.rows : 1,
                   axis == OVER_COLUMN ? array->shape.cols : 1, axis == OVER_ROW};
    bool in_words =
        axis == OVER_ALL ? !element_is_float(array->type) : element_is_wide(array->type);
    if (in_words && reduction != REDUCE_MEAN) {
        Array *totals =
            array_push(lua, array->type == ELEMENT_U64 ? ELEMENT_U64 : ELEMENT_I64, shape);
        reduce_words_into(totals, array, reduction, axis);
        if (axis == OVER_ALL)
            array_push_element(lua, totals, 0);
        return 1;
    }
    size_t count = shape.rows * shape.cols, terms = array_size(array) / count;
    double *totals = push_zeros(lua, shape);
    for (size_t i = 0; i < count && reduction >= REDUCE_MIN; i++)
        totals[i] = reduction == REDUCE_MIN ? INFINITY : -INFINITY;
    reduce_into(totals, array, reduction, axis);
    for (size_t i = 0; i < count && reduction == REDUCE_MEAN; i++)
        totals[i] /= (double)terms;
    if (axis == OVER_ALL)
        script_push_number(lua, totals[0]);
    return 1;
}

static int sum(lua_State *lua)
{
    return reduce(lua, REDUCE_SUM);
}

static int mean(lua_State *lua)
{
    return reduce(lua, REDUCE_MEAN);
}

static int least(lua_State *lua)
{
    return reduce(lua, REDUCE_MIN);
}

static int greatest(lua_State *lua)
{
    return reduce(lua, REDUCE_MAX);
}

static int cumsum(lua_State *lua)
{
    const Array *array = array_check(lua, 1);
    if (element_is_wide(array->type)) {
        uint64_t *words = array_push_converted(lua, array, array->type)->data;
        for (size_t i = 0; i < array_size(array); i++)
            words[i] += i % array->shape.cols > 0 ? words[i - 1] : 0;
        return 1;
    }
    double *row = push_doubles(lua, array);
    for (size_t r = 0; r < array->shape.rows; r++, row += array->shape.cols)
        for (size_t i = 1; i < array->shape.cols; i++)
            row[i] += row[i - 1];
    return 1;
}

static int softmax(lua_State *lua)
{
    const Array *array = array_check(lua, 1);
    size_t cols = array->shape.cols;
    double *row = push_doubles(lua, array);
    for (size_t r = 0; r < array->shape.rows; r++, row += cols) {
        double peak = -INFINITY, total = 0;
        for (size_t i = 0; i < cols; i++)
            peak = combine(REDUCE_MAX, peak, row[i]);
        for (size_t i = 0; i < cols; i++) {
            row[i] = exp(row[i] - peak);
            total += row[i];
        }
        for (size_t i = 0; i < cols; i++)
            row[i] /= total;
    }
    return 1;
}

void array_set_accelerator(lua_State *lua, lua_CFunction multiply)
{
    lua_pushcfunction(lua, multiply);
    lua_setfield(lua, LUA_REGISTRYINDEX, ACCELERATOR_KEY);
}

static bool push_accelerated_product(lua_State *lua)
{
    if (lua_getfield(lua, LUA_REGISTRYINDEX, ACCELERATOR_KEY) == LUA_TNIL)
        return false;
    lua_pushvalue(lua, 1);
    lua_pushvalue(lua, 2);
    lua_call(lua, 2, 1);
    return !lua_isnil(lua, -1);
}

static void add_scaled(double *restrict to, const double *restrict from, double scale, size_t count)
{
    /* In fours, which the compiler turns into vector instructions. */
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            to[i + lane] += scale * from[i + lane];
    for (; i < count; i++)
        to[i] += scale * from[i];
}

/* C code is beyond the instruction limit, so it has one of its own: some ten seconds of work. */
static void check_work(lua_State *lua, double multiplications)
{
    if (multiplications > 0x1p34)
        script_error(lua, NULL,
                     "this would take %.2g multiplications on the CPU. Use a smaller case",
                     multiplications);
}

static int matmul(lua_State *lua)
{
    enum { LARGE_PRODUCT = 1 << 27 };
    const Array *left = array_check(lua, 1), *right = array_check(lua, 2);
    size_t m = left->shape.rows, k = left->shape.cols, n = right->shape.cols;
    if (right->shape.rows != k)
        script_error(lua, NULL, "cannot multiply %zu by %zu with %zu by %zu", m, k,
                     right->shape.rows, n);
    double multiplications = (double)m * (double)n * (double)k;
    if (multiplications > LARGE_PRODUCT && push_accelerated_product(lua))
        return 1;
    check_work(lua, multiplications);
    const double *a = push_doubles(lua, left), *b = push_doubles(lua, right);
    double *c = push_zeros(lua, (Shape){m, n, true});
    for (size_t row = 0; row < m; row++)
        for (size_t inner = 0; inner < k; inner++)
            add_scaled(c + row * n, b + inner * n, a[row * k + inner], n);
    return 1;
}

typedef enum { EDGE_ZERO, EDGE_CLAMP, EDGE_WRAP, EDGE_VALID } Edge;

/* Where a position, perhaps outside 0 to size - 1, reads from; -1 for a zero. */
static int64_t resolve(int64_t position, int64_t size, Edge edge)
{
    if (position >= 0 && position < size)
        return position;
    if (edge == EDGE_CLAMP)
        return CLAMP(position, 0, size - 1);
    return edge == EDGE_WRAP ? (position % size + size) % size : -1;
}

/* Adds `weight` times `from[col + shift]` to each `to[col]`. */
static void add_shifted_row(double *to, int64_t count, const double *from, int64_t size,
                            int64_t shift, double weight, Edge edge)
{
    for (int64_t col = 0; col < count; col++) {
        int64_t source = resolve(col + shift, size, edge);
        if (source >= 0)
            to[col] += weight * from[source];
    }
}

static int stencil(lua_State *lua)
{
    const Array *array = array_check(lua, 1), *weights = array_check(lua, 2);
    Edge edge =
        luaL_checkoption(lua, 3, "zero", (const char *[]){"zero", "clamp", "wrap", "valid", NULL});
    int64_t rows = (int64_t)array->shape.rows, cols = (int64_t)array->shape.cols;
    int64_t height = (int64_t)weights->shape.rows, width = (int64_t)weights->shape.cols;
    luaL_argcheck(lua, height % 2 == 1 && width % 2 == 1, 2, "the weights need a centre");
    bool valid = edge == EDGE_VALID;
    int64_t out_rows = valid ? rows - height + 1 : rows, out_cols = valid ? cols - width + 1 : cols;
    luaL_argcheck(lua, out_rows > 0 && out_cols > 0, 2, "the weights are larger than the array");
    check_work(lua, (double)array_size(array) * (double)array_size(weights));
    int64_t top = valid ? 0 : -height / 2, left = valid ? 0 : -width / 2;

    const double *from = push_doubles(lua, array);
    double *to = push_zeros(lua, (Shape){(size_t)out_rows, (size_t)out_cols, array->shape.is_2d});
    for (int64_t row = 0; row < out_rows; row++) {
        for (int64_t tap = 0; tap < height * width; tap++) {
            int64_t source = resolve(row + top + tap / width, rows, edge);
            if (source >= 0)
                add_shifted_row(to + row * out_cols, out_cols, from + source * cols, cols,
                                left + tap % width, array_get(weights, (size_t)tap), edge);
        }
    }
    return 1;
}

static int histogram(lua_State *lua)
{
    const Array *array = array_check(lua, 1);
    size_t bins = array_check_count(lua, 2, 1, INT32_MAX);
    Array *result = array_push(lua, ELEMENT_I32, (Shape){1, bins, false});
    int32_t *counts = memset(result->data, 0, array_bytes(result));
    double chunk[ARRAY_CHUNK];
    for (size_t first = 0; first < array_size(array); first += ARRAY_CHUNK)
        for (size_t i = 0, count = array_load(array, first, chunk); i < count; i++)
            if (chunk[i] >= 0 && chunk[i] < (double)bins)
                counts[(size_t)chunk[i]]++;
    return 1;
}

void array_add_computations(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        {"sum", sum},
        {"mean", mean},
        {"min", least},
        {"max", greatest},
        {"cumsum", cumsum},
        {"softmax", softmax},
        {"matmul", matmul},
        {"stencil", stencil},
        {"histogram", histogram},
        {0},
    };
    luaL_setfuncs(lua, methods, 0);
}
