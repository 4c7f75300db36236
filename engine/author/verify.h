/* Proves that a lab's script tells right answers from wrong ones. */
#pragma once

#include "engine/course/course.h"

/* A GPU may put a modelled figure, such as a ratio of times, this much higher or lower. */
#define MODEL_ERROR 0.1

typedef enum {
    REMARK_HOLDS,   /* something was proved */
    REMARK_WARNING, /* worth a look, such as a mutant that survived */
    REMARK_PROBLEM, /* the lab is at fault */
    REMARK_BROKEN,  /* the same, so that it cannot be graded at all */
    REMARK_UNABLE,  /* it could not be tried on this machine */
} RemarkKind;

typedef struct {
    const char *device; /* as for --device */
    int seeds;          /* on which the solution must pass */
    bool mutants;
    bool is_quick;   /* a wrong answer is modelled only if its stated reason is a speed check */
    bool is_untimed; /* none is modelled, and those that only the model would fail are left out */
    void (*remark)(void *context, RemarkKind kind, const char *text);
    bool (*interrupted)(void);
    void *context;
} VerifyOptions;

void verify_lab(const Lab *lab, const VerifyOptions *options);
