#include "engine/host/findings/reporter.h"

enum { MAX_FINDINGS = 200 };

G_GNUC_PRINTF(3, 0)
static void add(Reporter *reporter, Finding finding, const char *format, va_list arguments)
{
    Findings *findings = reporter->findings;
    reporter->explained = true;
    if (findings->len >= MAX_FINDINGS &&
        (finding.severity == SEVERITY_WARNING || findings_have_error(findings)))
        return;
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    finding.file = reporter->program->program->file;
    finding.line = call_site_line(reporter->sites, reporter->call.site);
    finding.message = message;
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
    g_autofree char *name = g_strdup_printf("line %d", line);
    return line > 0 ? g_intern_string(name) : "an unknown line";
}
