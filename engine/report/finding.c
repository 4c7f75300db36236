#include "engine/report/finding.h"

static void finding_free(void *pointer)
{
    Finding *finding = pointer;
    g_free(finding->file);
    g_free(finding->message);
    g_free(finding->advice);
    g_free(finding->variable);
    g_free(finding);
}

Findings *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

static bool is_repeat(const Finding *a, const Finding *b)
{
    if (a->kind != b->kind || a->severity != b->severity || a->line != b->line ||
        g_strcmp0(a->file, b->file) != 0)
        return false;
    /* Without a line, or from the compiler, only the words tell two mistakes apart. */
    bool told_by_place = a->line > 0 && a->kind != FINDING_COMPILE;
    return told_by_place || g_strcmp0(a->message, b->message) == 0;
}

void findings_add(Findings *findings, const Finding *finding)
{
    uint64_t count = MAX(finding->count, 1);
    for (guint i = 0; i < findings->len; i++) {
        Finding *earlier = findings->pdata[i];
        if (is_repeat(earlier, finding)) {
            earlier->count += count;
            return;
        }
    }
    Finding *copy = g_memdup2(finding, sizeof *finding);
    copy->file = g_strdup(finding->file);
    copy->message = g_strdup(finding->message);
    copy->advice = g_strdup(finding->advice);
    copy->variable = g_strdup(finding->variable);
    copy->count = count;
    g_ptr_array_add(findings, copy);
}

bool findings_have_error(const Findings *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR)
            return true;
    }
    return false;
}

bool findings_have_kind(const Findings *findings, FindingKind kind)
{
    for (guint i = 0; i < findings->len; i++)
        if (((const Finding *)findings->pdata[i])->kind == kind)
            return true;
    return false;
}

const char *finding_kind_name(FindingKind kind)
{
#define AS_NAME(id, name) name,
    static const char *const names[] = {FINDING_KINDS(AS_NAME)};
#undef AS_NAME
    return names[kind];
}

GPtrArray *findings_list_kinds(const Findings *findings, Severity severity)
{
    GPtrArray *kinds = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        const char *kind = finding_kind_name(finding->kind);
        if (finding->severity == severity && !g_ptr_array_find(kinds, kind, NULL))
            g_ptr_array_add(kinds, (void *)kind);
    }
    return kinds;
}
