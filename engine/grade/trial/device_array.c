#include "engine/grade/trial/device_array.h"

#include "engine/array/known.h"
#include "engine/array/recipe.h"
#include "engine/base/numbers.h"
#include "engine/grade/trial/modelling.h"

void device_array_preserve(lua_State *lua, DevicePtr address, size_t bytes)
{
    Trial *trial = trial_current(lua, "launch");
    if (!trial_is_replayed(trial))
        return;
    GpuStep step = {.kind = STEP_COPY, .to = address, .bytes = bytes};
    step.from = trial_allocate(lua, &(AllocationRequest){.bytes = bytes});
    trial_require(lua, trial->device->copy(trial->device, step.from, address, bytes),
                  "An array could not be copied.");
    g_array_append_val(trial->resets, step);
}

void device_array_preserve_since(lua_State *lua, guint first)
{
    const GArray *arrays = trial_current(lua, "launch")->device_arrays;
    for (guint i = first; i < arrays->len; i++) {
        DeviceArray bound = g_array_index(arrays, DeviceArray, i);
        if (bound.array->role != ROLE_INPUT)
            device_array_preserve(lua, bound.address, array_bytes(bound.array));
    }
}

static void send(lua_State *lua, DeviceArray bound, size_t first, size_t count, const void *from)
{
    Device *device = trial_current(lua, "launch")->device;
    size_t bytes = element_bytes(bound.array->type);
    trial_require(lua, device->write(device, bound.address + first * bytes, from, count * bytes),
                  "The inputs could not be sent.");
}

static void fetch(lua_State *lua, DeviceArray bound, size_t first, size_t count, void *to)
{
    Device *device = trial_current(lua, "launch")->device;
    size_t bytes = element_bytes(bound.array->type);
    trial_require(lua, device->read(device, to, bound.address + first * bytes, count * bytes),
                  "The outputs could not be fetched.");
}

/* A pending array goes piece by piece, so that only the device holds it. */
static void upload(lua_State *lua, DeviceArray bound)
{
    enum { PIECE = 64 * ARRAY_CHUNK };
    Array *array = bound.array;
    size_t size = array_size(array), bytes = element_bytes(array->type);
    array->changed = false;
    if (array_is_too_costly(array))
        array_make_whole(lua, array);
    if (!array->pending) {
        send(lua, bound, 0, size, array->data);
        return;
    }
    char *piece = lua_newuserdatauv(lua, PIECE * bytes, 0);
    for (size_t first = 0; first < size; first += PIECE) {
        size_t count = MIN(PIECE, size - first);
        array_copy_out(array, first, count, piece);
        send(lua, bound, first, count, piece);
    }
    lua_pop(lua, 1);
}

static void poison(Trial *trial, DeviceArray bound)
{
    GpuStep step = {.kind = STEP_FILL,
                    .to = bound.address,
                    .bytes = array_bytes(bound.array),
                    .value = array_poison_byte(bound.array)};
    g_array_append_val(trial->resets, step);
    if (trial->device->mark_unwritten)
        trial->device->mark_unwritten(trial->device, step.to, step.bytes);
}

DevicePtr device_array_bind(lua_State *lua, int index, const char *name)
{
    Trial *trial = trial_current(lua, "launch");
    Array *array = array_peek(lua, index);
    if (array->known)
        modelling_doubt(trial, DOUBT_DEPENDENT_LAUNCHES);
    if (name && !*array->name)
        g_strlcpy(array->name, name, sizeof array->name);
    for (guint i = 0; i < trial->device_arrays->len; i++) {
        DeviceArray bound = g_array_index(trial->device_arrays, DeviceArray, i);
        if (bound.array != array)
            continue;
        if (array->changed && trial_is_replayed(trial))
            script_error(lua, NULL, "a speed check cannot repeat a change to %s between launches",
                         array->name);
        g_array_index(trial->device_arrays, DeviceArray, i).is_declared &= !array->changed;
        if (array->changed)
            upload(lua, bound);
        return bound.address;
    }

    AllocationRequest request = {.bytes = array_bytes(array),
                                 .name = name ? array->name : NULL,
                                 .element_bytes = (int)element_bytes(array->type),
                                 .is_dense = trial_is_modelled(trial)};
    uint64_t row_bytes = array->shape.cols * element_bytes(array->type);
    if (array->shape.rows > 1 && array->shape.cols > 1)
        request.rows = (Rows){row_bytes, row_bytes};
    DeviceArray bound = {array, trial_allocate(lua, &request), .anchor = trial_anchor(lua, index)};
    g_array_append_val(trial->device_arrays, bound);
    /* Poisoned anew, since a script may keep one output for all its cases. */
    bool starts_empty = array->role == ROLE_OUTPUT || array->role == ROLE_SCRATCH;
    if (starts_empty)
        array_poison_at(lua, index);
    upload(lua, bound);
    if (starts_empty)
        poison(trial, bound);
    else if (array->role == ROLE_INOUT)
        device_array_preserve(lua, bound.address, request.bytes);
    return bound.address;
}

