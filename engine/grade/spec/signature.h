/* The signature of a function that a lab asks for, such as "add(const float *a, int n)". */
#pragma once

#include "engine/array/element.h"
#include "engine/compile/program.h"

typedef enum { PASS_POINTER, PASS_NUMBER, PASS_TENSOR_MAP, PASS_OTHER } Passing;

typedef struct {
    char *name;
    char *type; /* as written */
    Passing passing;
    int pointer_depth;   /* 2 for "float *const *" */
    bool is_arithmetic;  /* the value, or what the pointers lead to, is one number */
    ElementType element; /* of that number */
} Parameter;

typedef struct {
    char *text; /* from the name on */
    char *name;
    char *result; /* the return type; "void" when none is written */
    int count;
    Parameter *parameters;
} Signature;

/* The error is an ERROR_USAGE. */
Signature *signature_parse(const char *text, GError **error);
/* As a compiled kernel is declared. */
Signature *signature_of_kernel(const KernelInfo *kernel, GError **error);
void signature_free(Signature *signature);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signature, signature_free)

/* How `kernel` differs in a way that would garble its arguments, as a new string; else NULL. */
char *signature_mismatch(const Signature *wanted, const KernelInfo *kernel);
