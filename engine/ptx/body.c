/* The body of a function: scopes, labels, source locations and instructions. */
#include "engine/ptx/parser.h"

/* place = file line column */
static bool parse_place(Parser *p, PtxLocation *place, char **key)
{
    int *fields[] = {&place->file, &place->line, &place->column};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (p->token.kind != TOKEN_INTEGER || p->token.value > G_MAXINT)
            return parser_fail(p, "expected a file, a line and a column");
        *fields[i] = (int)p->token.value;
        parser_advance(p);
    }
    *key = g_strdup_printf("%d %d %d", place->file, place->line, place->column);
    return true;
}

static int add_location(Parser *p, PtxLocation location, const char *key)
{
    int index = (int)p->module->locations->len;
    g_array_append_val(p->module->locations, location);
    g_hash_table_insert(p->latest_locations, g_strdup(key), GINT_TO_POINTER(index + 1));
    return index;
}

/* location = ".loc" place ("," "function_name" operand "," "inlined_at" place)?
 * The caller's place repeats an earlier .loc, which in turn knows where it was inlined. */
static bool parse_location(Parser *p)
{
    PtxLocation location = {.inlined_at = -1}, caller = {.inlined_at = -1};
    g_autofree char *key = NULL;
    g_autofree char *caller_key = NULL;
    if (!parse_place(p, &location, &key))
        return false;
    if (parser_accept(p, ",")) {
        PtxOperand function_name;
        if (!parser_expect(p, "function_name") || !parse_operand(p, &function_name) ||
            !parser_expect(p, ",") || !parser_expect(p, "inlined_at") ||
            !parse_place(p, &caller, &caller_key))
            return false;
        int known = GPOINTER_TO_INT(g_hash_table_lookup(p->latest_locations, caller_key));
        location.inlined_at = known ? known - 1 : add_location(p, caller, caller_key);
    }
    p->location = add_location(p, location, key);
    return true;
}

static void await_labels(Parser *p, PtxOperand list)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i].kind == PTX_NAME)
            g_ptr_array_add(p->scope->pending, &list.items[i]);
}

/* label = name ":" (".branchtargets" list ";")? */
static bool parse_label(Parser *p)
{
    const char *name = NULL;
    if (!parser_name(p, &name) || !parser_expect(p, ":"))
        return false;
    PtxLabel label = {.name = name, .position = p->function->instructions->len};
    if (parser_accept(p, ".branchtargets")) {
        if (!parse_operand_list(p, ";", &label.targets))
            return false;
        await_labels(p, label.targets);
    }
    scope_define(p, name)->label = (int)p->function->labels->len;
    g_array_append_val(p->function->labels, label);
    return true;
}

/* instruction = ("@" "!"? register)? opcode list ";" */
static bool parse_instruction(Parser *p)
{
    PtxInstruction instruction = {
        .line = p->token.line, .guard = -1, .location = p->location, .text = p->token.text};
    if (parser_accept(p, "@")) {
        PtxOperand guard;
        if (!parse_operand(p, &guard))
            return false;
        if (guard.kind != PTX_REGISTER || p->function->register_bits->data[guard.index] != 1)
            return parser_fail(p, "the guard is not a predicate");
        instruction.guard = (int)guard.index;
        instruction.guard_negated = guard.negated;
    }
    PtxOperand operands;
    if (!parser_name(p, &instruction.opcode) || !parse_operand_list(p, ";", &operands))
        return false;
    await_labels(p, operands);
    instruction.operands = operands.items;
    instruction.operand_count = operands.count;
    instruction.text_length = (int)strcspn(instruction.text, ";");
    g_array_append_val(p->function->instructions, instruction);
    return true;
}

static bool parse_statement(Parser *p)
{
    if (token_is(p->token, "{"))
        return parse_body(p);
    if (parser_accept(p, ".reg"))
        return parse_registers(p);
    if (parser_accept(p, ".loc"))
        return parse_location(p);
    if (parser_space(p) != PTX_SPACE_GENERIC)
        return parse_variables(p, false, p->function->variables);
    if (token_is(p->token, ".pragma") || token_is(p->token, ".callprototype") ||
        token_is(p->token, ".calltargets") || token_is(p->token, ";"))
        return parser_skip_through(p, ";");
    if (p->token.kind == TOKEN_WORD && token_is(token_after(p->token), ":"))
        return parse_label(p);
    return parse_instruction(p);
}

/* body = "{" statement* "}" */
bool parse_body(Parser *p)
{
    if (p->depth >= PTX_MAX_NESTING)
        return parser_fail(p, "nested too deeply");
    bool parsed = parser_expect(p, "{");
    p->depth++;
    scope_open(p);
    while (parsed && !parser_accept(p, "}"))
        parsed = parse_statement(p);
    scope_close(p);
    p->depth--;
    return parsed;
}
