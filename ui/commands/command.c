#include "ui/commands/command.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"

void command_print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = text_printable(text);
    fputs(shown, stream);
}

Wrapping command_wrapping(FILE *stream)
{
    enum { NARROWEST = 40, WIDEST = 100 };
    int width = stream_width(stream);
    return (Wrapping){CLAMP(width, NARROWEST, WIDEST), BREAK_BETWEEN_WORDS};
}

char *command_own_course(const Invocation *call)
{
    return call->course_folder ? g_strdup(call->course_folder)
                               : paths_find_above("content/course.lua");
}
