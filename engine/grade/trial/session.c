#include "engine/grade/trial/session.h"

#include "engine/compile/compile.h"
#include "engine/grade/trial/build.h"
#include "engine/host/build/build.h"

Report *session_new_report(const GradeRequest *request)
{
    Report *report = report_new();
    report->graded = true;
    report->lab = g_strdup(request->lab->id);
    report->file = compile_source_name(&(CompileRequest){.path = request->file});
    report->seed = request->seed;
    return report;
}

void session_open_builds(Session *session)
{
    session->builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, build_free);
    session->programs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)host_program_free);
}

void session_close_builds(Session *session)
{
    g_hash_table_unref(session->builds);
    g_hash_table_unref(session->programs);
    g_clear_slist(&session->hung_kernels, NULL);
}

size_t session_output_limit(const Session *session)
{
    return session->only_case ? 16 << 20 : 1 << 18;
}

void session_progress(Session *session, const char *stage)
{
    if (stage)
        g_strlcpy(session->progress.stage, stage, sizeof session->progress.stage);
    if (session->onlooker.on_progress)
        session->onlooker.on_progress(session->onlooker.context, &session->progress);
}
