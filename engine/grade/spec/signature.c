/* Parses C signatures just far enough to pass arguments and to notice a declaration that differs.
 */
#include "engine/grade/spec/signature.h"

#include "engine/base/error.h"
#include "engine/device/tensor_map.h"

#include <string.h>

static const struct {
    const char *spellings; /* each between bars */
    ElementType element;
} number_types[] = {
    {"|float|", ELEMENT_F32},
    {"|double|", ELEMENT_F64},
    {"|half|__half|", ELEMENT_F16},
    {"|nv_bfloat16|__nv_bfloat16|", ELEMENT_BF16},
    {"|__nv_fp8_e4m3|", ELEMENT_E4M3},
    {"|__nv_fp8_e5m2|", ELEMENT_E5M2},
    {"|char|signed char|int8_t|", ELEMENT_I8},
    {"|bool|unsigned char|uint8_t|", ELEMENT_U8},
    {"|short|int16_t|", ELEMENT_I16},
    {"|unsigned short|uint16_t|", ELEMENT_U16},
    {"|int|int32_t|", ELEMENT_I32},
    {"|unsigned|unsigned int|uint32_t|", ELEMENT_U32},
    {"|long|long long|int64_t|ptrdiff_t|", ELEMENT_I64},
    {"|unsigned long|unsigned long long|uint64_t|size_t|", ELEMENT_U64},
};

/* "|unsigned int|" for "const unsigned int *__restrict__". */
static char *bare_type(const char *type)
{
    static const char *const qualifiers[] = {
        "", "const", "volatile", "__restrict", "__restrict__", "__grid_constant__", NULL};
    g_auto(GStrv) words = g_strsplit_set(type, " \t\n*", -1);
    GString *bare = g_string_new("|");
    for (char **word = words; *word; word++)
        if (!g_strv_contains(qualifiers, *word))
            g_string_append_printf(bare, "%s%s", bare->len > 1 ? " " : "", *word);
    return g_string_free(g_string_append_c(bare, '|'), FALSE);
}

/* Leaves the name and the type unset. */
static Parameter classify(const char *type)
{
    Parameter parameter = {.passing = PASS_OTHER};
    for (const char *c = type; *c; c++)
        parameter.pointer_depth += *c == '*';
    g_autofree char *bare = bare_type(type);
    for (size_t i = 0; i < G_N_ELEMENTS(number_types); i++) {
        if (strstr(number_types[i].spellings, bare)) {
            parameter.is_arithmetic = true;
            parameter.element = number_types[i].element;
        }
    }
    if (parameter.pointer_depth > 0)
        parameter.passing = PASS_POINTER;
    else if (parameter.is_arithmetic)
        parameter.passing = PASS_NUMBER;
    else if (g_str_equal(bare, "|CUtensorMap|"))
        parameter.passing = PASS_TENSOR_MAP;
    return parameter;
}

/* Where the identifier that ends `text` starts. */
static const char *last_word(const char *text)
{
    const char *start = strchr(text, '\0');
    while (start > text && (g_ascii_isalnum(start[-1]) || start[-1] == '_'))
        start--;
    return start;
}

static bool parse_parameter(char *text, Parameter *parameter, GError **error)
{
    const char *name = last_word(g_strstrip(text));
    char *type = g_strchomp(g_strndup(text, (size_t)(name - text)));
    *parameter = classify(type);
    parameter->type = type;
    parameter->name = g_strdup(name);
    if (!*name || !*type)
        return error_set(error, ERROR_USAGE, "the parameter \"%s\" needs a type and a name", text);
    if (parameter->passing == PASS_OTHER)
        return error_set(error, ERROR_USAGE,
                         "cannot pass \"%s\": use a pointer, a number or a CUtensorMap", text);
    return true;
}

Signature *signature_parse(const char *text, GError **error)
{
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    g_autofree char *head = g_strchomp(g_strndup(text, open ? (size_t)(open - text) : 0));
    const char *name = last_word(head);
    if (!*name || !close || close < open) {
        error_set(error, ERROR_USAGE, "\"%s\" is not a signature such as \"%s\"", text,
                  "scale(float *x, int n)");
        return NULL;
    }
    g_autofree char *list = g_strstrip(g_strndup(open + 1, (size_t)(close - open - 1)));
    g_auto(GStrv) items = g_strsplit(g_str_equal(list, "void") ? "" : list, ",", -1);
    g_autoptr(Signature) signature = g_new0(Signature, 1);
    signature->name = g_strdup(name);
    signature->text = g_strdup(text + (name - head));
    signature->result =
        name > head ? g_strstrip(g_strndup(head, (size_t)(name - head))) : g_strdup("void");
    signature->parameters = g_new0(Parameter, g_strv_length(items));
    for (char **item = items; *item; item++)
        if (!parse_parameter(*item, &signature->parameters[signature->count++], error))
            return NULL;
    return g_steal_pointer(&signature);
}

Signature *signature_of_kernel(const KernelInfo *kernel, GError **error)
{
    g_autofree char *declared = kernel_signature(kernel);
    /* Its own name may have template arguments. */
    g_autofree char *text = g_strconcat("kernel", declared + strlen(kernel->name), NULL);
    return signature_parse(text, error);
}

void signature_free(Signature *signature)
{
    if (!signature)
        return;
    for (int i = 0; i < signature->count; i++) {
        g_free(signature->parameters[i].name);
        g_free(signature->parameters[i].type);
    }
    g_free(signature->parameters);
    g_free(signature->text);
    g_free(signature->name);
    g_free(signature->result);
    g_free(signature);
}

static size_t passed_bytes(const Parameter *parameter)
{
    if (parameter->passing == PASS_NUMBER)
        return element_bytes(parameter->element);
    return parameter->passing == PASS_POINTER ? sizeof(uint64_t) : TENSOR_MAP_BYTES;
}

/* Signedness does not matter, nor a pointer to a vector, a struct or raw bytes. */
static bool is_compatible(const Parameter *wanted, const KernelParameter *declared)
{
    if ((size_t)declared->size != passed_bytes(wanted))
        return false;
    Parameter got = classify(declared->type ? declared->type : "");
    if (got.passing == PASS_OTHER)
        return true;
    if (got.passing != wanted->passing)
        return false;
    if (!got.is_arithmetic || !wanted->is_arithmetic || got.element == wanted->element)
        return true;
    bool both_integers = !element_is_float(got.element) && !element_is_float(wanted->element);
    size_t bytes = element_bytes(got.element);
    return bytes == element_bytes(wanted->element) && (both_integers || bytes == 1);
}

char *signature_mismatch(const Signature *wanted, const KernelInfo *kernel)
{
    if (kernel->parameter_count != wanted->count)
        return g_strdup_printf(kernel->parameter_count == 1
                                   ? "%s has %d parameter, but the lab passes %d."
                                   : "%s has %d parameters, but the lab passes %d.",
                               kernel->name, kernel->parameter_count, wanted->count);
    for (int i = 0; i < wanted->count; i++) {
        const KernelParameter *declared = &kernel->parameters[i];
        const char *passed = wanted->parameters[i].type;
        if (is_compatible(&wanted->parameters[i], declared))
            continue;
        if (declared->type)
            return g_strdup_printf("Parameter %d of %s is %s, but the lab passes %s.", i + 1,
                                   kernel->name, declared->type, passed);
        return g_strdup_printf("Parameter %d of %s is of another size, but the lab passes %s.",
                               i + 1, kernel->name, passed);
    }
    return NULL;
}
