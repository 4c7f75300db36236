/* warpbook lab expand: prints the program that a file of edits stands for. */
#include "engine/author/answer.h"
#include "ui/commands/command.h"

static int run(const Invocation *call, GError **error)
{
    g_autofree char *source = answer_read(call->arguments[0], error);
    if (!source)
        return COMMAND_FAILED;
    command_print(stdout, "%s", source);
    return 0;
}

const Command lab_expand_command = {
    .name = "lab expand",
    .arguments = "FILE",
    .summary = "Print the whole code of an answer that is written as edits",
    .details = "The line numbers of a report on FILE are those of this code.",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