void device_array_declare_sources(Trial *trial)
{
    for (guint i = 0; i < trial->device_arrays->len; i++) {
        DeviceArray *bound = &g_array_index(trial->device_arrays, DeviceArray, i);
        /* One without a name has been given only to the lab's own kernels. */
        if (bound->is_declared || !*bound->array->name)
            continue;
        tracing_declare(trial->tracing, bound->array, bound->address, bound->array->name);
        bound->is_declared = true;
    }
}

static void collect_run(lua_State *lua, DeviceArray bound, ElementRun run)
{
    enum { PIECE = 1 << 20 };
    Array *array = bound.array;
    if (array->role != ROLE_INPUT) {
        array_need(array, run.first, run.count);
        fetch(lua, bound, run.first, run.count, array_at(array, run.first));
        return;
    }
    void *piece = lua_newuserdatauv(lua, MIN(run.count, PIECE) * element_bytes(array->type), 0);
    for (size_t done = 0; done < run.count; done += PIECE) {
        size_t count = MIN(PIECE, run.count - done);
        fetch(lua, bound, run.first + done, count, piece);
        trial_require_unchanged(lua, array, run.first + done, count, piece);
    }
    lua_pop(lua, 1);
}

static void collect_whole(lua_State *lua, DeviceArray bound)
{
    if (bound.array->role != ROLE_INPUT)
        array_before_overwrite(lua, bound.array);
    collect_run(lua, bound, (ElementRun){0, array_size(bound.array)});
}

void device_array_collect_all(lua_State *lua)
{
    Trial *trial = trial_current(lua, "launch");
    for (guint i = 0; i < trial->device_arrays->len; i++) {
        DeviceArray bound = g_array_index(trial->device_arrays, DeviceArray, i);
        if (!bound.array->changed && !(bound.array->role == ROLE_INPUT && trial->in_baseline))
            collect_whole(lua, bound);
    }
    session_progress(trial->session, NULL);
}

/* Pushes the set of the array's elements that were stored to. */
static const Known *push_stored_elements(lua_State *lua, DeviceArray bound, const GArray *stores)
{
    ElementRun *runs = lua_newuserdatauv(lua, stores->len * sizeof *runs, 0);
    size_t count = 0, bytes = element_bytes(bound.array->type);
    for (guint i = 0; i < stores->len; i++) {
        Store store = g_array_index(stores, Store, i);
        uint64_t offset = store.address - bound.address;
        if (offset >= array_bytes(bound.array))
            continue;
        size_t end = MIN(divide_up(offset + store.bytes, bytes), array_size(bound.array));
        runs[count++] = (ElementRun){offset / bytes, end - offset / bytes};
    }
    const Known *known = known_push(lua, runs, count);
    lua_remove(lua, -2);
    return known;
}

void device_array_collect_stores(lua_State *lua, const GArray *stores, bool of_sample)
{
    const GArray *arrays = trial_current(lua, "launch")->device_arrays;
    for (guint i = 0; i < arrays->len; i++) {
        DeviceArray bound = g_array_index(arrays, DeviceArray, i);
        if (bound.array->changed)
            continue;
        int top = lua_gettop(lua);
        trial_push_anchored(lua, bound.anchor);
        const Known *stored = push_stored_elements(lua, bound, stores);
        if (!of_sample && stored->elements > 0)
            collect_whole(lua, bound);
        bool is_partial = of_sample && bound.array->role != ROLE_INPUT;
        if (is_partial)
            array_before_change(lua, bound.array);
        for (size_t r = 0; of_sample && r < stored->run_count; r++)
            collect_run(lua, bound, stored->runs[r]);
        if (is_partial)
            array_set_known(lua, -2);
        lua_settop(lua, top);
    }
}
