#include "engine/debug/values/expression.h"

#include "engine/base/error.h"

#include <errno.h>

enum { MOST_TOKENS = 1000, DEEPEST_MACRO = 16 };

typedef struct {
    const char **tokens; /* interned; the last is "" */
    GError **error;
    bool failed;
} Parser;

static bool is_name(const char *token)
{
    return g_ascii_isalpha(*token) || *token == '_' || *token == '$' || (guchar)*token >= 0x80;
}

static void add_tokens(GPtrArray *tokens, const char *text, GHashTable *macros, int depth)
{
    static GRegex *token;
    token = token
                ?: g_regex_new("\\.?\\d(?:[eEpP][-+]|[\\w.])*|(?:[\\w$\\x80-\\xff]|::)+|'[^\\\\']'|"
                               "->|<<|>>|<=|>=|==|!=|&&|\\|\\||\\S",
                               G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(token, text, 0, &match);
         g_match_info_matches(match) && tokens->len <= MOST_TOKENS;
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        const char *before = tokens->len ? tokens->pdata[tokens->len - 1] : "";
        bool is_member = g_str_equal(before, ".") || g_str_equal(before, "->");
        const char *body = macros && !is_member ? g_hash_table_lookup(macros, word) : NULL;
        if (body && depth < DEEPEST_MACRO && !g_str_equal(body, word))
            add_tokens(tokens, body, macros, depth + 1);
        else
            g_ptr_array_add(tokens, (void *)g_intern_string(word));
    }
}

static Expression *fail(Parser *p)
{
    const char *token = *p->tokens;
    if (p->failed)
        return NULL;
    p->failed = true;
    if (g_str_equal(token, "="))
        error_set(p->error, ERROR_USAGE,
                  "A replay cannot be changed, so there is no \"=\". To compare, write \"==\".");
    else if (*token)
        error_set(p->error, ERROR_USAGE, "The expression makes no sense at \"%s\".", token);
    else
        error_set(p->error, ERROR_USAGE, "The expression ends too soon.");
    return NULL;
}

static bool accept(Parser *p, const char *token)
{
    bool matches = g_str_equal(*p->tokens, token);
    p->tokens += matches;
    return matches;
}

static void expect(Parser *p, const char *token)
{
    if (!accept(p, token))
        fail(p);
}

static Expression *node(ExpressionKind kind, const char *word, Expression *first,
                        Expression *second)
{
    Expression *made = g_new(Expression, 1);
    *made = (Expression){.kind = kind, .word = word, .operands = {first, second}};
    return made;
}

static bool read_real(const char *token, Value *value)
{
    char *end;
    Number number = {basic_type(BASIC_DOUBLE), .real = g_ascii_strtod(token, &end)};
    *value = value_of_number(number_convert(number, basic_type(*end ? BASIC_FLOAT : BASIC_DOUBLE)));
    return !*end || g_ascii_strcasecmp(end, "f") == 0;
}

static bool read_integer(const char *token, Value *value)
{
    char *end;
    bool is_binary = g_ascii_strncasecmp(token, "0b", 2) == 0;
    errno = 0;
    uint64_t bits = g_ascii_strtoull(token + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
    bool is_unsigned = strpbrk(end, "uU"), may_be_unsigned = is_unsigned || token[0] == '0';
    bool is_long = strpbrk(end, "lL") || bits > (may_be_unsigned ? UINT32_MAX : INT32_MAX);
    is_unsigned |= bits > (is_long ? INT64_MAX : INT32_MAX);
    BasicType type = is_long ? (is_unsigned ? BASIC_UNSIGNED_LONG : BASIC_LONG)
                             : (is_unsigned ? BASIC_UNSIGNED : BASIC_INT);
    *value = value_holding(basic_type(type), bits);
    return errno == 0 && strspn(end, "uUlL") == strlen(end);
}

static bool read_literal(const char *token, Value *value)
{
    bool is_hexadecimal = g_ascii_strncasecmp(token, "0x", 2) == 0;
    if (g_str_equal(token, "true") || g_str_equal(token, "false"))
        *value = value_holding(basic_type(BASIC_BOOL), *token == 't');
    else if (g_str_equal(token, "nullptr") || g_str_equal(token, "NULL"))
        *value = value_holding(basic_type(BASIC_INT), 0);
    else if (token[0] == '\'' && token[1])
        *value = value_holding(basic_type(BASIC_CHAR), (guchar)token[1]);
    else if (g_ascii_isdigit(token[token[0] == '.']))
        return (strpbrk(token, is_hexadecimal ? "pP" : ".eE") ? read_real : read_integer)(token,
                                                                                          value);
    else
        return false;
    return true;
}

static Expression *parse_choice(Parser *p);

/* primary = literal | name ("(" choice ("," choice)? ")")? | "(" choice ")" */
static Expression *parse_primary(Parser *p)
{
    Value value;
    if (accept(p, "(")) {
        Expression *inner = parse_choice(p);
        expect(p, ")");
        return inner;
    }
    bool is_literal = read_literal(*p->tokens, &value);
    if (!is_literal && !is_name(*p->tokens))
        return fail(p);
    Expression *made =
        node(is_literal ? EXPRESSION_LITERAL : EXPRESSION_NAME, *p->tokens++, NULL, NULL);
    if (is_literal) {
        made->literal = value;
    } else if (accept(p, "(")) {
        made->kind = EXPRESSION_CALL;
        made->operands[0] = parse_choice(p);
        made->operands[1] = accept(p, ",") ? parse_choice(p) : NULL;
        expect(p, ")");
    }
    return made;
}

/* postfix = primary ("[" choice "]" | ("." | "->") name)* */
static Expression *parse_postfix(Parser *p)
{
    Expression *made = parse_primary(p);
    while (!p->failed) {
        if (accept(p, "[")) {
            made = node(EXPRESSION_BINARY, "[", made, parse_choice(p));
            expect(p, "]");
        } else if (!accept(p, ".") && !accept(p, "->")) {
            break;
        } else if (is_name(*p->tokens)) {
            made = node(EXPRESSION_MEMBER, *p->tokens++, made, NULL);
        } else {
            fail(p);
        }
    }
    return made;
}

/* After "(". Any name counts as a type if stars and a ")" follow it. */
static bool starts_type(const char **tokens)
{
    if (basic_type_named(*tokens) || g_str_equal(*tokens, "const"))
        return true;
    if (!is_name(*tokens++))
        return false;
    tokens += g_str_equal(*tokens, "(");
    if (!g_str_equal(*tokens, "*"))
        return false;
    while (g_str_equal(*tokens, "*"))
        tokens++;
    return g_str_equal(*tokens, ")");
}

/* type = name+ "*"* ("(" "*" ")" "[" choice "]")? ")" */
static Expression *parse_type(Parser *p)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (; is_name(*p->tokens); p->tokens++)
        if (!g_str_equal(*p->tokens, "const"))
            g_string_append_printf(name, name->len ? " %s" : "%s", *p->tokens);
    Expression *cast = node(EXPRESSION_CAST, g_intern_string(name->str), NULL, NULL);
    while (accept(p, "*"))
        cast->stars++;
    if (accept(p, "(")) {
        expect(p, "*");
        expect(p, ")");
        expect(p, "[");
        cast->operands[1] = parse_choice(p);
        expect(p, "]");
    }
    expect(p, ")");
    return cast;
}

