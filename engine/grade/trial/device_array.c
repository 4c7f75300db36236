#include "engine/grade/trial/device_array.h"

void device_array_preserve(lua_State *lua, DevicePtr address, size_t bytes)
{
    Trial *trial = trial_current(lua, "launch");
    if (!trial->timed)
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

static void upload(lua_State *lua, Trial *trial, DeviceArray bound)
{
    Array *array = bound.array;
    trial_require(
        lua, trial->device->write(trial->device, bound.address, array->data, array_bytes(array)),
        "The inputs could not be sent.");
    array->changed = false;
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
    Array *array = array_check(lua, index);
    if (name && !*array->name)
        g_strlcpy(array->name, name, sizeof array->name);
    for (guint i = 0; i < trial->device_arrays->len; i++) {
        DeviceArray bound = g_array_index(trial->device_arrays, DeviceArray, i);
        if (bound.array != array)
            continue;
        if (array->changed && trial->timed)
            script_error(lua, NULL, "a speed check cannot repeat a change to %s between launches",
                         array->name);
        if (array->changed)
            upload(lua, trial, bound);
        return bound.address;
    }

    trial_anchor(lua, index);
    AllocationRequest request = {.bytes = array_bytes(array),
                                 .name = name ? array->name : NULL,
                                 .element_bytes = (int)element_bytes(array->type)};
    DeviceArray bound = {array, trial_allocate(lua, &request)};
    g_array_append_val(trial->device_arrays, bound);
    /* Poisoned anew, since a script may keep one output for all its cases. */
    bool starts_empty = array->role == ROLE_OUTPUT || array->role == ROLE_SCRATCH;
    if (starts_empty)
        array_poison(array);
    upload(lua, trial, bound);
    if (starts_empty)
        poison(trial, bound);
    else if (array->role == ROLE_INOUT)
        device_array_preserve(lua, bound.address, request.bytes);
    return bound.address;
}

void device_array_collect_all(lua_State *lua)
{
    Trial *trial = trial_current(lua, "launch");
    for (guint i = 0; i < trial->device_arrays->len; i++) {
        DeviceArray bound = g_array_index(trial->device_arrays, DeviceArray, i);
        Array *array = bound.array;
        bool is_input = array->role == ROLE_INPUT;
        if (array->changed || (is_input && trial->in_baseline))
            continue;
        int top = lua_gettop(lua);
        void *to = is_input ? lua_newuserdatauv(lua, array_bytes(array), 0) : array->data;
        trial_require(lua,
                      trial->device->read(trial->device, to, bound.address, array_bytes(array)),
                      "The outputs could not be fetched.");
        if (is_input)
            trial_require_unchanged(lua, array, to);
        lua_settop(lua, top);
    }
    session_progress(trial->session, NULL);
}
