/* Grades one file against one lab, in a disposable worker process: a fault poisons a CUDA context,
 * and a hung kernel can only be killed. The caller must have one thread and must not have started
 * CUDA, because the worker is a fork of it. Any number of jobs may run at once. */
#pragma once

#include "engine/grade/trial/request.h"
#include "engine/host/run.h"
#include "engine/report/report.h"

/* JSON readers keep whole numbers up to here exact. */
#define GRADE_MAX_SEED ((UINT64_C(1) << 53) - 1)

/* A fresh seed, short enough to type. */
uint64_t grade_random_seed(void);

typedef struct GradeJob GradeJob;

/* Never fails: trouble in starting comes back as the job's report. */
GradeJob *grade_start(const GradeRequest *request);

/* Runs a program of the user's own instead, for as long as that takes: see worker/own_program.h. */
GradeJob *grade_start_program(const RunRequest *request);

/* Grades the lab's solution on the simulated model of `report`, to compare the two. NULL when the
 * course does not include it. */
GradeJob *grade_start_solution(const Lab *lab, const Report *report);

/* Readable whenever grade_poll has something to do, a passed time limit included. */
int grade_fd(const GradeJob *job);

/* Takes what the worker has sent, without blocking. True once the job has finished. */
bool grade_poll(GradeJob *job);

GradeProgress grade_progress(const GradeJob *job);

/* The verdict on correctness, once that has come and while the model still works out the time or a
 * failure is being explained. The caller gets it once, and frees it. Otherwise NULL. */
Report *grade_take_provisional(GradeJob *job);

/* Waits for the job if need be, frees it and gives its report, which is never NULL. */
Report *grade_finish(GradeJob *job);

/* Kills the worker with all that it started, and frees the job. */
void grade_cancel(GradeJob *job);

/* grade_start, then grade_finish. */
Report *grade(const GradeRequest *request);
