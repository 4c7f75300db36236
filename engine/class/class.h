/* Grades a class: open it, run its batch here or on Slurm, then write the results. Opening and
 * writing work only from the download and the store, so however often the run in between was
 * stopped, and wherever it ran, the files come out the same. */
#pragma once

#include "engine/class/batch.h"
#include "engine/class/roster.h"
#include "engine/report/report.h"

/* Any member after `out` may be zero. */
typedef struct {
    const char *download; /* a folder or a zip file */
    const char *out;
    const char *course_folder, *device;
    const char *const *labs; /* each may list several, with commas; default: all handed in */
    const uint64_t *seed;    /* default: the one recorded in `out`, or else a new secret */
    const char *roster, *column, *encoding;
    bool zeroes_missing; /* an empty cell of the gradebook gets 0 if nothing was checked */
    bool is_one_student; /* `download` is one learner's folder */
    bool takes_any_name; /* for one lab: a student's only .cu file counts, whatever its name */
    bool allows_unconfined;
    bool runs_elsewhere; /* so this machine's GPU and confinement do not matter */
} ClassRequest;

typedef struct {
    const Lab *lab;
    double points;
} ClassLab;

typedef struct {
    Course *course;
    GArray *labs; /* ClassLab: those that are graded, in the course's order */
    bool labs_were_named, zeroes_missing;
    GPtrArray *notes;    /* sentences for the instructor's attention */
    GPtrArray *students; /* Student, by name */
    GPtrArray *strays;   /* paths in the download that are nobody's */
    Roster *roster;      /* may be NULL */
    Batch *batch;        /* the checks that have no grade yet */
    guint kept;          /* checks that an earlier run did */
    int lock;
} Class;

Class *class_open(const ClassRequest *request, GError **error);
void class_free(Class *class);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Class, class_free)

/* The report on a student's answer to lab number `index`. Where nothing was checked, it holds only
 * the reason. This also settles the submission's verdict and score. */
Report *class_settle(Class *class, Student *student, guint index);

/* Sums over the labs. A student's is NAN while any of their labs is ungraded. */
double class_points(const Class *class);
double student_total(const Student *student);

/* Writes every file of the output folder, and gives the text of the summary. */
char *class_write(Class *class, GError **error);

guint class_count(const Class *class, Verdict verdict);
