/* Operations that move elements, or change their type, without computing on them. */
#include "engine/array/library.h"
#include "engine/array/recipe.h"
#include "engine/base/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sizes that the compiler knows become single moves. */
static inline void move(void *to, size_t to_index, const void *from, size_t from_index,
                        size_t bytes)
{
    void *target = (char *)to + to_index * bytes;
    const void *source = (const char *)from + from_index * bytes;
    switch (bytes) {
    case 1: memcpy(target, source, 1); break;
    case 2: memcpy(target, source, 2); break;
    case 4: memcpy(target, source, 4); break;
    default: memcpy(target, source, 8);
    }
}

static void fill_transposed(const Array *const *operands, G_GNUC_UNUSED const void *details,
                            Stretch stretch)
{
    const Array *from = operands[0];
    size_t bytes = element_bytes(from->type);
    ChunkRoom room;
    for (size_t i = 0; i < stretch.count; i++) {
        size_t index = (stretch.col + i) * from->shape.cols + stretch.row;
        if (from->pending)
            move(stretch.to, i, array_read(from, index, 1, &room), 0, bytes);
        else
            move(stretch.to, i, from->data, index, bytes);
    }
}

static int transpose(lua_State *lua)
{
    const Array *from = array_check_known(lua, 1);
    array_push_made(lua, from->type, (Shape){from->shape.cols, from->shape.rows, true},
                    (Recipe){fill_transposed, .operands = {1}});
    return 1;
}

static int copy(lua_State *lua)
{
    const Array *array = array_peek(lua, 1);
    array_push_copy(lua, 1, array->type, array->shape);
    return 1;
}

static int convert(lua_State *lua)
{
    const Array *array = array_peek(lua, 1);
    array_push_copy(lua, 1, array_check_type(lua, 2), array->shape);
    return 1;
}

static int reshape(lua_State *lua)
{
    const Array *array = array_peek(lua, 1);
    Shape shape = array_check_shape(lua, 2);
    luaL_argcheck(lua, shape.rows * shape.cols == array_size(array), 2,
                  "the number of elements differs");
    array_push_copy(lua, 1, array->type, shape);
    return 1;
}

static int view(lua_State *lua)
{
    const Array *array = array_check(lua, 1);
    ElementType type = array_check_type(lua, 2);
    Shape shape = array->shape;
    size_t row_bytes = shape.cols * element_bytes(array->type);
    luaL_argcheck(lua, row_bytes % element_bytes(type) == 0, 2, "a row does not divide evenly");
    shape.cols = row_bytes / element_bytes(type);
    memcpy(array_push(lua, type, shape)->data, array->data, array_bytes(array));
    return 1;
}

static int pack(lua_State *lua)
{
    const Array *array = array_check(lua, 1);
    size_t bits = array_check_count(lua, 2, 1, 4), per_byte = 8 / bits;
    luaL_argcheck(lua, element_bytes(array->type) == 1, 1, "the elements must be of one byte");
    luaL_argcheck(lua, bits != 3 && array->shape.cols % per_byte == 0, 2,
                  "a row does not fill whole bytes");
    Shape shape = array->shape;
    shape.cols /= per_byte;
    Array *result = array_push(lua, ELEMENT_U8, shape);
    const uint8_t *from = array_at(array, 0);
    uint8_t *to = memset(result->data, 0, array_bytes(result));
    for (size_t i = 0; i < array_bytes(result); i++)
        for (size_t shift = 0; shift < 8; shift += bits)
            to[i] |= (*from++ & ((1U << bits) - 1)) << shift;
    return 1;
}

static void fill_reversed(const Array *const *operands, G_GNUC_UNUSED const void *details,
                          Stretch stretch)
{
    const Array *from = operands[0];
    size_t end = array_size(from) - (stretch.row * from->shape.cols + stretch.col);
    size_t bytes = element_bytes(from->type);
    ChunkRoom room;
    const void *forwards = array_read(from, end - stretch.count, stretch.count, &room);
    for (size_t i = 0; i < stretch.count; i++)
        move(stretch.to, i, forwards, stretch.count - 1 - i, bytes);
}

static int reverse(lua_State *lua)
{
    const Array *from = array_check_known(lua, 1);
    array_push_made(lua, from->type, from->shape, (Recipe){fill_reversed, .operands = {1}});
    return 1;
}

static int compare_elements(const void *first, const void *second, void *array)
{
    ElementType type = ((const Array *)array)->type;
    Exact a = element_value(type, first), b = element_value(type, second);
    return (a > b) - (a < b);
}

static int sort(lua_State *lua)
{
    const Array *array = array_check(lua, 1);
    if (element_is_wide(array->type)) {
        Array *sorted = array_push_converted(lua, array, array->type);
        qsort_r(sorted->data, array_size(sorted), sizeof(uint64_t), compare_elements, sorted);
        return 1;
    }
    Array *sorted = array_push_converted(lua, array, ELEMENT_F64);
    qsort(sorted->data, array_size(sorted), sizeof(double), compare_doubles);
    array_push_converted(lua, sorted, array->type);
    return 1;
}

typedef struct {
    size_t first, pitch;
} Window;

static void fill_slice(const Array *const *operands, const void *details, Stretch stretch)
{
    const Window *window = details;
    size_t first = window->first + stretch.row * window->pitch + stretch.col;
    ChunkRoom room;
    memcpy(stretch.to, array_read(operands[0], first, stretch.count, &room),
           stretch.count * element_bytes(operands[0]->type));
}

