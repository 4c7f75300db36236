/* Finds the verb that a line names, and runs it. */
#include "engine/base/text.h"
#include "ui/debugger/verbs.h"

#include <inttypes.h>

static VerbFunction help, quit, ignore;

static const Verb own_verbs[] = {
    {"help,h", "", "This list", .run = help},
    {"quit,q,exit", NULL, "Leave the debugger", .run = quit},
    /* gdb scripts often begin with these, which have nothing to do here. */
    {"set pagination,set confirm,set width,set height,set breakpoint,record", "", NULL,
     .run = ignore},
    {0},
};

static const struct {
    const char *title;
    const Verb *verbs;
} chapters[] = {{"Moving", moving_verbs},
                {"Choosing", choosing_verbs},
                {"Stopping", trap_verbs},
                {"Looking", showing_verbs},
                {"The rest", own_verbs}};

Console console_new(Debugger *debugger, int width)
{
    return (Console){.debugger = debugger,
                     .width = width,
                     .displays = g_ptr_array_new_with_free_func(g_free),
                     .shown_launch = G_MAXUINT};
}

void console_clear(Console *console)
{
    g_clear_pointer(&console->repeated, g_free);
    g_clear_pointer(&console->displays, g_ptr_array_unref);
}

void order_say(const Order *order, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Line) line = line_new();
    line_add(line, style, text);
    styled_add_hanging(order->out, line, 2, (Wrapping){order->console->width, BREAK_BETWEEN_WORDS});
}

bool order_number(const Order *order, const char *text, const char *what, int64_t least,
                  int64_t most, int64_t *number, GError **error)
{
    Value value;
    Number read = {0};
    if (!g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, number, NULL)) {
        if (!debugger_evaluate(order->debugger, text, &value, error))
            return false;
        bool is_whole = type_is_integer(value.type) && value_fetch(debugger_thread(order->debugger),
                                                                   value, &read) == CONTENTS_KNOWN;
        *number = is_whole ? (int64_t)read.bits : INT64_MIN;
    }
    return (*number >= least && *number <= most) ||
           error_set(error, ERROR_USAGE,
                     "%s must be a whole number from %" PRId64 " to %" PRId64 ".", what, least,
                     most);
}

GStrv split_at_commas(const char *text)
{
    g_autofree char *marked = g_strdelimit(g_strdup(text), "\n", ' ');
    int depth = 0;
    for (char *at = marked; *at; at++) {
        depth += (strchr("([", *at) != NULL) - (strchr(")]", *at) != NULL);
        if (*at == ',' && depth == 0)
            *at = '\n';
    }
    GStrv parts = g_strsplit(marked, "\n", -1);
    for (char **part = parts; *part; part++)
        g_strstrip(*part);
    return parts;
}

static void add_help(const Order *order, const Verb *verb)
{
    enum { USAGE_COLUMNS = 30 };
    g_auto(GStrv) names = g_strsplit(verb->names, ",", 3);
    g_autoptr(Line) lead = line_new();
    line_addf(lead, STYLE_ACCENT, "  %s", names[0]);
    if (names[1] && strlen(names[1]) <= strlen("bt"))
        line_addf(lead, STYLE_MUTED, ", %s", names[1]);
    line_addf(lead, STYLE_PLAIN, " %s ", verb->arguments ?: "");
    line_pad(lead, STYLE_PLAIN, USAGE_COLUMNS);
    styled_add_paragraph(order->out, lead, STYLE_PLAIN, verb->help,
                         MIN(USAGE_COLUMNS, order->console->width / 2),
                         (Wrapping){.width = order->console->width});
}

static bool help(const Order *order, GError **error)
{
    guint before = order->out->len;
    for (size_t i = 0; i < G_N_ELEMENTS(chapters); i++) {
        if (!*order->arguments)
            line_add(styled_add_line(order->out), STYLE_BOLD, chapters[i].title);
        for (const Verb *verb = chapters[i].verbs; verb->names; verb++)
            if (verb->help && strstr(verb->names, order->arguments))
                add_help(order, verb);
    }
    return order->out->len > before ||
           error_set(error, ERROR_USAGE, "There is no command \"%s\".", order->arguments);
}

static bool quit(const Order *order, G_GNUC_UNUSED GError **error)
{
    return order->console->has_quit = true;
}

static bool ignore(G_GNUC_UNUSED const Order *order, G_GNUC_UNUSED GError **error)
{
    return true;
}

