/* What release 086a969 stored opens whole, and its labs grade as they did. record.sh made the files
 * with that release's own program. */
#include "engine/workspace/workspace.h"
#include "tests/support/folder.h"
#include "tests/support/test.h"

#include <jansson.h>

#define RECORDING SOURCE_DIR "/tests/release/086a969"
#define AS_LEARNER " --course course --workspace workspace"

/* Wording may improve, a model may be corrected, and counts depend on the toolkit. Such fields must
 * stay, but may hold something else. */
static bool may_change(const char *field)
{
    static const char *const fields[] = {"message",  "advice",   "confinement", "value",
                                         "launches", "timeline", "count",       NULL};
    return g_strv_contains(fields, field);
}

/* A finding's indices now follow the array's declared shape, which the release did not know. */
static bool names_same_array(json_t *then, json_t *now, const char *where)
{
    const char *old = json_string_value(then);
    return old && g_str_has_suffix(where, ".variable") &&
           strncmp(old, json_string_value(now), strcspn(old, "[") + 1) == 0;
}

/* Today's may have more fields. Where values may change it may also have longer lists. */
static void assert_kept(json_t *then, json_t *now, bool same_values, const char *where)
{
    if (!now ||
        (json_typeof(then) != json_typeof(now) && !(json_is_number(then) && json_is_number(now))))
        fail_msg("%s is gone, or has another type", where);
    const char *field;
    size_t index;
    json_t *part;
    json_object_foreach(then, field, part)
    {
        g_autofree char *inside = g_strdup_printf("%s.%s", where, field);
        assert_kept(part, json_object_get(now, field), same_values && !may_change(field), inside);
    }
    json_array_foreach(then, index, part)
    {
        g_autofree char *inside = g_strdup_printf("%s[%zu]", where, index);
        assert_kept(part, json_array_get(now, index), same_values, inside);
    }
    bool is_same = json_is_array(then) ? json_array_size(then) == json_array_size(now)
                                       : json_is_object(then) || json_equal(then, now);
    if (same_values && !is_same && !names_same_array(then, now, where))
        fail_msg("%s was %s, and is now %s", where, json_dumps(then, JSON_ENCODE_ANY),
                 json_dumps(now, JSON_ENCODE_ANY));
}

static void assert_prints(const char *folder, const char *command, json_t *recorded, int status)
{
    g_auto(Outcome) outcome = {0};
    folder_run(folder, &outcome, command);
    json_t *printed = json_loads(outcome.out, 0, NULL);
    assert_kept(recorded, printed, true, command);
    assert_int_equal(outcome.status, status);
    json_decref(printed);
}

static void assert_succeeds(const char *folder, const char *command, const char *words)
{
    g_auto(Outcome) outcome = {0};
    folder_run(folder, &outcome, command);
    g_autofree char *said = g_strconcat(outcome.out, outcome.err, NULL);
    if (outcome.status != 0)
        fail_msg("%s: %s", command, said);
    assert_contains(said, words);
}

static Scratch *copy_of_recording(void)
{
    Scratch *folder = folder_new();
    assert_succeeds(folder,
                    "cp -R '" RECORDING "/.' . && chmod -R u+w . && ln -s '" RECORDING "' recorded",
                    "");
    return folder;
}

TEST(its_labs_give_the_same_reports)
{
    enum { ANSWERS = 21 };
    g_autoptr(Scratch) folder = copy_of_recording();
    g_autofree char *text = folder_read(folder, "reports.jsonl");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    assert_int_equal(g_strv_length(lines), ANSWERS);
    for (char **line = lines; *line; line++) {
        json_t *entry = json_loads(*line, 0, NULL), *report;
        const char *answer, *lab;
        int status;
        assert_int_equal(json_unpack(entry, "{ssso}", "answer", &answer, "report", &report), 0);
        assert_int_equal(json_unpack(report, "{sssi}", "lab", &lab, "exit_status", &status), 0);
        g_autofree char *command = g_strdup_printf(
            "warpbook check %s %s --course course --device sim --seed 7 --format json", lab,
            answer);
        assert_prints(folder, command, report, status);
        json_decref(entry);
    }
}

