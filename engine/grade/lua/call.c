/* The Lua function `call`. */
#include "engine/grade/lua/call.h"
#include "engine/grade/lua/call_arguments.h"
#include "engine/grade/lua/call_figures.h"
#include "engine/grade/trial/subject_program.h"

#include "engine/base/error.h"
#include "engine/base/scratch.h"

#include <string.h>

#define RESULT_METATABLE "host result"

/* So few elements may rightly need no kernel. */
enum { FEW_ELEMENTS = 32, MAX_CALLS = 40000, MAX_SCALE = 1 << 30, SHOWN_ERROR_BYTES = 300 };

static const Field call_fields[] = {
    {"args", IS_TABLE},   {"name", IS_STRING},  {"interconnect", IS_STRING},
    {"scale", IS_NUMBER}, {"needs", IS_STRING}, {0},
};

static int clear_result(lua_State *lua)
{
    host_result_clear(lua_touserdata(lua, 1));
    return 0;
}

static HostResult *push_result(lua_State *lua)
{
    HostResult *result = memset(lua_newuserdatauv(lua, sizeof *result, 0), 0, sizeof *result);
    luaL_newmetatable(lua, RESULT_METATABLE);
    lua_pushcfunction(lua, clear_result);
    lua_setfield(lua, -2, "__gc");
    lua_setmetatable(lua, -2);
    return result;
}

static bool keep_going(void *session)
{
    static int64_t last;
    if (seconds_since(last) > 0.25) {
        last = g_get_monotonic_time();
        session_progress(session, NULL);
    }
    return true;
}

static bool run_confined(HostRequest request, HostResult *result, GError **error)
{
    /* At a GPU's sizes the host code has more to do, too. */
    uint64_t allowance = device_measures_time(request.device) ? 6 : 1;
    g_autoptr(Scratch) scratch = scratch_new(error);
    request.memory_limit = allowance << 30;
    request.call_limit = MAX_CALLS;
    request.silence_seconds = request.idle == IDLE_NOTHING ? 10.0 * (double)allowance : 5;
    request.child = (ConfineRequest){.argv = (const char *[]){request.program->executable, NULL},
                                     .scratch = scratch,
                                     .limits = {.seconds = 300,
                                                .cpu_seconds = 5.0 * (double)allowance,
                                                .memory_bytes = 2 * allowance << 30,
                                                .tasks = 256,
                                                .output_bytes = 1 << 18,
                                                .file_bytes = 16 << 20}};
    return scratch && host_run(&request, result, error);
}

static HostResult *push_run(lua_State *lua, const HostRequest *request)
{
    HostResult *result = push_result(lua);
    GError *error = NULL;
    if (!run_confined(*request, result, &error))
        trial_abort(lua, error);
    return result;
}

static HostIdle read_needs(lua_State *lua)
{
    static const char *const words[] = {[IDLE_NOTHING] = "nothing",
                                        [IDLE_KERNELS] = "kernels",
                                        [IDLE_KERNELS_AND_COPIES] = "copies"};
    const char *needs = script_string(lua, 1, "needs", "kernels");
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_str_equal(needs, words[i]))
            return i;
    script_error(lua, "needs", "needs is \"kernels\", \"copies\" or \"nothing\", not \"%s\"",
                 needs);
}

static HostRequest read_request(lua_State *lua, Trial *trial)
{
    HostRequest request = {.device = trial->device,
                           .scale = script_number(lua, 1, "scale", 1),
                           .instruction_limit = trial->session->spec->instruction_limit,
                           .traced_kernels = trial->session->request->traced ? G_MAXINT : 0,
                           .proceed = keep_going,
                           .context = trial->session};
    if (!(request.scale >= 1 && request.scale <= MAX_SCALE))
        script_error(lua, "scale", "scale must be from 1 to %d", MAX_SCALE);
    GError *error = NULL;
    if (!interconnect_parse(script_string(lua, 1, "interconnect", NULL), &request.interconnect,
                            &error)) {
        const char *message = lua_pushstring(lua, error->message);
        g_error_free(error);
        script_error(lua, "interconnect", "%s", message);
    }
    /* A real GPU has the wires that it has, and its times are measured. */
    if (device_measures_time(trial->device)) {
        request.scale = 1;
        request.interconnect = INTERCONNECT_DEFAULT;
    }
    return request;
}

