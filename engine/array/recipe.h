/* A recipe works out any stretch of an array on demand. Usually all of it is made at once. While a
 * script is lazy, a large array stays pending instead: a sample of a 4096³ product then costs only
 * the elements that it wrote. array_check makes an array whole, so most code never sees this. */
#pragma once

#include "engine/array/array.h"

enum { MAX_OPERANDS = 3 };

/* Elements of one row of `array`, at most ARRAY_CHUNK of them. */
typedef struct {
    const Array *array;
    size_t row, col, count;
    void *to; /* gets them, in the array's type */
} Stretch;

/* It reaches its operands through array_read or array_need, and raises no Lua error. */
typedef void Fill(const Array *const *operands, const void *details, Stretch stretch);

typedef struct {
    Fill *fill;
    int operands[MAX_OPERANDS]; /* their places on the Lua stack; 0 for none */
    const void *details;        /* for `fill`; they are copied */
    size_t detail_bytes;
    bool is_costly;         /* an element that has been made is worth keeping */
    double multiplications; /* for the whole array, where that may be too many */
} Recipe;

/* Pushes an input with the recipe's elements. */
Array *array_push_made(lua_State *lua, ElementType type, Shape shape, Recipe recipe);

/* Pushes a copy, in another type, of the array at `index`, and leaves that pending. */
Array *array_push_copy(lua_State *lua, int index, ElementType type, Shape shape);

/* Says whether large arrays may stay pending from now on. */
void array_set_lazy(lua_State *lua, bool lazy);

/* As array_check, but elements may be pending or unknown. */
Array *array_peek(lua_State *lua, int index);

/* Makes these elements, so that array_at has them. */
void array_need(const Array *array, size_t first, size_t count);
/* Gives up to ARRAY_CHUNK elements, either in `room` or in place. It keeps none that are cheap. */
typedef struct {
    uint64_t words[ARRAY_CHUNK];
} ChunkRoom;
const void *array_read(const Array *array, size_t first, size_t count, ChunkRoom *room);
/* The same for any number, always into `to`. */
void array_copy_out(const Array *array, size_t first, size_t count, void *to);
void array_read_doubles(const Array *array, size_t first, size_t count, double *to);

/* Whether making all of it would take too long. */
bool array_is_too_costly(const Array *array);
void array_make_whole(lua_State *lua, Array *array);

/* Call it before elements change. Whatever is pending on them is made first. */
void array_before_change(lua_State *lua, Array *array);
/* The same, for a caller that is about to set every element. */
void array_before_overwrite(lua_State *lua, Array *array);
/* Makes the array at `index` hold its poison. */
void array_poison_at(lua_State *lua, int index);