TEST(its_workspace_keeps_all_progress)
{
    g_autoptr(Workspace) workspace = workspace_open(RECORDING "/workspace", NULL);
    assert_non_null(workspace);
    g_autoptr(Progress) passed = workspace_progress(workspace, SUBJECT_LAB, "vector-add");
    assert_int_equal(passed->attempts->len, 2);
    const Attempt *first = passed->attempts->pdata[0], *second = passed->attempts->pdata[1];
    assert_string_equal(first->diagnoses->pdata[0], "input-changed");
    assert_true(g_file_test(first->source_path, G_FILE_TEST_IS_REGULAR));
    assert_true(second->status == STATUS_PASSED && second->score == 10 && second->seed == 7);
    assert_true(second->flops == 3001 && second->modelled_seconds > 0 && second->roofline.model);

    g_autoptr(Progress) begun = workspace_progress(workspace, SUBJECT_LAB, "stencil");
    assert_true(!begun->passed && begun->solution_seen && begun->hints->len == 2);
    g_autoptr(Progress) chapter = workspace_progress(workspace, SUBJECT_CHAPTER, "cpu-vs-gpu");
    const Answer *answer = g_hash_table_lookup(chapter->answers, "one-thread");
    assert_true(chapter->read && answer && g_str_equal(answer->reply, "B"));
    g_autofree char *page = workspace_recall(workspace, "chapter");
    assert_string_equal(page, "cpu-vs-gpu");
}

TEST(work_goes_on_in_its_workspace_and_nothing_is_lost)
{
    g_autoptr(Scratch) folder = copy_of_recording();
    json_t *list = json_load_file(RECORDING "/list.json", 0, NULL);
    assert_prints(folder, "warpbook list --format json" AS_LEARNER, list, 0);
    json_decref(list);
    assert_succeeds(folder,
                    "warpbook edit stencil --path" AS_LEARNER
                    " && diff -r recorded/workspace workspace",
                    "stencil.cu");
    assert_succeeds(folder,
                    "warpbook check stencil --device sim --seed 7" AS_LEARNER "; test $? = 1",
                    "0.58 of 10");
    assert_succeeds(folder, "warpbook hint stencil" AS_LEARNER, "");

    /* The third hint is a new one, so the first two are still known by their keys. */
    assert_succeeds(
        folder, "grep -o '\"key\".*' workspace/progress/labs/stencil.jsonl | sort -u | wc -l", "3");
    assert_succeeds(
        folder, "! diff -r recorded/workspace workspace | grep -e '^<' -e '^Only in recorded'", "");
}

TEST(grading_carries_on_in_its_results)
{
    const char *grade = "warpbook grade class --out graded --lab vector-add,stencil --course "
                        "course --device sim --allow-unconfined";
    g_autoptr(Scratch) folder = copy_of_recording();
    assert_succeeds(folder, grade, "");
    assert_succeeds(folder,
                    "cmp recorded/graded/grades.csv graded/grades.csv && cmp "
                    "recorded/graded/state/run.json graded/state/run.json",
                    "");
    /* These numbers come from the recorded seed. */
    assert_succeeds(folder, "cat graded/feedback/李雷.txt", "from -0.599026 to -0.0631815");

    assert_succeeds(folder, "cp course/labs/stencil/solution.cu class/李雷/stencil.cu", "");
    assert_succeeds(folder, grade, "Files to check: 1. Checked before: 3.");
    assert_succeeds(folder, "cat graded/grades.csv", "李雷,0,10,10");
    assert_succeeds(folder, "! diff -rq recorded/graded graded | grep '^Only in recorded'", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_labs_give_the_same_reports),
        cmocka_unit_test(its_workspace_keeps_all_progress),
        cmocka_unit_test(work_goes_on_in_its_workspace_and_nothing_is_lost),
        cmocka_unit_test(grading_carries_on_in_its_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