/* Activities then number the launches of the whole trial. */
static void take_results(Trial *trial, HostResult *result)
{
    GArray *activities = result->timeline->activities;
    for (guint i = 0; i < activities->len; i++) {
        Activity *activity = &g_array_index(activities, Activity, i);
        activity->launch += activity->launch >= 0 ? (int)trial->launches->len : 0;
    }
    for (guint i = 0; i < result->findings->len; i++)
        findings_add(trial->findings, result->findings->pdata[i]);
    g_ptr_array_extend_and_steal(trial->launches, g_steal_pointer(&result->launches));
    g_string_append(g_string_append(trial->output, result->end.out), result->end.err);
    timeline_free(trial->timeline);
    trial->timeline = g_steal_pointer(&result->timeline);
}

static void require_return(lua_State *lua, const Signature *signature, const HostResult *result)
{
    trial_stop_on_findings(lua);
    if (result->returned)
        return;
    size_t length = strlen(result->end.err);
    const char *last_words =
        script_push_owned(lua, g_strstrip(g_utf8_make_valid(
                                   result->end.err + length - MIN(length, SHOWN_ERROR_BYTES), -1)));
    trial_fail(lua, "exited", "The program %s before %s returned.%s%s", result->end.reason,
               signature->name, *last_words ? " It said: " : "", last_words);
}

/* Runs the program again on a device that only pretends, and compares the outputs. */
static bool answer_ignores_device(lua_State *lua, HostRequest request, const CallArguments *given)
{
    HostBuffer *buffers = lua_newuserdatauv(lua, sizeof given->buffers, 0);
    HostEntry entry = given->entry;
    size_t elements = 0;
    bool answered = false;
    luaL_checkstack(lua, entry.buffer_count + LUA_MINSTACK, NULL);
    for (int i = 0; i < entry.buffer_count; i++) {
        buffers[i] = given->buffers[i];
        answered |= memcmp(buffers[i].before, buffers[i].after, buffers[i].bytes) != 0;
        buffers[i].after = lua_newuserdatauv(lua, buffers[i].bytes, 0);
        elements += array_size(given->arrays[i]);
    }
    entry.buffers = buffers;
    request.entry = &entry;
    if (!answered || elements <= FEW_ELEMENTS || !push_run(lua, &request)->returned)
        return false;
    for (int i = 0; i < entry.buffer_count; i++)
        if (given->arrays[i]->role != ROLE_SCRATCH &&
            memcmp(buffers[i].after, given->buffers[i].after, buffers[i].bytes) != 0)
            return false;
    return true;
}

static void take_outputs(lua_State *lua, const CallArguments *given, Spoil spoil)
{
    for (int i = 0; i < given->entry.buffer_count; i++) {
        Array *array = given->arrays[i];
        if (array->role == ROLE_INPUT)
            trial_require_unchanged(lua, array, given->buffers[i].after);
        else if (spoil == SPOIL_ZERO_OUTPUTS)
            memset(array->data, 0, array_bytes(array));
        else if (spoil == SPOIL_NONE)
            memcpy(array->data, given->buffers[i].after, array_bytes(array));
    }
}

static int call(lua_State *lua)
{
    Trial *trial = trial_current(lua, "call");
    script_pause_clock(lua);
    script_check_fields(lua, 1, "a call", call_fields);
    if (!trial->session->spec->is_program || trial->timed)
        script_error(lua, NULL, "call needs a lab with \"program\", and checks with no baseline");
    const Signature *signature =
        spec_find_signature(lua, trial->session->spec, script_string(lua, 1, "name", NULL));
    HostIdle needs = read_needs(lua);
    HostRequest request = read_request(lua, trial);
    CallArguments *given = call_push_arguments(lua, signature, true);
    request.entry = &given->entry;
    request.program = subject_program(lua, signature);

    HostResult *result = push_run(lua, &request);
    trial_push_record(lua);
    call_set_figures(lua, result);
    lua_newtable(lua);
    call_set_figures(lua, result);
    script_make_strict(lua, -1, "figure");
    int figures = lua_gettop(lua);
    take_results(trial, result);
    require_return(lua, signature, result);

    request.idle = needs;
    if (needs != IDLE_NOTHING && !device_measures_time(trial->device) &&
        answer_ignores_device(lua, request, given))
        trial->ignores_device = true;
    take_outputs(lua, given, trial->session->request->spoil);
    lua_pushvalue(lua, figures);
    return 1;
}

void call_add_functions(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"call", call},
        {"pinned", call_pinned},
        {"managed", call_managed},
        {"on_device", call_on_device},
        {0},
    };
    luaL_setfuncs(lua, functions, 0);
}
