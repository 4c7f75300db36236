/* The top level of a module: its target, files, variables and functions. */
#include "engine/base/numbers.h"
#include "engine/ptx/parser.h"

#include <string.h>

static void variable_free(void *pointer)
{
    PtxVariable *variable = pointer;
    g_clear_pointer(&variable->initial, g_byte_array_unref);
    g_clear_pointer(&variable->relocations, g_array_unref);
    g_free(variable);
}

static PtxFunction *function_new(void)
{
    PtxFunction *function = g_new0(PtxFunction, 1);
    function->results = g_ptr_array_new_with_free_func(variable_free);
    function->parameters = g_ptr_array_new_with_free_func(variable_free);
    function->variables = g_ptr_array_new_with_free_func(variable_free);
    function->register_bits = g_byte_array_new();
    function->instructions = g_array_new(FALSE, FALSE, sizeof(PtxInstruction));
    function->labels = g_array_new(FALSE, FALSE, sizeof(PtxLabel));
    return function;
}

static void function_free(void *pointer)
{
    PtxFunction *function = pointer;
    g_ptr_array_unref(function->results);
    g_ptr_array_unref(function->parameters);
    g_ptr_array_unref(function->variables);
    g_byte_array_unref(function->register_bits);
    g_array_unref(function->instructions);
    g_array_unref(function->labels);
    g_free(function);
}

/* tuning = directive (integer ("," integer)* | string ";")? */
static void parse_tuning(Parser *p)
{
    uint32_t ignored[3];
    uint32_t *values = token_is(p->token, ".maxntid")             ? p->function->max_threads
                       : token_is(p->token, ".reqntid")           ? p->function->required_threads
                       : token_is(p->token, ".reqnctapercluster") ? p->function->cluster
                                                                  : ignored;
    values[0] = values[1] = values[2] = 1;
    parser_advance(p);
    for (int i = 0; i < 3 && p->token.kind == TOKEN_INTEGER; i++) {
        values[i] = (uint32_t)p->token.value;
        parser_advance(p);
        parser_accept(p, ",");
    }
    if (p->token.kind == TOKEN_STRING) {
        parser_advance(p);
        parser_accept(p, ";");
    }
}

/* function = (".entry" | ".func" parameters?) name parameters? tuning* (body | ";") */
static bool parse_function(Parser *p, bool is_kernel)
{
    PtxFunction *function = p->function = function_new();
    g_ptr_array_add(p->module->functions, function);
    function->is_kernel = is_kernel;
    p->location = -1;
    scope_open(p);
    bool parsed = (!token_is(p->token, "(") || parse_parameters(p, function->results)) &&
                  parser_name(p, &function->name) &&
                  (!token_is(p->token, "(") || parse_parameters(p, function->parameters));
    while (parsed && p->token.kind == TOKEN_DIRECTIVE)
        parse_tuning(p);
    if (parsed && !parser_accept(p, ";")) {
        function->has_body = true;
        parsed = parse_body(p);
    }
    scope_close(p);
    return parsed;
}

/* file = ".file" integer string ... */
static bool parse_file(Parser *p)
{
    Token number = p->token, path = token_after(number);
    if (number.kind != TOKEN_INTEGER || path.kind != TOKEN_STRING || path.length < 2)
        return parser_fail(p, "expected a number and a path");
    g_autofree char *escaped = g_strndup(path.text + 1, path.length - 2);
    if (g_str_has_suffix(escaped, "\\"))
        return parser_fail(p, "the path ends in a backslash");
    g_hash_table_insert(p->module->files, GINT_TO_POINTER((int)number.value),
                        g_strcompress(escaped));
    parser_skip_line(p);
    return true;
}

/* target = ".target" "sm_90a" ... */
static bool parse_target(Parser *p)
{
    if (!g_str_has_prefix(p->token.text, "sm_"))
        return parser_fail(p, "expected a target such as sm_90");
    char *end = NULL;
    p->module->target = (int)(g_ascii_strtoull(p->token.text + strlen("sm_"), &end, 10) % 10000);
    p->module->target_specific = *end == 'a';
    parser_skip_line(p);
    return true;
}

static bool parse_top_level(Parser *p)
{
    if (token_is(p->token, ".version") || token_is(p->token, ".address_size")) {
        parser_skip_line(p);
        return true;
    }
    if (parser_accept(p, ".target"))
        return parse_target(p);
    if (parser_accept(p, ".file"))
        return parse_file(p);
    if (parser_accept(p, ".section"))
        return parser_skip_through(p, "}");
    if (parser_accept(p, ".pragma") || parser_accept(p, ".alias"))
        return parser_skip_through(p, ";");

    bool external = parser_accept(p, ".extern");
    while (parser_accept(p, ".visible") || parser_accept(p, ".weak") || parser_accept(p, ".common"))
        continue;
    if (parser_accept(p, ".entry"))
        return parse_function(p, true);
    if (parser_accept(p, ".func"))
        return parse_function(p, false);
    if (parser_space(p) != PTX_SPACE_GENERIC)
        return parse_variables(p, external, p->module->variables);
    return parser_fail(p, "expected a declaration");
}

PtxModule *ptx_parse(const char *text, GError **error)
{
    g_autoptr(PtxModule) module = g_new0(PtxModule, 1);
    module->functions = g_ptr_array_new_with_free_func(function_free);
    module->variables = g_ptr_array_new_with_free_func(variable_free);
    module->files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    module->locations = g_array_new(FALSE, FALSE, sizeof(PtxLocation));
    module->storage = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Parser p = {.module = module, .latest_locations = latest, .error = error};
    const char *own_text = strcpy(parser_allocate(&p, strlen(text) + 1), text);
    p.token = token_after((Token){.text = own_text, .line = 1});
    scope_open(&p);
    bool parsed = true;
    while (parsed && p.token.kind != TOKEN_END)
        parsed = parse_top_level(&p);
    scope_close(&p);
    return parsed ? g_steal_pointer(&module) : NULL;
}

void ptx_module_free(PtxModule *module)
{
    if (!module)
        return;
    g_ptr_array_unref(module->functions);
    g_ptr_array_unref(module->variables);
    g_hash_table_unref(module->files);
    g_array_unref(module->locations);
    g_ptr_array_unref(module->storage);
    g_free(module);
}

PtxFunction *ptx_find_function(const PtxModule *module, const char *name)
{
    PtxFunction *found = NULL;
    for (guint i = 0; i < module->functions->len; i++) {
        PtxFunction *function = module->functions->pdata[i];
        if (strcmp(function->name, name) == 0 && (!found || function->has_body))
            found = function;
    }
    return found;
}

uint64_t ptx_parameter_offset(const PtxFunction *kernel, guint index)
{
    uint64_t offset = 0;
    for (guint i = 0; i < kernel->parameters->len; i++) {
        const PtxVariable *parameter = kernel->parameters->pdata[i];
        offset = round_up(offset, parameter->alignment);
        if (i == index)
            break;
        offset += parameter->bytes;
    }
    return offset;
}

void ptx_append_text(GString *text, const PtxInstruction *instruction)
{
    const char *source = instruction->text;
    for (int at = 0; at < instruction->text_length; at++)
        if (!g_ascii_isspace(source[at]) || !g_ascii_isspace(source[at + 1]))
            g_string_append_c(text, g_ascii_isspace(source[at]) ? ' ' : source[at]);
}
