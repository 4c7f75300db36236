#include "engine/report/sweep.h"

#include "engine/base/error.h"
#include "engine/report/json.h"

#include <string.h>

static void macro_clear(void *pointer)
{
    SweptMacro *macro = pointer;
    g_free(macro->name);
    g_strfreev(macro->values);
}

static void run_clear(void *pointer)
{
    SweepRun *run = pointer;
    g_array_unref(run->kernels);
    g_free(run->verdict);
    json_decref(run->json);
}

static bool is_defined_by(const char *define, const char *name)
{
    return strcspn(define, "=") == strlen(name) && g_str_has_prefix(define, name);
}

/* Whether a directive has the name after the pattern `before`. */
static bool source_has(const char *source, const char *before, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("^[ \\t]*#[ \\t]*%s\\b%s\\b", before, name);
    return g_regex_match_simple(pattern, source, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool check_name(const Sweep *sweep, const char *name, const char *const *defines,
                       const char *source, GError **error)
{
    for (guint i = 0; i < sweep->macros->len; i++)
        if (g_str_equal(g_array_index(sweep->macros, SweptMacro, i).name, name))
            return error_set(error, ERROR_USAGE, "--sweep names %s twice.", name);
    for (; defines && *defines; defines++)
        if (is_defined_by(*defines, name))
            return error_set(error, ERROR_USAGE, "both -D and --sweep set %s.", name);
    if (source_has(source, "define[ \\t]+", name) && !source_has(source, "(el)?if.*", name))
        return error_set(error, ERROR_USAGE,
                         "the file defines %s itself, which would undo the sweep. Put its #define "
                         "between #ifndef %s and #endif.",
                         name, name);
    return true;
}

static bool add_macro(Sweep *sweep, const char *words, const char *const *defines,
                      const char *source, GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z_]\\w*=[^,]+(,[^,]+)*$", words, G_REGEX_RAW, 0))
        return error_set(error, ERROR_USAGE,
                         "--sweep takes a macro and its values, such as TILE=8,16,32, not \"%s\".",
                         words);
    g_autofree char *name = g_strndup(words, strcspn(words, "="));
    if (!check_name(sweep, name, defines, source, error))
        return false;
    SweptMacro macro = {g_strdup(name), g_strsplit(words + strlen(name) + 1, ",", -1)};
    g_array_append_val(sweep->macros, macro);
    sweep->run_count *= MIN(g_strv_length(macro.values), SWEEP_MOST_RUNS + 1);
    return sweep->run_count <= SWEEP_MOST_RUNS ||
           error_set(error, ERROR_USAGE, "a sweep may have at most %d combinations of values.",
                     SWEEP_MOST_RUNS);
}

Sweep *sweep_new(const char *const *words, const char *const *defines, const char *source,
                 GError **error)
{
    g_autoptr(Sweep) sweep = g_new(Sweep, 1);
    *sweep = (Sweep){.macros = g_array_new(FALSE, FALSE, sizeof(SweptMacro)),
                     .run_count = 1,
                     .runs = g_array_new(FALSE, FALSE, sizeof(SweepRun))};
    g_array_set_clear_func(sweep->macros, macro_clear);
    g_array_set_clear_func(sweep->runs, run_clear);
    for (; *words; words++)
        if (!add_macro(sweep, *words, defines, source, error))
            return NULL;
    return g_steal_pointer(&sweep);
}

void sweep_free(Sweep *sweep)
{
    if (!sweep)
        return;
    g_array_unref(sweep->macros);
    g_array_unref(sweep->runs);
    g_free(sweep->device);
    g_free(sweep);
}

guint sweep_value_index(const Sweep *sweep, guint run, guint macro)
{
    for (guint later = macro + 1; later < sweep->macros->len; later++)
        run /= g_strv_length(g_array_index(sweep->macros, SweptMacro, later).values);
    return run % g_strv_length(g_array_index(sweep->macros, SweptMacro, macro).values);
}

GStrv sweep_defines(const Sweep *sweep, guint run)
{
    GStrv defines = g_new0(char *, sweep->macros->len + 1);
    for (guint i = 0; i < sweep->macros->len; i++) {
        const SweptMacro *macro = &g_array_index(sweep->macros, SweptMacro, i);
        defines[i] =
            g_strconcat(macro->name, "=", macro->values[sweep_value_index(sweep, run, i)], NULL);
    }
    return defines;
}

static char *verdict_of(const Report *report)
{
    g_autoptr(GPtrArray) kinds = findings_list_kinds(report->findings, SEVERITY_ERROR);
    if (kinds->len == 0 && report->status == STATUS_ERROR)
        return g_strdup("not run");
    if (kinds->len == 0 && report->exit_status != 0)
        return g_strdup_printf("exit status %d", report->exit_status);
    g_autoptr(GPtrArray) warnings = findings_list_kinds(report->findings, SEVERITY_WARNING);
    GPtrArray *listed = kinds->len > 0 ? kinds : warnings;
    g_ptr_array_add(listed, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)listed->pdata);
    return listed == warnings && *list ? g_strdup_printf("warning: %s", list) : g_strdup(list);
}

void sweep_add_run(Sweep *sweep, const Report *report, bool keeps_report)
{
    SweepRun run = {.status = report->status,
                    .exit_status = report->exit_status,
                    .kernels = kernel_figures_of(report),
                    .span = report->timeline ? report->timeline->seconds : 0,
                    .verdict = verdict_of(report),
                    .json = keeps_report ? report_to_json_object(report, JSON_PUBLIC) : NULL};
    g_array_append_val(sweep->runs, run);
    sweep->device = sweep->device ?: g_strdup(report->device);
}

int sweep_exit_status(const Sweep *sweep)
{
    int status = 0;
    for (guint i = 0; i < sweep->runs->len && status == 0; i++)
        status = g_array_index(sweep->runs, SweepRun, i).exit_status;
    return status;
}

char *sweep_to_json(const Sweep *sweep)
{
    json_t *list = json_array();
    for (guint i = 0; i < sweep->runs->len; i++) {
        const SweepRun *run = &g_array_index(sweep->runs, SweepRun, i);
        json_t *defines = json_object();
        for (guint m = 0; m < sweep->macros->len; m++) {
            const SweptMacro *macro = &g_array_index(sweep->macros, SweptMacro, m);
            json_object_set_new(defines, macro->name,
                                json_text(macro->values[sweep_value_index(sweep, i, m)]));
        }
        json_t *item = json_pack("{so so}", "defines", defines, "kernel_seconds",
                                 json_figure(kernel_figures_seconds(run->kernels)));
        kernel_figures_code((Codec){.object = item}, "kernels", run->kernels);
        json_object_set(item, "report", run->json);
        json_array_append_new(list, item);
    }
    json_auto_t *object = json_pack("{si si so}", "schema", REPORT_SCHEMA, "exit_status",
                                    sweep_exit_status(sweep), "sweep", list);
    return json_to_text(object, JSON_INDENT(2) | JSON_ENSURE_ASCII);
}
