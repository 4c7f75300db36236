/* warpbook, with no command: the workbook. */
#include "engine/choice/choice.h"
#include "ui/commands/command.h"
#include "ui/workbook/app.h"

static int run(const Invocation *call, GError **error)
{
    DeviceChoice choice;
    if (!device_choice_parse(call->device, &choice, error))
        return COMMAND_FAILED;
    g_autoptr(Course) course = course_open(call->course_folder, error);
    g_autoptr(Workspace) workspace = course ? workspace_open(call->workspace_folder, error) : NULL;
    return workspace ? app_run(course, workspace, call->device, error) : COMMAND_FAILED;
}

const Command workbook_command = {
    .name = "",
    .arguments = "",
    .summary = "Open the workbook where you left off",
    .run = run,
};