/* How much of `line` spells `name`, each of whose words may be cut short; 0 if it does not. */
static size_t spelt_length(const char *line, const char *name, bool *is_exact)
{
    const char *at = line;
    for (*is_exact = true; *name; name += strspn(name, " ")) {
        at += strspn(at, " \t");
        size_t typed = strspn(at, "abcdefghijklmnopqrstuvwxyz-"), whole = strcspn(name, " ");
        if (typed == 0 || typed > whole || strncmp(at, name, typed) != 0)
            return 0;
        *is_exact &= typed == whole || name[whole] == ' ';
        at += typed;
        name += whole;
    }
    return (size_t)(at - line);
}

typedef struct {
    const Verb *verb;
    size_t length;
    bool is_exact, is_ambiguous;
    GPtrArray *names; /* of all verbs */
} Match;

static void consider(Match *match, const Verb *verb, const char *line)
{
    g_auto(GStrv) names = g_strsplit(verb->names, ",", -1);
    for (char **name = names; *name; name++) {
        bool is_exact;
        size_t length = spelt_length(line, *name, &is_exact);
        g_ptr_array_add(match->names, g_strdup(*name));
        if (length == 0 || length < match->length)
            continue;
        if (length > match->length || (is_exact && !match->is_exact))
            *match = (Match){verb, length, is_exact, false, match->names};
        else if (!match->is_exact && verb != match->verb)
            match->is_ambiguous = true;
    }
}

static bool refuse_line(const char *line, const Match *match, GError **error)
{
    g_autofree char *word =
        g_strndup(line, g_str_has_prefix(line, "info ") ? strlen(line) : strcspn(line, " \t"));
    g_ptr_array_add(match->names, NULL);
    g_autofree char *suggestion = text_suggestion(word, (const char *const *)match->names->pdata);
    if (g_str_equal(word, "set"))
        return error_set(error, ERROR_USAGE,
                         "A replay cannot be changed. Edit the code, and debug again.");
    if (match->is_ambiguous)
        return error_set(error, ERROR_USAGE,
                         "\"%s\" could be several commands. \"help\" lists them.", word);
    return error_set(error, ERROR_USAGE, "There is no command \"%s\".%s \"help\" lists them.", word,
                     suggestion);
}

static Match match_line(const char *line, GPtrArray *names)
{
    Match match = {.names = names};
    for (size_t i = 0; i < G_N_ELEMENTS(chapters); i++)
        for (const Verb *verb = chapters[i].verbs; verb->names; verb++)
            consider(&match, verb, line);
    return match;
}

bool console_knows(const char *line)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Match match = match_line(line, names);
    return match.verb && !match.is_ambiguous && strchr(" /", line[match.length]);
}

static bool run_line(Console *console, const char *line, StyledText *out, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Match match = match_line(line, names);
    if (g_str_equal(line, "info"))
        return help(&(Order){console, .arguments = "info ", .out = out}, error);
    if (!match.verb || match.is_ambiguous)
        return refuse_line(line, &match, error);
    const Verb *verb = match.verb;
    g_autofree char *rest = g_strstrip(g_strdup(line + match.length));
    Order order = {console, console->debugger, rest, .variant = verb->variant, .out = out};
    if (rest[0] == '/') {
        if (!rest[1] || !strchr("xtducf", rest[1]) || g_ascii_isalnum(rest[2]))
            return error_set(error, ERROR_USAGE, "The formats are /x, /t, /d, /u and /c.");
        order.format = (char)(rest[1] == 'f' ? 0 : rest[1]);
        order.arguments = g_strchug(rest + 2);
    }
    if (!verb->arguments && *order.arguments)
        return error_set(error, ERROR_USAGE, "\"%.*s\" takes nothing after it.",
                         (int)strcspn(verb->names, ","), verb->names);
    if (verb->arguments && g_ascii_isupper(*verb->arguments) && !*order.arguments)
        return error_set(error, ERROR_USAGE, "That needs more: %.*s %s",
                         (int)strcspn(verb->names, ","), verb->names, verb->arguments);
    console->repeated = verb->repeats ? g_strndup(line, match.length) : NULL;
    return verb->run(&order, error);
}

bool console_execute(Console *console, const char *line, StyledText *out)
{
    g_autofree char *given = g_strstrip(g_utf8_make_valid(line, -1));
    g_autofree char *earlier = g_steal_pointer(&console->repeated);
    const char *meant = *given ? given : earlier;
    g_autoptr(GError) error = NULL;
    if (!meant || *meant == '#' || run_line(console, meant, out, &error))
        return true;
    console_add_news(console, out);
    styled_add_prose(out, STYLE_BAD, error->message, 0, console->width);
    return false;
}
