#include "engine/grade/lua/call_run.h"

#include "engine/base/error.h"
#include "engine/base/scratch.h"

#include <string.h>

#define RESULT_METATABLE "host result"

enum { MAX_CALLS = 40000, HOST_SECONDS = 5, SHOWN_ERROR_BYTES = 300 };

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

/* A lab's own limit grows with the arrays, so that a copy for each element is slow but not endless.
 */
static uint64_t call_limit(uint64_t labs_own, const HostEntry *entry)
{
    uint64_t elements = 0;
    for (int i = 0; i < entry->buffer_count; i++)
        elements += entry->buffers[i].bytes / entry->buffers[i].element_bytes;
    return labs_own ? MIN(labs_own + 2 * elements, MAX(labs_own, MAX_CALLS)) : MAX_CALLS;
}

static bool run_confined(const Session *session, HostRequest request, HostResult *result,
                         GError **error)
{
    /* At a GPU's sizes the host code has more to do, too. */
    uint64_t allowance = session->full_size ? 6 : 1;
    g_autoptr(Scratch) scratch = scratch_new(error);
    request.memory_limit = allowance << 30;
    /* A lab's own limits may be tight, for the sake of its small cases. */
    const LabSpec *spec = session->spec;
    uint64_t calls = call_limit(spec->call_limit, request.entry);
    double cpu_seconds = spec->host_seconds ?: HOST_SECONDS;
    request.call_limit = session->full_size ? MAX(calls, MAX_CALLS) : calls;
    cpu_seconds = session->full_size ? MAX(cpu_seconds, HOST_SECONDS) : cpu_seconds;
    request.silence_seconds = request.idle == IDLE_NOTHING
                                  ? 2 * MAX(cpu_seconds, HOST_SECONDS) * (double)allowance
                                  : MAX(cpu_seconds, HOST_SECONDS);
    request.child = (ConfineRequest){.argv = (const char *[]){request.program->executable, NULL},
                                     .scratch = scratch,
                                     .limits = {.seconds = session->request->follower ? 0 : 300,
                                                .cpu_seconds = cpu_seconds * (double)allowance,
                                                .memory_bytes = 2 * allowance << 30,
                                                .tasks = 256,
                                                .output_bytes = session_output_limit(session),
                                                .file_bytes = 16 << 20}};
    return scratch && host_run(&request, result, error);
}

HostResult *call_push_run(lua_State *lua, const HostRequest *request)
{
    HostResult *result = push_result(lua);
    GError *error = NULL;
    if (!run_confined(script_context(lua), *request, result, &error))
        trial_abort(lua, error);
    return result;
}

void call_require_return(lua_State *lua, const Signature *signature, const HostResult *result)
{
    trial_stop_on_findings(lua);
    if (result->returned)
        return;
    size_t length = strlen(result->end.err);
    const char *last_words =
        script_push_owned(lua, g_strstrip(g_utf8_make_valid(
                                   result->end.err + length - MIN(length, SHOWN_ERROR_BYTES), -1)));
    if (*last_words)
        trial_fail(lua, "exited", "The program %s before %s returned. It said: %s",
                   result->end.reason, signature->name, last_words);
    trial_fail(lua, "exited", "The program %s before %s returned.", result->end.reason,
               signature->name);
}

void call_take_outputs(lua_State *lua, const CallArguments *given, Spoil spoil)
{
    for (int i = 0; i < given->entry.buffer_count; i++) {
        Array *array = given->arrays[i];
        const HostBuffer *buffer = &given->buffers[i];
        if (array->role == ROLE_INPUT)
            call_require_unchanged(lua, given, i);
        else if (spoil == SPOIL_ZERO_OUTPUTS)
            memset(array->data, 0, array_bytes(array));
        else if (spoil == SPOIL_NONE)
            memcpy(array->data, buffer->after, array_bytes(array));
    }
}

static void *new_anchored(lua_State *lua, size_t bytes)
{
    void *memory = lua_newuserdatauv(lua, bytes, 0);
    trial_anchor(lua, -1);
    lua_pop(lua, 1);
    return memory;
}

void call_record(lua_State *lua, const Signature *signature, const HostRequest *request,
                 const CallArguments *given)
{
    /* The arrays and the room for their new contents are all on the stack. */
    for (int index = 1; index <= lua_gettop(lua); index++)
        trial_anchor(lua, index);
    TimedCall *call = new_anchored(lua, sizeof *call);
    *call = (TimedCall){signature, *request, *given};
    CallArguments *kept = &call->arguments;
    kept->entry.buffers = kept->buffers;
    kept->entry.arguments = kept->arguments;
    call->request.entry = &kept->entry;
    for (HostBuffer *buffer = kept->buffers; buffer < kept->buffers + kept->entry.buffer_count;
         buffer++)
        buffer->before = memcpy(new_anchored(lua, buffer->bytes), buffer->before, buffer->bytes);
    g_ptr_array_add(trial_current(lua, "call")->calls, call);
}

double call_repeat(lua_State *lua, const TimedCall *call)
{
    Trial *trial = trial_current(lua, "call");
    const HostResult *result = call_push_run(lua, &call->request);
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR)
            findings_add(trial->findings, finding);
    }
    call_require_return(lua, call->signature, result);
    double seconds = result->timeline->seconds;
    lua_pop(lua, 1);
    return seconds;
}
