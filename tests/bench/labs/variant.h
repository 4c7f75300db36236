/* A variant is one answer to a lab: its starter, its solution, or a file of right/ or wrong/. */
#pragma once

#include "engine/course/course.h"
#include "engine/report/report.h"

typedef enum {
    STAGE_SIMULATOR, /* graded on the simulated H100 */
    STAGE_MODEL,     /* the speed check's work, at its full size, on the simulator */
    STAGE_GPU,       /* graded on the GPU */
    STAGE_COUNT,
} Stage;

typedef struct {
    const Lab *lab;
    char *name; /* such as "wrong/no-padding" */
    char *path;
    int speed_checks;             /* of the lab */
    bool has_baseline;            /* they time kernels, rather than judge a figure of a program */
    Report *reports[STAGE_COUNT]; /* NULL for a stage that it has not been through */
} Variant;

/* Those of every lab that needs one GPU, lab by lab, each lab's starter and solution first. */
GPtrArray *variants_list(const Course *course);

/* Puts the variants that are fit for the stage through it. Reports are kept in `folder`, and one
 * that is there already is used again. A worker is given up after `patience` seconds. */
void stage_run(Stage stage, GPtrArray *variants, const char *folder, int patience);

/* Reads the reports that `folder` has of the stage. */
void stage_load(Stage stage, GPtrArray *variants, const char *folder);

/* The first speed check that gave a figure, or NULL. */
const Check *speed_check_of(const Report *report);

/* What the variant cost in a stage, where less is better: its time, or the inverse of the figure
 * that a program is judged by. 0 when the stage gave none. */
double variant_cost(const Variant *variant, Stage stage);

/* Whether it passed or failed as its name promises, on every device that graded it. */
bool variant_is_as_expected(const Variant *variant);

/* Writes the page of results, and what a learner is told on passing each lab. */
bool results_write(const GPtrArray *variants, const char *course_folder, GError **error);