/* unary = ("-" | "+" | "!" | "~" | "*" | "&" | "sizeof" | "(" type) unary | postfix */
static Expression *parse_unary(Parser *p)
{
    const char *word = *p->tokens;
    bool is_size = g_str_equal(word, "sizeof");
    if (p->failed)
        return NULL;
    if (is_size && g_str_equal(p->tokens[1], "(") && starts_type(p->tokens + 2)) {
        p->tokens += 2;
        return node(EXPRESSION_UNARY, word, parse_type(p), NULL);
    }
    if (is_size || (word[0] && !word[1] && strchr("-+!~*&", word[0]))) {
        p->tokens++;
        return node(EXPRESSION_UNARY, word, parse_unary(p), NULL);
    }
    if (!g_str_equal(word, "(") || !starts_type(p->tokens + 1))
        return parse_postfix(p);
    p->tokens++;
    Expression *cast = parse_type(p);
    cast->operands[0] = parse_unary(p);
    return cast;
}

/* 0 for what is no binary operator. */
static int precedence(const char *token)
{
    static const char *const levels[] = {" || ", " && ",    " | ",         " ^ ",
                                         " & ",  " == != ", " < > <= >= ", " << >> ",
                                         " @ ",  " + - ",   " * / % "};
    g_autofree char *spaced = g_strdup_printf(" %s ", token);
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        if (strstr(levels[i], spaced))
            return (int)i + 1;
    return 0;
}

/* binary = unary (operator binary)*, taking only operators that bind tighter than `above` */
static Expression *parse_binary(Parser *p, int above)
{
    Expression *made = parse_unary(p);
    for (int level; !p->failed && (level = precedence(*p->tokens)) > above;) {
        const char *word = *p->tokens++;
        made = node(EXPRESSION_BINARY, word, made, parse_binary(p, level));
    }
    return made;
}

/* choice = binary ("?" choice ":" choice)? */
static Expression *parse_choice(Parser *p)
{
    Expression *made = parse_binary(p, 0);
    if (p->failed || !accept(p, "?"))
        return made;
    made = node(EXPRESSION_CHOICE, "?", made, parse_choice(p));
    expect(p, ":");
    made->operands[2] = parse_choice(p);
    return made;
}

Expression *expression_parse(const char *text, GHashTable *macros, GError **error)
{
    g_autoptr(GPtrArray) tokens = g_ptr_array_new();
    add_tokens(tokens, text, macros, 0);
    if (tokens->len > MOST_TOKENS) {
        error_set(error, ERROR_USAGE, "An expression may have at most %d words and signs.",
                  MOST_TOKENS);
        return NULL;
    }
    g_ptr_array_add(tokens, "");
    Parser parser = {(const char **)tokens->pdata, error, false};
    g_autoptr(Expression) expression = parse_choice(&parser);
    if (**parser.tokens)
        fail(&parser);
    return parser.failed ? NULL : g_steal_pointer(&expression);
}

void expression_free(Expression *expression)
{
    if (!expression)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(expression->operands); i++)
        expression_free(expression->operands[i]);
    g_free(expression);
}
