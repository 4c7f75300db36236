/* Why a case failed: the smallest case that fails in the same way, and for some wrong elements who
 * stored them and what from. Of the lab's solution it holds only the input elements that it read.
 */
#pragma once

#include "engine/report/codec.h"

typedef struct {
    uint64_t row, column, rows, columns;
} Box;

/* Some elements of an input. */
typedef struct {
    uint64_t count;
    char *words;       /* such as "row 0 of a" */
    GArray *boxes;     /* Box; only the first, if there are very many */
    GPtrArray *values; /* strings, box by box and row by row; empty if there are many */
} WhyPart;

typedef struct {
    char *name;
    uint64_t rows, columns; /* a 1D array has one row */
    bool differs;
    WhyPart yours, right;
} WhyInput;

typedef struct {
    char *file;
    int line, called_from;
    char *kernel; /* NULL for a step of host code, which has no thread */
    Dim3 block, thread;
    char *text; /* whole sentences */
} WhyStep;

typedef struct {
    char *name;        /* such as "c[0][0]" */
    char *message;     /* its value, and the right one */
    char *summary;     /* whole sentences */
    WhyStep *store;    /* NULL if nothing stored it */
    GPtrArray *inputs; /* WhyInput: those that either side used */
    char *route_title; /* NULL without a route */
    GPtrArray *route;  /* WhyStep: the way of one telling input element */
} WhyElement;

typedef struct {
    char *name;    /* NULL if there is no such case */
    char *choice;  /* as for --case */
    char *options; /* of `check`, to run it again */
    char *message;
    bool whole_numbers;
} WhyCase;

typedef struct {
    WhyCase smallest; /* only if it is not the check's own */
    WhyCase traced;
    bool is_compared;    /* with the solution, so that the parts called `right` mean something */
    char *remark;        /* may be NULL */
    GPtrArray *elements; /* WhyElement, of the traced case */
} Why;

Why *why_new(void);
void why_free(Why *why);
WhyElement *why_add_element(Why *why);
WhyInput *why_add_input(WhyElement *element);
WhyStep *why_add_step(WhyElement *element);
void why_step_free(WhyStep *step);

void why_code(Codec codec, Why **pointer);
