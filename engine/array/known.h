/* When only a sample of a launch's blocks has run, only some elements of its outputs are known.
 * Arithmetic on each element keeps to those, and so do a whole array's mean, min and max. Any other
 * use goes ahead with what the array held before, and is noted. */
#pragma once

#include "engine/array/array.h"

typedef struct {
    size_t first, count;
} ElementRun;

struct Known {
    size_t elements, run_count;
    ElementRun runs[]; /* ascending, and apart */
};

/* Pushes a set made from runs in any order, which may overlap. It sorts them. */
const Known *known_push(lua_State *lua, ElementRun *runs, size_t count);
/* Pushes a set of short runs that are spread over `size` elements. */
const Known *known_push_spread(lua_State *lua, size_t size, size_t run_count);
/* The index in the whole array of the set's element `number`. */
size_t known_index(const Known *known, size_t number);

/* Pops a set, which is now all that is known of the array at `index`. */
void array_set_known(lua_State *lua, int index);

/* Pushes a 1D array of those elements, with the name and the role of the whole. */
Array *array_push_gathered(lua_State *lua, const Array *array, const Known *known);

/* Whether an unknown element has been used since this was last asked. */
bool array_take_overstep(lua_State *lua);
