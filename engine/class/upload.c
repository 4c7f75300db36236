#include "engine/class/upload.h"

#include <math.h>

static bool has_verdict(const Student *student, Verdict verdict)
{
    for (guint i = 0; i < student->submissions->len; i++)
        if (g_array_index(student->submissions, Submission, i).verdict == verdict)
            return true;
    return false;
}

UploadCell upload_cell(const Class *class, const Student *student)
{
    const Roster *roster = class->roster;
    if (!student->row || roster->origin == ORIGIN_FOLDER)
        return (UploadCell){CELL_NONE, "", NAN};
    double points = class_points(class);
    double scale = roster->worth > 0 && points > 0 ? roster->worth / points : 1;
    UploadCell cell = {.old = row_cell(student->row, roster->grade_column),
                       .grade = round(student_total(student) * scale * 100) / 100};
    g_autofree char *spelt = g_strdelimit(g_strdup(cell.old), ",", '.');
    char *end;
    double old = g_ascii_strtod(spelt, &end);
    bool is_empty = !*spelt || g_str_equal(spelt, "-");
    bool was_checked = has_verdict(student, VERDICT_PASSED) || has_verdict(student, VERDICT_FAILED);
    if (!is_empty && end == spelt)
        cell.fate = CELL_EXCUSED;
    else if (isnan(cell.grade) || !(was_checked || (is_empty && class->zeroes_missing)))
        cell.fate = CELL_UNCHECKED;
    else if (is_empty)
        cell.fate = CELL_FILLED;
    else
        cell.fate = old == cell.grade ? CELL_SAME : CELL_REPLACED;
    return cell;
}
