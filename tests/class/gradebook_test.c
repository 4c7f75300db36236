/* Over generated classes in every layout, each point reaches its author and no other cell of the
 * gradebook changes. The classes share three answers, so few checks run. */
#include "engine/class/table.h"
#include "engine/confine/confine.h"
#include "tests/support/course.h"
#include "tests/support/test.h"

#define GRADE "warpbook grade --course c --device sim --lab twice --out o "

typedef enum {
    CANVAS,
    CANVAS_SPLIT_NAMES,
    LOGINS,
    CLASSROOM,
    MOODLE,
    MOODLE_FLAT,
    MOODLE_TEAMS,
    LAYOUT_COUNT
} Layout;
enum { PEOPLE = 12, TEAM_SIZE = 3, SEEDS = 3 };

static const struct {
    const char *name, *grade;
} answers[] = {{"right", "20"}, {"half", "10"}, {"wrong", "0"}, {NULL, NULL}};

typedef struct {
    const char *first, *last, *old;
    int id, answer;
} Person;

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

/* Names repeat, and ids overlap with the numbers of teams. */
static void make_people(Person *people, Layout layout, GRand *random)
{
    static const char *const firsts[] = {"Ann", "Zoë", "小明"}, *const lasts[] = {"Lee", "Müller",
                                                                                  "de la Cruz"};
    static const char *const olds[] = {"", "", "", "EX", "8.5", "0"};
    int shift = g_rand_int_range(random, 0, PEOPLE);
    for (int i = 0; i < PEOPLE; i++) {
        people[i] = (Person){PICK(random, firsts), PICK(random, lasts), PICK(random, olds),
                             1 + (i + shift) % PEOPLE,
                             i ? g_rand_int_range(random, 0, G_N_ELEMENTS(answers)) : 0};
        if (layout == MOODLE_TEAMS)
            people[i].answer = people[i - i % TEAM_SIZE].answer;
    }
}

static char *gradebook_of(const Person *people, Layout layout)
{
    GString *book =
        g_string_new(layout >= MOODLE ? "Identifier,Full name,Group,Quiz,Maximum Grade,Lab\n"
                     : layout == CANVAS_SPLIT_NAMES
                         ? "LastName,FirstName,ID,SIS Login ID,Quiz,Lab\nPoints Possible,,,,5,20\n"
                         : "Student,ID,SIS Login ID,Section,Quiz,Lab\nPoints Possible,,,,5,20\n");
    for (int i = 0; i < PEOPLE; i++) {
        const Person *p = &people[i];
        if (layout >= MOODLE)
            g_string_append_printf(book, "Participant %d,%s %s,Team %d,3,20", p->id, p->first,
                                   p->last, 1 + i / TEAM_SIZE);
        else if (layout == CANVAS_SPLIT_NAMES)
            g_string_append_printf(book, "%s,%s,%d,u%d,3", p->last, p->first, p->id, p->id);
        else
            g_string_append_printf(book, "\"%s, %s\",%d,u%d,A,3", p->last, p->first, p->id, p->id);
        g_string_append_printf(book, ",%s\r\n", p->old);
    }
    return g_string_free(book, FALSE);
}

static char *path_of(const Person *p, int team, Layout layout)
{
    switch (layout) {
    case LOGINS: return g_strdup_printf("U%d/", p->id);
    case CLASSROOM: return g_strdup_printf("hw-1-u%d/", p->id);
    case MOODLE:
        return g_strdup_printf("%s %s_%d_assignsubmission_file/", p->first, p->last, p->id);
    case MOODLE_FLAT:
        return g_strdup_printf("%s %s_%d_assignsubmission_file_", p->first, p->last, p->id);
    case MOODLE_TEAMS: return g_strdup_printf("Team %d_%d_assignsubmission_file/", team, team);
    default: return g_strdup_printf("%s%s_%d_%d_", p->last, p->first, p->id, PEOPLE - p->id);
    }
}

static char *hand_in(const Person *people, Layout layout, GRand *random)
{
    static const char *const packings[] = {"cp twice.cu \"$p\"twice.cu",
                                           "zip -q \"$p\"hw.zip twice.cu",
                                           "tar czf \"$p\"hw.tar.gz ./twice.cu"};
    GString *script = g_string_new("set -e; rm -rf s\n");
    for (int i = 0; i < PEOPLE; i++) {
        const char *answer = answers[people[i].answer].name;
        g_autofree char *path = path_of(&people[i], 1 + i / TEAM_SIZE, layout);
        if (answer)
            g_string_append_printf(script,
                                   "p='s/%s'; mkdir -p \"${p%%/*}\"; cp answers/%s twice.cu; %s\n",
                                   path, answer, PICK(random, packings));
    }
    g_string_append(script, GRADE "s --roster book.csv --column Lab");
    return g_string_free(script, FALSE);
}

