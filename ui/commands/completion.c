/* Shell completion. Each shell's script (ui/manual) passes the words typed so far back to this
 * command, which answers from the table of commands, the course and the table of GPU models. */
#include "engine/base/error.h"
#include "engine/hardware/model.h"
#include "engine/report/picture_names.h"
#include "ui/commands/command.h"
#include "ui/doctor/examine.h"
#include "ui/manual/files.h"

#include <string.h>

typedef struct {
    const Invocation *call;
    const char *partial;        /* the word being completed */
    char *before;               /* "--option=", when the partial word is its value */
    const Command *command;     /* NULL until one is named in full */
    GString *name;              /* the words of a command's name so far */
    int argument_count;         /* given to the command so far */
    const GOptionEntry *option; /* that is waiting for its value */
    const char *course_folder;
    GHashTable *offered;
} Typed;

static void offer(Typed *typed, const char *word)
{
    if (g_str_has_prefix(word, typed->partial) && g_hash_table_add(typed->offered, g_strdup(word)))
        command_print(stdout, "%s%s\n", typed->before ?: "", word);
}

static void offer_choices(Typed *typed, const char *choices)
{
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    for (char **word = words; *word; word++)
        offer(typed, *word);
}

static const GOptionEntry *find_option(const Typed *typed, const char *word)
{
    const GOptionEntry *tables[] = {typed->command ? typed->command->options : NULL,
                                    typed->call->common_options};
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const GOptionEntry *option = tables[i]; option && option->long_name; option++)
            if (name[1] == '-' ? g_str_equal(name + 2, option->long_name)
                               : name[1] && name[1] == option->short_name && !name[2])
                return option;
    return NULL;
}

static void read_word(Typed *typed, const char *word)
{
    const char *value = word;
    if (!typed->option && *word == '-') {
        const GOptionEntry *option = find_option(typed, word);
        typed->option = option && option->arg != G_OPTION_ARG_NONE ? option : NULL;
        if (!typed->option || !(value = strchr(word, '=')))
            return;
        value++;
    }
    if (typed->option) {
        if (g_str_equal(typed->option->long_name, "course"))
            typed->course_folder = value;
        typed->option = NULL;
    } else if (typed->command) {
        typed->argument_count++;
    } else {
        g_string_append(typed->name, word);
        for (const Command *const *command = typed->call->commands; *command; command++)
            if (g_str_equal((*command)->name, typed->name->str))
                typed->command = *command;
        g_string_append_c(typed->name, ' ');
    }
}

static void offer_values(Typed *typed)
{
    const GOptionEntry *option = typed->option;
    if (g_str_equal(option->long_name, "device")) {
        offer_choices(typed, "auto|gpu|sim");
        for (size_t i = 0; i < gpu_model_count; i++) {
            g_autofree char *device = g_strconcat("sim:", gpu_models[i].id, NULL);
            offer(typed, device);
        }
    } else if (g_str_equal(option->long_name, "picture")) {
        for (const char *const *name = picture_names; *name; name++)
            offer(typed, *name);
    } else if (g_str_equal(option->long_name, "format")) {
        offer_choices(typed,
                      typed->command && typed->command->formats ? typed->command->formats : "text");
    }
}

static void offer_options(Typed *typed, const GOptionEntry *options)
{
    for (const GOptionEntry *option = options; option && option->long_name; option++) {
        g_autofree char *word = g_strconcat("--", option->long_name, NULL);
        if (!(option->flags & G_OPTION_FLAG_HIDDEN))
            offer(typed, word);
    }
}

static void offer_names(Typed *typed)
{
    for (const Command *const *command = typed->call->commands; *command; command++) {
        if (!*(*command)->name || !g_str_has_prefix((*command)->name, typed->name->str))
            continue;
        const char *rest = (*command)->name + typed->name->len;
        g_autofree char *word = g_strndup(rest, strcspn(rest, " "));
        offer(typed, word);
    }
}

/* What the next argument is called in the command's usage: "LAB", for "LAB [FILE]" at first. */
static char *next_argument(const Typed *typed)
{
    g_auto(GStrv) words = g_strsplit(typed->command->arguments ?: "", " ", -1);
    int count = (int)g_strv_length(words);
    if (count == 0 || (typed->argument_count >= count && !strstr(words[count - 1], "...")))
        return g_strdup("");
    return g_strstrip(
        g_strdelimit(g_strdup(words[MIN(typed->argument_count, count - 1)]), "[].", ' '));
}

static void offer_arguments(Typed *typed)
{
    g_autofree char *argument = next_argument(typed);
    g_autoptr(Course) course = course_open(typed->course_folder, NULL);
    if (strchr(argument, '|'))
        offer_choices(typed, argument);
    if (g_str_equal(argument, "TOPIC"))
        for (const Examination *examination = examinations; examination->name; examination++)
            offer(typed, examination->name);
    if (course && g_str_equal(argument, "LAB"))
        for (guint i = 0; i < course->labs->len; i++)
            offer(typed, ((Lab *)course->labs->pdata[i])->id);
    if (course && g_str_equal(argument, "CHAPTER"))
        for (guint i = 0; i < course->chapters->len; i++)
            offer(typed, ((Chapter *)course->chapters->pdata[i])->id);
}

static void complete(const Invocation *call, char **words)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Typed typed = {.call = call, .name = name, .offered = offered};
    for (; words[1]; words++)
        read_word(&typed, words[0]);
    typed.partial = words[0];

    const char *equals = *typed.partial == '-' ? strchr(typed.partial, '=') : NULL;
    if (equals && (typed.option = find_option(&typed, typed.partial))) {
        typed.before = g_strndup(typed.partial, equals + 1 - typed.partial);
        typed.partial = equals + 1;
    }
    if (typed.option) {
        offer_values(&typed);
    } else if (*typed.partial == '-') {
        offer_options(&typed, typed.command ? typed.command->options : NULL);
        offer_options(&typed, call->common_options);
        offer(&typed, "--help");
    } else if (typed.command) {
        offer_arguments(&typed);
    } else {
        offer_names(&typed);
    }
    g_free(typed.before);
}

static int run(const Invocation *call, GError **error)
{
    if (*call->passed_on) {
        complete(call, call->passed_on);
        return 0;
    }
    g_autofree char *name = g_strconcat("completion.", call->arguments[0], NULL);
    const char *script = manual_file(name);
    if (!script) {
        error_set(error, ERROR_USAGE, "name a shell: bash, zsh or fish.");
        return COMMAND_FAILED;
    }
    fputs(script, stdout);
    return 0;
}

const Command completion_command = {
    .name = "completion",
    .arguments = "bash|zsh|fish",
    .summary = "Print a script that makes the Tab key complete commands and labs",
    .details = "An installed Warpbook has these already. Otherwise add a line such as\n"
               "source <(warpbook completion bash) to your shell's start-up file.",
    .max_arguments = 1,
    .run = run,
};
