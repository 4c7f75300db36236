/* Matrix products by cuBLAS, which is loaded from the toolkit when first needed. */
#include "engine/base/error.h"
#include "engine/compile/toolkit.h"
#include "engine/gpu/internal.h"

enum { CUDA_R_32F = 0, CUDA_R_16F = 2, CUDA_R_8I = 3, CUDA_R_32I = 10, CUDA_R_16BF = 14 };
enum { CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32I = 72, CUBLAS_COMPUTE_32F_FAST_TF32 = 77 };
enum { CUBLAS_GEMM_DEFAULT = -1 };

// clang-format off
#define BLAS_FUNCTIONS(X)                                                                        \
    X(int, cublasCreate_v2, (void **))                                                           \
    X(int, cublasDestroy_v2, (void *))                                                           \
    X(const char *, cublasGetStatusString, (int))                                                \
    X(int, cublasGemmEx, (void *, int, int, int, int, int, const void *, DevicePtr, int, int,    \
                          DevicePtr, int, int, const void *, DevicePtr, int, int, int, int))
// clang-format on

static struct {
    BLAS_FUNCTIONS(LIBRARY_MEMBER)
} blas;

static const struct {
    int input, sum, compute;
} gemm_types[] = {
    [GEMM_F32] = {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    [GEMM_TF32] = {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
    [GEMM_F16] = {CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    [GEMM_BF16] = {CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    [GEMM_I8] = {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I},
};

/* `sentence` has a place for the reason. */
static bool check(int status, const char *sentence, GError **error)
{
    return status == 0 ||
           error_set(error, ERROR_UNAVAILABLE, sentence, blas.cublasGetStatusString(status));
}

bool blas_start(RealGpu *gpu, GError **error)
{
    if (gpu->blas)
        return true;
    const Toolkit *toolkit = toolkit_find(error);
    if (!toolkit)
        return false;
    g_autofree char *path = toolkit_library(toolkit, "cublas");
    if (!path)
        return error_set(error, ERROR_UNAVAILABLE,
                         "this needs cuBLAS, which the toolkit in %s lacks", toolkit->root);
    return library_load(path, BLAS_FUNCTIONS(LIBRARY_NAME), &blas, error) &&
           check(blas.cublasCreate_v2(&gpu->blas), "cuBLAS cannot start: %s", error);
}

/* cuBLAS is column-major. It reads our matrices as their transposes, so it is asked for B' A'. */
bool blas_queue(RealGpu *gpu, const Gemm *gemm, GError **error)
{
    float real[] = {gemm->alpha != 0 ? gemm->alpha : 1, gemm->beta};
    int32_t whole[] = {(int32_t)real[0], (int32_t)real[1]};
    const void *alpha = gemm->type == GEMM_I8 ? (void *)&whole[0] : &real[0];
    const void *beta = gemm->type == GEMM_I8 ? (void *)&whole[1] : &real[1];
    int input = gemm_types[gemm->type].input;
    int output = gemm->narrow_output ? input : gemm_types[gemm->type].sum;
    int a_row = gemm->transpose_a ? gemm->m : gemm->k;
    int b_row = gemm->transpose_b ? gemm->k : gemm->n;
    return check(blas.cublasGemmEx(gpu->blas, gemm->transpose_b, gemm->transpose_a, gemm->n,
                                   gemm->m, gemm->k, alpha, gemm->b, input, b_row, gemm->a, input,
                                   a_row, beta, gemm->c, output, gemm->n,
                                   gemm_types[gemm->type].compute, CUBLAS_GEMM_DEFAULT),
                 "cuBLAS cannot multiply these matrices: %s", error);
}

void blas_stop(RealGpu *gpu)
{
    if (gpu->blas && gpu_select(gpu, 0) == CUDA_SUCCESS)
        blas.cublasDestroy_v2(gpu->blas);
}
