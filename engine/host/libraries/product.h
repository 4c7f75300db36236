/* Every cuBLAS routine here is one product, C = alpha A B + beta C, of column-major operands. A
 * vector is a matrix of one row, whose leading dimension is its stride. */
#pragma once

#include "engine/array/element.h"
#include "engine/host/memory/region.h"

typedef struct {
    const char
        *name; /* of the parameter; NULL for the number 1, and for a result that is a number */
    Address address;
    int64_t rows, columns, leading; /* as stored */
    bool transposed;
    ElementType type;
    Region region; /* once it has been located; empty for what is not in the GPU's reach */
} BlasOperand;

typedef struct {
    BlasOperand a, b, c;
    int64_t m, n, k;
    double alpha, beta;
    bool root; /* take the square root of the result */
    bool tf32; /* floats may go through the Tensor Cores */
} BlasProduct;

/* Computes in double precision and rounds once. Gives C packed, in its own type, or NULL if the
 * run was stopped meanwhile. The caller frees it. */
void *blas_product_compute(Memory *memory, const BlasProduct *p);

/* Has the vendor's own library compute C in place, if the device has one and it suits. */
bool blas_product_run_on_device(Memory *memory, const BlasProduct *p, double *seconds);

LibraryLoad blas_product_load(const GpuModel *model, const BlasProduct *p);

/* Gives the elements of C their labels, once it has been written: see memory/labels.h. */
void blas_product_label(Memory *memory, Origin origin, const BlasProduct *p);