static void check_upload(const char *folder, const Person *people, Layout layout)
{
    g_autofree char *text = folder_read(folder, layout >= MOODLE ? "o/moodle.csv" : "o/canvas.csv");
    g_autoptr(Table) upload = table_parse(text, ',');
    int id_column = row_find(upload->pdata[0], "id|identifier");
    int quiz = row_find(upload->pdata[0], "quiz"), lab = row_find(upload->pdata[0], "lab");
    for (const Person *p = people; p < people + PEOPLE; p++) {
        g_autofree char *id =
            g_strdup_printf("%s%d", layout >= MOODLE ? "Participant " : "", p->id);
        const char *cell = p->old, *earned = answers[p->answer].grade;
        for (guint i = 1; i < upload->len; i++) {
            if (!g_str_equal(row_cell(upload->pdata[i], id_column), id))
                continue;
            cell = row_cell(upload->pdata[i], lab);
            assert_string_equal(row_cell(upload->pdata[i], quiz), quiz < 0 ? "" : "3");
        }
        if (!g_str_equal(cell, earned && !g_str_equal(p->old, "EX") ? earned : p->old))
            fail_msg("layout %d: the cell of %s is wrong in\n%s", layout, id, text);
    }
}

TEST(each_point_reaches_its_author_and_nothing_else_changes)
{
    g_autoptr(Scratch) folder = small_course_new();
    g_auto(Outcome) run = {0};
    for (guint32 seed = 0; seed < SEEDS * LAYOUT_COUNT; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Layout layout = seed % LAYOUT_COUNT;
        Person people[PEOPLE];
        make_people(people, layout, random);
        g_autofree char *book = gradebook_of(people, layout),
                        *script = hand_in(people, layout, random);
        folder_write(folder, "book.csv", book);
        course_run(folder, &run, script);
        if (run.status != 0)
            fail_msg("seed %u: %s", seed, run.err);
        check_upload(folder, people, layout);
    }
}

#define CANVAS_BOOK "printf 'Student,ID,SIS Login ID,Lab\\nPoints Possible,,,10\\n"

TEST(what_is_in_doubt_is_said)
{
    /* What is set up, the options, and what must be printed. Ann has always handed in. */
    static const char *const cases[][3] = {
        {CANVAS_BOOK "Ann,1,,7\\nBo,2,,8.5' >r", "--column Lab",
         "Ann has 7 in the gradebook, which the upload replaces with 10.\n  - Bo keeps the "
         "gradebook's 8.5."},
        {CANVAS_BOOK "Ann,1,,\\nBo,2,,EX' >r", "--column Lab --zero-missing",
         "Empty cells filled: 1. Grades replaced: 0. Already right: 0. Left alone: 1."},
        {CANVAS_BOOK "Ann,1,a,\\nAnn,2,b,' >r", "", "could belong to 2 students"},
        {"hand right s/a/twice.cu;" CANVAS_BOOK "Ann,1,a,' >r", "", "2 hand-ins could be"},
        {CANVAS_BOOK "Ann,1,,\\nBo,1.2E+5,,' >r", "", "Bo has no usable id"},
        {"hand right s/team_2_9_twice.cu;" CANVAS_BOOK "Bo,2,,' >r", "", "to Bo alone"},
        {"hand right s/anon_00002_9_twice.cu;" CANVAS_BOOK "Ann,1,,\\nBo,2,,' >r", "",
         "anon_00002 is not in the roster"},
        {"hand right s/Cy_2_assignsubmission_file/twice.cu; printf 'Identifier,Full "
         "name,Grade,Maximum Grade\\nParticipant 2,Bo,,10' >r",
         "", "has the number of Bo"},
        {"printf 'Identifier,Full name,Status,Grade,Maximum Grade\\nParticipant 2,Ann,2 days "
         "late,,10' >r",
         "", "Marked late"},
        {"mkdir s/bo; touch s/bo/hw.rar; echo student >r; ls s >>r", "",
         "bo, twice, missing: There is no twice.cu among: hw.rar"},
        {"mkdir s/bo; echo x >s/bo/hw.tgz; echo student >r; ls s >>r", "", "hw.tgz is damaged"},
        {"printf 'student\\nann\\nTotal' >r", "", ": 1 student,"},
        {"printf 'identifier,github_username\\nAnn A,ann\\nBo B,' >r", "", "Bo B has no usable id"},
        {"printf 'student\\nann\\nM\\374ller' >r", "", "r is not UTF-8"},
        {CANVAS_BOOK "Ann,1,,\\nM\\374ller,2,,' >r", "--encoding windows-1252", "Müller was not"},
        {"zip -q r.zip answers/right; mv r.zip r", "", "Save As > CSV UTF-8"},
    };
    g_autoptr(Scratch) folder = small_course_new();
    g_auto(Outcome) run = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command =
            g_strdup_printf("rm -rf s; hand right s/Ann/twice.cu; %s;" GRADE "s --roster r %s 2>&1",
                            cases[i][0], cases[i][1]);
        course_run(folder, &run, command);
        assert_contains(run.out, cases[i][2]);
    }
}

int main(void)
{
    if (confine_level() != CONFINE_FULL)
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_point_reaches_its_author_and_nothing_else_changes),
        cmocka_unit_test(what_is_in_doubt_is_said),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
