#include "engine/grade/worker/reference.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/compile/memo.h"
#include "engine/grade/worker/attempt.h"

#include <jansson.h>
#include <string.h>

static void digest_text(GChecksum *checksum, const char *text)
{
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static bool is_header(const char *name)
{
    return g_str_has_suffix(name, ".h") || g_str_has_suffix(name, ".cuh") ||
           g_str_has_suffix(name, ".hpp");
}

/* A lab's file may include whatever lies in its folder, or a header that several labs share. */
static void digest_folder(GChecksum *checksum, const char *folder, bool only_headers, int depth)
{
    g_auto(GStrv) names = paths_list(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL), *text = NULL;
        if (depth > 0 && g_file_test(path, G_FILE_TEST_IS_DIR)) {
            digest_folder(checksum, path, only_headers, depth - 1);
        } else if ((!only_headers || is_header(*name)) &&
                   g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   g_file_get_contents(path, &text, NULL, NULL)) {
            digest_text(checksum, *name);
            digest_text(checksum, text);
        }
    }
}

static char *memo_subject(const Session *session, const char *file, const Judging *judging)
{
    enum { DEEPEST = 3 };
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; script_text(session->lua, i); i++)
        digest_text(checksum, script_text(session->lua, i));
    const char *folder = session->request->lab->folder;
    g_autofree char *labs = g_path_get_dirname(folder);
    digest_folder(checksum, folder, false, DEEPEST);
    digest_folder(checksum, labs, true, 0);
    guint index = 0;
    g_ptr_array_find(session->spec->checks, judging->spec, &index);
    return g_strdup_printf("%s of check %u on %s x %d, %s: %s", file, index, session->model->id,
                           session->gpu_count, judging->result ? "judged" : "timed",
                           g_checksum_get_string(checksum));
}

#define REFERENCE_FORMAT "[fsfbbf]"

/* NULL unless the job is one of several. */
static char *common_path(const Session *session, const char *subject)
{
    const char *folder = session->request->common_folder;
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject, -1);
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

static bool recall(const char *subject, const char *path, Reference *reference)
{
    g_autofree char *text = memo_recall(subject);
    if (!text && path)
        g_file_get_contents(path, &text, NULL, NULL);
    json_auto_t *json = text ? json_loads(text, 0, NULL) : NULL;
    const char *limit;
    int passed, has_value;
    if (json_unpack(json, REFERENCE_FORMAT, &reference->seconds, &limit, &reference->limit.share,
                    &passed, &has_value, &reference->value) != 0)
        return false;
    g_strlcpy(reference->limit.name, limit, sizeof reference->limit.name);
    reference->passed = passed;
    reference->has_value = has_value;
    return true;
}

static void keep(const char *subject, const char *path, const Reference *reference)
{
    json_auto_t *json = json_pack(REFERENCE_FORMAT, reference->seconds, reference->limit.name,
                                  reference->limit.share, reference->passed, reference->has_value,
                                  reference->value);
    g_autofree char *text = json ? json_dumps(json, 0) : NULL;
    if (text)
        memo_keep(subject, text);
    if (text && path)
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

Reference reference_of(const Trial *trial)
{
    const GPtrArray *launches = trial->launches;
    return (Reference){.seconds = trial->modelling.seconds,
                       .limit = limit_of_launches((Profile **)launches->pdata, launches->len)};
}

static bool work_out(Session *session, const char *file, Judging judging, Reference *reference,
                     GError **error)
{
    g_autoptr(Report) own = report_new();
    const Check *result = judging.result =
        judging.result ? report_add_check(own, CHECK_SPEED, judging.spec->name) : NULL;
    g_autoptr(Trial) trial = attempt_run(session, file, judging);
    if (trial->error) {
        g_propagate_error(error, g_steal_pointer(&trial->error));
        return false;
    }
    if (trial->failure)
        return error_set(error, ERROR_USAGE, "the lab's own %s fails \"%s\": %s", file,
                         judging.spec->name, trial->failure);
    if (!attempt_has_time(trial))
        return error_set(error, ERROR_USAGE,
                         "the lab's own %s is too much work to model in \"%s\". Use a smaller case",
                         file, judging.spec->name);
    *reference = reference_of(trial);
    if (result) {
        reference->passed = result->status == STATUS_PASSED;
        reference->has_value = result->figure != FIGURE_NONE;
        reference->value = result->value;
    }
    return true;
}

bool reference_find(Session *session, const char *file, Judging judging, Reference *reference,
                    GError **error)
{
    g_autofree char *subject = memo_subject(session, file, &judging);
    g_autofree char *path = common_path(session, subject);
    if (recall(subject, path, reference))
        return true;
    if (!work_out(session, file, judging, reference, error))
        return false;
    keep(subject, path, reference);
    return true;
}
