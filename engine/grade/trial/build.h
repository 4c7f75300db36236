/* A file compiled for one GPU model, with the constants that it defines. */
#pragma once

#include "engine/compile/compile.h"
#include "engine/grade/spec/spec.h"

typedef struct {
    Program *program;
    int64_t *constants;   /* as the spec lists them */
    GPtrArray *variables; /* the PTX names of its __device__ variables */
} Build;

/* `constants` are the lab's. Fails as compile_kernels does. */
Build *build_new(const CompileRequest *request, const GPtrArray *constants, Findings *findings,
                 GError **error);
void build_free(void *pointer);
