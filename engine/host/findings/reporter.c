#include "engine/host/findings/reporter.h"

enum { MAX_FINDINGS = 200 };

G_GNUC_PRINTF(3, 0)
static void add(Reporter *reporter, Finding finding, const char *format, va_list arguments)
{
    Findings *findings = reporter->findings;
    bool names_callers = reporter->named_call;
    reporter->named_call = false;
    reporter->explained = true;
    if (findings->len >= MAX_FINDINGS &&
        (finding.severity == SEVERITY_WARNING || findings_have_error(findings)))
        return;
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_vprintf(message, format, arguments);
    int caller = names_callers ? 0 : call_site_caller(reporter->sites, reporter->call.site, 1);
    if (caller > 0)
        g_string_append_printf(message, " This was called from line %d.", caller);
    finding.file = reporter->program->program->file;
    finding.line = call_site_line(reporter->sites, reporter->call.site);
    finding.message = message->str;
    findings_add(findings, &finding);
}

void reporter_error(Reporter *reporter, FindingKind kind, const char *advice, const char *format,
                    ...)
{
    Finding finding = {.kind = kind, .severity = SEVERITY_ERROR, .advice = (char *)advice};
    va_list arguments;
    va_start(arguments, format);
    add(reporter, finding, format, arguments);
    va_end(arguments);
}

void reporter_warn(Reporter *reporter, FindingKind kind, const char *advice, const char *format,
                   ...)
{
    Finding finding = {.kind = kind, .severity = SEVERITY_WARNING, .advice = (char *)advice};
    va_list arguments;
    va_start(arguments, format);
    add(reporter, finding, format, arguments);
    va_end(arguments);
}

void reporter_adopt(Reporter *reporter, const Findings *findings, bool blames_call)
{
    for (guint i = 0; i < findings->len; i++) {
        Finding finding = *(Finding *)findings->pdata[i];
        bool moves = blames_call || finding.line == 0;
        int line = moves ? call_site_line(reporter->sites, reporter->call.site) : 0;
        if (line > 0) {
            finding.file = reporter->program->program->file;
            finding.line = line;
        }
        findings_add(reporter->findings, &finding);
        reporter->explained = true;
    }
}

const char *reporter_name_line(Reporter *reporter, const CallSite *site)
{
    int line = call_site_line(reporter->sites, site);
    if (line <= 0)
        return "an unknown line";
    reporter->named_call |= site == reporter->call.site;
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "line %d", line);
    for (int depth = 1; depth <= MAX_CALLERS && call_site_caller(reporter->sites, site, depth);
         depth++)
        g_string_append_printf(name, depth == 1 ? ", called from line %d" : ", itself from line %d",
                               call_site_caller(reporter->sites, site, depth));
    return g_intern_string(name->str);
}
