/* Constants are read by the compiler: each is assigned to a __device__ variable that is appended to
 * the source, and the variable's initial value is taken from the PTX. */
#include "engine/grade/trial/build.h"

#include "engine/base/error.h"
#include "engine/ptx/ptx.h"

#include <inttypes.h>
#include <string.h>

#define PROBE_PREFIX "warpbook_constant_"

/* The qualified name finds the file's own definition first, and only then the default. */
static char *with_probes(const char *source, const GPtrArray *constants)
{
    static const char probe[] =
        "\n#ifdef NAME\n"
        "__device__ long long " PROBE_PREFIX "NAME = NAME;\n"
        "#else\n"
        "namespace warpbook_defaults { constexpr long long NAME = VALUE; }\n"
        "using namespace warpbook_defaults;\n"
        "__device__ long long " PROBE_PREFIX "NAME = ::NAME;\n"
        "#endif\n";
    GString *text = g_string_new(source);
    for (guint i = 0; i < constants->len; i++) {
        const ConstantSpec *constant = constants->pdata[i];
        g_autoptr(GString) filled = g_string_new(probe);
        g_autofree char *value = g_strdup_printf("(long long)%" PRIu64 "ULL", constant->fallback);
        g_string_replace(filled, "VALUE", value, 0);
        g_string_replace(filled, "NAME", constant->name, 0);
        g_string_append_printf(text, "\n%s", filled->str);
    }
    return g_string_free(text, FALSE);
}

static bool variables_fit(const PtxModule *module, GError **error)
{
    enum { MOST_MIB = 256 };
    double mib = 0;
    for (guint i = 0; i < module->variables->len; i++) {
        const PtxVariable *variable = module->variables->pdata[i];
        mib += variable->space == PTX_SPACE_GLOBAL ? (double)variable->bytes / (1 << 20) : 0;
    }
    return mib <= MOST_MIB ||
           error_set(error, ERROR_LEARNER,
                     "The file's __device__ variables take %.0f MiB, and a lab allows %d.", mib,
                     MOST_MIB);
}

static bool read_variables(Build *build, const GPtrArray *constants, GError **error)
{
    g_autoptr(PtxModule) module = ptx_parse(build->program->ptx, error);
    for (guint i = 0; module && i < module->variables->len; i++) {
        const PtxVariable *variable = module->variables->pdata[i];
        if (!g_str_has_prefix(variable->name, PROBE_PREFIX)) {
            if (variable->space == PTX_SPACE_GLOBAL && !variable->external)
                g_ptr_array_add(build->variables, g_strdup(variable->name));
            continue;
        }
        for (guint c = 0; variable->initial && c < constants->len; c++)
            if (g_str_equal(variable->name + strlen(PROBE_PREFIX),
                            ((ConstantSpec *)constants->pdata[c])->name))
                memcpy(&build->constants[c], variable->initial->data,
                       MIN(variable->initial->len, sizeof(int64_t)));
    }
    return module && variables_fit(module, error);
}

static bool has_error_at_a_line(const Findings *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR && finding->line > 0)
            return true;
    }
    return false;
}

/* If only the probes fail to compile, a constant is at fault. Otherwise the errors of the file
 * alone are the ones to show, since those never point past its end. */
static Program *compile(CompileRequest request, const GPtrArray *constants, Findings *findings,
                        GError **error)
{
    if (constants->len == 0)
        return compile_kernels(&request, findings, error);
    g_autofree char *probed = with_probes(request.text, constants);
    CompileRequest probing = request;
    probing.text = probed;
    g_autoptr(Findings) warnings = findings_new();
    g_autoptr(GError) problem = NULL;
    Program *program = compile_kernels(&probing, warnings, &problem);
    /* A failure at no line, such as a passed limit, would only come again. */
    bool is_final = program || !has_error_at_a_line(warnings);
    for (guint i = 0; is_final && i < warnings->len; i++)
        findings_add(findings, warnings->pdata[i]);
    if (is_final && problem)
        g_propagate_error(error, g_steal_pointer(&problem));
    if (is_final)
        return program;
    g_autoptr(Program) plain = compile_kernels(&request, findings, error);
    const char *first = ((ConstantSpec *)constants->pdata[0])->name;
    if (plain)
        error_set(
            error, ERROR_LEARNER,
            constants->len > 1
                ? "%s, and each of the lab's other constants, must be a whole number known when "
                  "compiling, as in: constexpr int %s = 32;"
                : "%s must be a whole number known when compiling, as in: constexpr int %s = 32;",
            first, first);
    return NULL;
}

void build_free(void *pointer)
{
    Build *build = pointer;
    program_free(build->program);
    g_free(build->constants);
    g_ptr_array_unref(build->variables);
    g_free(build);
}

Build *build_new(const CompileRequest *request, const GPtrArray *constants, Findings *findings,
                 GError **error)
{
    Build *build = g_new(Build, 1);
    *build = (Build){.program = compile(*request, constants, findings, error),
                     .constants = g_new0(int64_t, constants->len),
                     .variables = g_ptr_array_new_with_free_func(g_free)};
    if (!build->program || !read_variables(build, constants, error))
        g_clear_pointer(&build, build_free);
    return build;
}
