#include "tests/support/lab.h"
#include "engine/grade/worker/grading.h"

#include "engine/report/text.h"
#include "tests/support/folder.h"

Report *grade_texts(const char *script, const char *source, GradeRequest request,
                    const char *const *more)
{
    g_autoptr(Scratch) folder = folder_new();
    folder_write(folder, "lab.lua", script);
    for (; more && *more; more += 2)
        folder_write(folder, more[0], more[1]);
    request.lab = &(Lab){.id = "test", .folder = folder, .points = -1};
    request.file = "answer.cu";
    request.source = source;
    request.device = request.device ? request.device : "sim";
    /* Without a worker where that is safe, so that the leak checker sees the grader. */
    bool in_process = g_str_has_prefix(request.device, "sim") && request.time_limit == 0;
    return in_process ? session_grade(&request, folder, (Onlooker){0}) : grade(&request);
}

char *report_as_text(const Report *report)
{
    return report_to_text(report, 1000);
}