static int slice(lua_State *lua)
{
    const Array *from = array_check_known(lua, 1);
    bool is_2d = lua_gettop(lua) > 3;
    size_t rows = is_2d ? from->shape.rows : 1, cols = array_size(from) / rows;
    size_t top = is_2d ? array_check_count(lua, 2, 0, rows - 1) : 0;
    size_t left = array_check_count(lua, is_2d ? 3 : 2, 0, cols - 1);
    Shape shape = {is_2d ? array_check_count(lua, 4, 1, rows - top) : 1,
                   array_check_count(lua, is_2d ? 5 : 3, 1, cols - left), is_2d};
    Window window = {.first = top * cols + left, .pitch = cols};
    array_push_made(
        lua, from->type, shape,
        (Recipe){fill_slice, .operands = {1}, .details = &window, .detail_bytes = sizeof window});
    return 1;
}

static int paste(lua_State *lua)
{
    Array *to = array_check_to_change(lua, 1);
    const Array *part = array_check(lua, 2);
    bool is_2d = lua_gettop(lua) > 3;
    size_t rows = is_2d ? to->shape.rows : 1, cols = array_size(to) / rows;
    size_t height = is_2d ? part->shape.rows : 1, width = array_size(part) / height;
    luaL_argcheck(lua, height <= rows && width <= cols, 2, "it does not fit");
    size_t top = is_2d ? array_check_count(lua, 3, 0, rows - height) : 0;
    size_t left = array_check_count(lua, is_2d ? 4 : 3, 0, cols - width);
    part = array_push_converted(lua, part, to->type);
    for (size_t row = 0; row < height; row++)
        memcpy(array_at(to, (top + row) * cols + left), array_at(part, row * width),
               width * element_bytes(to->type));
    to->changed = true;
    lua_settop(lua, 1);
    return 1;
}

static int take(lua_State *lua)
{
    const Array *from = array_check(lua, 1), *indices = array_check(lua, 2);
    Array *to = array_push(lua, from->type, indices->shape);
    size_t bytes = element_bytes(from->type);
    for (size_t i = 0; i < array_size(indices); i++) {
        double index = array_get(indices, i);
        if (!(index >= 0 && index < (double)array_size(from)))
            script_error(lua, NULL, "index %g is outside an array of %zu", index, array_size(from));
        move(to->data, i, from->data, (size_t)index, bytes);
    }
    return 1;
}

static int stretch(lua_State *lua)
{
    enum { MOST = 1 << 24 };
    const Array *from = array_check(lua, 1);
    size_t height = array_check_count(lua, 2, 1, MOST), width = array_check_count(lua, 3, 1, MOST);
    Shape shape = {from->shape.rows * height, from->shape.cols * width,
                   from->shape.is_2d || height > 1};
    Array *to = array_push(lua, from->type, shape);
    size_t bytes = element_bytes(from->type);
    for (size_t row = 0; row < shape.rows; row++)
        for (size_t col = 0; col < shape.cols; col++)
            move(to->data, row * shape.cols + col, from->data,
                 row / height * from->shape.cols + col / width, bytes);
    return 1;
}

/* How many of the group are larger than element `i`. Of equals, the first counts as larger. */
static size_t rank_by_magnitude(const Exact *group, size_t count, size_t i)
{
    size_t rank = 0;
    for (size_t j = 0; j < count; j++)
        rank += fabsl(group[j]) > fabsl(group[i]) || (j < i && fabsl(group[j]) == fabsl(group[i]));
    return rank;
}

static int keep_largest(lua_State *lua)
{
    enum { LARGEST_GROUP = 64 };
    const Array *from = array_check(lua, 1);
    size_t group = array_check_count(lua, 3, 1, LARGEST_GROUP);
    size_t keep = array_check_count(lua, 2, 1, group), bytes = element_bytes(from->type);
    luaL_argcheck(lua, from->shape.cols % group == 0, 3, "a row does not divide into such groups");
    Shape shape = from->shape;
    shape.cols = shape.cols / group * keep;
    Array *pruned = array_push(lua, from->type, from->shape);
    Array *kept = array_push(lua, from->type, shape);
    uint8_t *positions = array_at(array_push(lua, ELEMENT_U8, shape), 0);
    memset(pruned->data, 0, array_bytes(pruned));

    Exact values[LARGEST_GROUP];
    for (size_t first = 0; first < array_size(from); first += group) {
        for (size_t i = 0; i < group; i++)
            values[i] = array_value(from, first + i);
        size_t next = first / group * keep, end = next + keep;
        for (size_t i = 0; i < group && next < end; i++) {
            if (rank_by_magnitude(values, group, i) >= keep)
                continue;
            move(pruned->data, first + i, from->data, first + i, bytes);
            move(kept->data, next, from->data, first + i, bytes);
            positions[next++] = (uint8_t)i;
        }
    }
    return 3;
}

void array_add_rearrangements(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        {"transpose", transpose},
        {"copy", copy},
        {"to", convert},
        {"reshape", reshape},
        {"view", view},
        {"pack", pack},
        {"reverse", reverse},
        {"sort", sort},
        {"slice", slice},
        {"paste", paste},
        {"take", take},
        {"stretch", stretch},
        {"keep_largest", keep_largest},
        {0},
    };
    luaL_setfuncs(lua, methods, 0);
}
