#include "engine/grade/trial/subject.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

bool subject_read(const Trial *trial, const char *file, char **path, char **text, GError **error)
{
    const GradeRequest *request = trial->session->request;
    *path = file ? lab_file(request->lab, file) : g_strdup(request->file);
    *text = file ? text_read(*path, error) : g_strdup(request->source);
    return *text != NULL;
}

bool subject_supply_headers(const Trial *trial, char **folder, GError **error)
{
    const Lab *lab = trial->session->request->lab;
    g_auto(GStrv) names = paths_list(lab->folder);
    *folder = NULL;
    for (char **name = names; *name; name++) {
        if (!g_regex_match_simple("^(?!solution|hidden).*\\.(cuh|h|hpp)$", *name,
                                  G_REGEX_CASELESS | G_REGEX_RAW, 0))
            continue;
        *folder = *folder ?: g_build_filename(trial->session->scratch, "headers", NULL);
        g_autofree char *from = lab_file(lab, *name), *to = g_build_filename(*folder, *name, NULL);
        g_autofree char *text = text_read(from, error);
        if (!text || !text_write(to, text, error))
            return false;
    }
    return true;
}

static Build *compile_file(Trial *trial, const char *file, GError **error)
{
    g_autofree char *path = NULL, *text = NULL, *headers = NULL;
    if (!subject_read(trial, file, &path, &text, error) ||
        !subject_supply_headers(trial, &headers, error))
        return NULL;
    g_autoptr(Findings) ignored = findings_new();
    CompileRequest request = {.path = path,
                              .text = text,
                              .model = &trial->model,
                              .include_dirs = (const char *[]){headers, NULL},
                              .trusted = file != NULL,
                              .debugged = !file && trial->session->request->follower};
    return build_new(&request, trial->session->spec->constants, file ? ignored : trial->findings,
                     error);
}

const Build *subject_build(lua_State *lua, const char *file)
{
    Trial *trial = trial_in_view(lua, "launch");
    Session *session = trial->session;
    script_pause_clock(lua);
    file = file ? file : trial->subject;
    const char *key = lua_pushfstring(lua, "%s:%d", file ? file : "", trial->model.capability);
    Build *build = g_hash_table_lookup(session->builds, key);
    if (!build) {
        GError *error = NULL;
        GradeProgress before = session->progress;
        session_progress(session, "Compiling");
        build = compile_file(trial, file, &error);
        if (!build && file && error->code == ERROR_LEARNER)
            error->code = ERROR_USAGE;
        if (!build && error->code == ERROR_LEARNER && !findings_have_error(trial->findings)) {
            char *message = g_strdup(error->message);
            g_error_free(error);
            subject_refuse(lua, 0, message, NULL);
        }
        if (!build)
            trial_abort(lua, error);
        g_hash_table_insert(session->builds, g_strdup(key), build);
        session_progress(session, before.stage);
    }
    lua_pop(lua, 1);
    return build;
}

DeviceModule *subject_load(lua_State *lua, const Build *build)
{
    Trial *trial = trial_current(lua, "launch");
    DeviceModule *module = g_hash_table_lookup(trial->modules, build->program);
    GError *error = NULL;
    if (!module && !(module = trial->device->load(trial->device, build->program, &error)))
        trial_abort(lua, error);
    g_hash_table_insert(trial->modules, build->program, module);
    return module;
}

void subject_refuse(lua_State *lua, int line, char *message, char *advice)
{
    Trial *trial = trial_in_view(lua, "launch");
    findings_add(trial->findings, &(Finding){.kind = FINDING_COMPILE,
                                             .file = trial->session->report->file,
                                             .line = line,
                                             .message = message,
                                             .advice = advice});
    g_free(advice);
    trial_fail(lua, "signature", "%s", script_push_owned(lua, message));
}
