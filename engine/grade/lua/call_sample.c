#include "engine/grade/lua/call_sample.h"

#include "engine/array/known.h"
#include "engine/grade/lua/call_run.h"
#include "engine/grade/trial/modelling.h"

#include <string.h>

static DeviceStatus model_launch(void *session, const Launch *launch, LaunchResults results)
{
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(Store));
    DeviceStatus status;
    modelling_launch(((Session *)session)->trial, launch, results, &(Deeds){.stores = stores},
                     &status);
    return status;
}

void call_sample_arrange(lua_State *lua, HostRequest *request)
{
    modelling_prepare(lua, request->program->program);
    request->run_launch = model_launch;
}

/* Gives how many runs of elements differ, and lists them if there is room. */
static size_t find_differences(const Array *array, const char *idle, ElementRun *runs)
{
    size_t bytes = element_bytes(array->type), count = 0;
    bool in_run = false;
    for (size_t i = 0; i < array_size(array); i++) {
        bool differs = memcmp(array_at(array, i), idle + i * bytes, bytes) != 0;
        count += differs && !in_run;
        if (differs && runs)
            runs[count - 1] = (ElementRun){in_run ? runs[count - 1].first : i,
                                           in_run ? runs[count - 1].count + 1 : 1};
        in_run = differs;
    }
    return count;
}

static void keep_to_differences(lua_State *lua, const CallArguments *given, int buffer,
                                const void *idle)
{
    Trial *trial = trial_current(lua, "call");
    const Array *array = given->arrays[buffer];
    size_t count = find_differences(array, idle, NULL);
    ElementRun *runs = lua_newuserdatauv(lua, count * sizeof *runs, 0);
    find_differences(array, idle, runs);
    size_t written = known_push(lua, runs, count)->elements;
    array_set_known(lua, given->places[buffer]);
    lua_pop(lua, 1);
    if (array->role != ROLE_SCRATCH)
        modelling_require_share(trial, array, written, trial->modelling.least_share);
}

void call_sample_take_outputs(lua_State *lua, HostRequest request, const CallArguments *given)
{
    HostEntry entry = given->entry;
    HostBuffer *buffers = lua_newuserdatauv(lua, sizeof given->buffers, 0);
    luaL_checkstack(lua, entry.buffer_count + LUA_MINSTACK, NULL);
    for (int i = 0; i < entry.buffer_count; i++) {
        const Array *array = given->arrays[i];
        buffers[i] = given->buffers[i];
        /* An input is checked now, so that its room can be used again. */
        if (array->role == ROLE_INPUT)
            call_require_unchanged(lua, given, i);
        else
            buffers[i].after = lua_newuserdatauv(lua, buffers[i].bytes, 0);
    }
    entry.buffers = buffers;
    request.entry = &entry;
    request.idle = IDLE_KERNELS;
    bool returned = call_push_run(lua, &request)->returned;
    if (!returned)
        modelling_doubt(trial_current(lua, "call"), DOUBT_SAMPLE_DIFFERS);
    for (int i = 0; returned && i < entry.buffer_count; i++) {
        if (given->arrays[i]->role == ROLE_INPUT)
            continue;
        memcpy(given->arrays[i]->data, given->buffers[i].after, buffers[i].bytes);
        keep_to_differences(lua, given, i, buffers[i].after);
    }
}
