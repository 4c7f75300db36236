/* The calls of cuBLAS. Each routine checks its arguments and states itself as a BlasProduct. */
#include "engine/host/api/host.h"
#include "engine/host/libraries/routine.h"
#include "engine/host/libraries/scalar.h"

#include <string.h>

typedef struct {
    Handle stream;
    bool scalars_on_device, tf32;
} BlasContext;

int blas_create(Host *host, const ResultCall *call)
{
    Handle handle = handle_new(host->handles, HANDLE_BLAS, g_new0(BlasContext, 1), g_free);
    return handle && !GIVE(host, call->result, Handle, handle) ? CUBLAS_STATUS_SUCCESS
                                                               : CUBLAS_STATUS_ALLOC_FAILED;
}

/* Destroying frees the library's workspace, which waits for the GPU. */
int blas_destroy(Host *host, const BlasContextCall *call)
{
    if (!handle_find(host->handles, HANDLE_BLAS, call->context))
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (queue_wait_gpus(host->queue, 1U << host->thread->gpu) == CALL_AGAIN)
        return CALL_AGAIN;
    handle_remove(host->handles, call->context);
    return CUBLAS_STATUS_SUCCESS;
}

int blas_configure(Host *host, const BlasContextCall *call)
{
    enum { TF32_MATH = 3 };
    BlasContext *context = handle_find(host->handles, HANDLE_BLAS, call->context);
    if (!context)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    switch (host->call) {
    case CALL_cublasSetStream_v2: context->stream = call->stream; break;
    case CALL_cublasSetPointerMode_v2: context->scalars_on_device = call->mode != 0; break;
    case CALL_cublasSetMathMode: context->tf32 = call->mode == TF32_MATH; break;
    default:
        if (GIVE(host, call->result, Handle, context->stream) != cudaSuccess)
            return CUBLAS_STATUS_INVALID_VALUE;
    }
    return CUBLAS_STATUS_SUCCESS;
}

int blas_move_matrix(Host *host, const BlasMoveCall *call)
{
    if (call->rows < 0 || call->columns < 0 || call->element_bytes <= 0 ||
        call->from_leading <= 0 || call->to_leading <= 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    uint64_t size = call->element_bytes;
    bool to_device = g_str_has_prefix(call_name(host), "cublasSet");
    int error =
        copy_rows(host, &(Copy2DCall){.to = call->to,
                                      .from = call->from,
                                      .to_pitch = call->to_leading * size,
                                      .from_pitch = call->from_leading * size,
                                      .width = call->rows * size,
                                      .rows = call->columns,
                                      .direction = to_device ? HOST_TO_DEVICE : DEVICE_TO_HOST});
    if (error == CALL_AGAIN)
        return CALL_AGAIN;
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

int blas_move_vector(Host *host, const BlasMoveCall *call)
{
    BlasMoveCall one_row = *call;
    one_row.rows = 1;
    return blas_move_matrix(host, &one_row);
}

/* The letter after "cublas" names a routine's type. */
static ElementType routine_type(const Host *host)
{
    char letter = call_name(host)[strlen("cublas")];
    return letter == 'D' ? ELEMENT_F64 : letter == 'H' ? ELEMENT_F16 : ELEMENT_F32;
}

/* Where alpha and beta are; 0 for one that the routine fixes. */
typedef struct {
    Address alpha, beta;
    ElementType type;
} Scalars;

/* One on the host is read now, into `value`. One on the device gets its `region`, for later. */
static bool take_scalar(Host *host, const BlasContext *context, Address address, ElementType type,
                        Region *region, double *value)
{
    if (!address)
        return true;
    const MemoryArea *area = area_find(host->memory, address);
    uint64_t raw;
    if (context->scalars_on_device) {
        *region = (Region){.address = address, .width = element_bytes(type), .rows = 1};
        if (!area_is_pageable(area) && region_resolve(host->memory, region, false))
            return true;
    } else if (!area_is_on_device(area) &&
               value_get(host->memory, &raw, address, element_bytes(type))) {
        element_load(type, &raw, value, 1);
        return true;
    }
    reporter_error(
        host->reporter, FINDING_INVALID_CALL,
        "They are pointers: to host variables, unless cublasSetPointerMode says otherwise.",
        "%s cannot read alpha or beta.", call_name(host));
    return false;
}

static const char refusal_advice[] =
    "Nothing was computed. cuBLAS is column-major: a leading dimension is the distance "
    "between two columns, so it is at least the number of rows as stored.";

/* In these two, `sentence` has a place for the routine's name. */
static int refuse(Host *host, const char *sentence)
{
    reporter_error(host->reporter, FINDING_INVALID_CALL, refusal_advice, sentence, call_name(host));
    return CUBLAS_STATUS_INVALID_VALUE;
}

static int lack(Host *host, const char *sentence)
{
    reporter_error(host->reporter, FINDING_UNSUPPORTED,
                   "`warpbook run --device gpu` uses the real library.", sentence, call_name(host));
    return CUBLAS_STATUS_EXECUTION_FAILED;
}

static int check_operand(Host *host, const BlasOperand *operand)
{
    int64_t least = MAX(operand->rows, 1);
    if (operand->leading >= least)
        return CUBLAS_STATUS_SUCCESS;
    bool is_vector = g_ascii_islower(operand->name[0]);
    if (is_vector)
        return lack(host,
                    "%s with a stride that is not positive is not supported by the simulator.");
    reporter_error(host->reporter, FINDING_INVALID_CALL, refusal_advice,
                   "%s was given %" PRId64
                   " as the leading dimension of %s, which needs at least %" PRId64 ".",
                   call_name(host), operand->leading, operand->name, least);
    return CUBLAS_STATUS_INVALID_VALUE;
}

static int run_with_scalars(Host *host, Handle handle, BlasProduct p, Scalars scalars)
{
    const BlasContext *context = handle_find(host->handles, HANDLE_BLAS, handle);
    if (!context)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (p.m < 0 || p.n < 0 || p.k < 0)
        return refuse(host, "%s was given a negative size.");
    int status = check_operand(host, &p.a) ?: check_operand(host, &p.b) ?: check_operand(host, &p.c);
    if (status)
        return status;
    Routine routine = {.scalar_type = scalars.type,
                       .result_on_host = !p.c.name && !context->scalars_on_device};
    if (!take_scalar(host, context, scalars.alpha, scalars.type, &routine.alpha, &p.alpha) ||
        !take_scalar(host, context, scalars.beta, scalars.type, &routine.beta, &p.beta))
        return CUBLAS_STATUS_INVALID_VALUE;
    p.tf32 = context->tf32;
    routine.product = p;
    Stream *stream = find_stream(host, context->stream);
    return stream ? routine_submit(host->queue, stream, routine) : CUBLAS_STATUS_EXECUTION_FAILED;
}

/* For a routine whose operands and scalars all have its own type. */
static int check_and_run(Host *host, Handle handle, BlasProduct p, Address alpha, Address beta)
{
    p.a.type = p.b.type = p.c.type = routine_type(host);
    return run_with_scalars(host, handle, p, (Scalars){alpha, beta, p.c.type});
}

/* A matrix that is `rows` by `columns` once it has been transposed, if it is to be. */
static BlasOperand matrix(const char *name, Address address, int rows, int columns, int leading,
                          bool transposed)
{
    return (BlasOperand){.name = name,
                         .address = address,
                         .rows = transposed ? columns : rows,
                         .columns = transposed ? rows : columns,
                         .leading = leading,
                         .transposed = transposed};
}

static BlasOperand vector(const char *name, Address address, int length, int stride)
{
    return matrix(name, address, 1, length, stride, false);
}

static BlasProduct matrix_product(const GemmCall *call)
{
    return (BlasProduct){
        .a = matrix("A", call->a, call->m, call->k, call->lda, call->a_operation != 0),
        .b = matrix("B", call->b, call->k, call->n, call->ldb, call->b_operation != 0),
        .c = matrix("C", call->c, call->m, call->n, call->ldc, false),
        .m = call->m,
        .n = call->n,
        .k = call->k};
}

int blas_gemm(Host *host, const GemmCall *call)
{
    if (!call->alpha || !call->beta)
        return refuse(host, "%s was given a null pointer as alpha or beta.");
    return check_and_run(host, call->context, matrix_product(call), call->alpha, call->beta);
}

/* From a cudaDataType, or from a cublasComputeType_t, which starts at 64. */
static bool read_type(int code, ElementType *type)
{
    switch (code) {
    case 0:
    case 68 ... 69:
    case 74 ... 77: *type = ELEMENT_F32; return true;
    case 1:
    case 70 ... 71: *type = ELEMENT_F64; return true;
    case 2:
    case 64 ... 65: *type = ELEMENT_F16; return true;
    case 14: *type = ELEMENT_BF16; return true;
    default: return false;
    }
}

int blas_gemm_typed(Host *host, const GemmCall *call)
{
    BlasProduct p = matrix_product(call);
    Scalars scalars = {.alpha = call->alpha, .beta = call->beta};
    if (!read_type(call->a_type, &p.a.type) || !read_type(call->b_type, &p.b.type) ||
        p.a.type != p.b.type || !read_type(call->c_type, &p.c.type) ||
        !read_type(call->compute_type, &scalars.type))
        return lack(host, "%s with these types is not supported by the simulator.");
    if (!area_is_on_device(area_find(host->memory, call->alpha))) {
        scalar_check_type(host->memory, "alpha", call->alpha, scalars.type);
        scalar_check_type(host->memory, "beta", call->beta, scalars.type);
    }
    return run_with_scalars(host, call->context, p, scalars);
}

int blas_gemm_batched(Host *host, const GemmCall *call)
{
    enum { MAX_BATCH = 1 << 16 };
    if (call->batch_count < 0 || call->batch_count > MAX_BATCH)
        return CUBLAS_STATUS_INVALID_VALUE;
    uint64_t size = element_bytes(routine_type(host));
    GemmCall next = *call;
    int status = CUBLAS_STATUS_SUCCESS;
    for (int i = 0; i < call->batch_count && !status; i++) {
        status = blas_gemm(host, &next);
        next.a += size * (uint64_t)call->a_stride;
        next.b += size * (uint64_t)call->b_stride;
        next.c += size * (uint64_t)call->c_stride;
    }
    return status;
}

/* As rows: y = x op(A)'. */
int blas_gemv(Host *host, const GemvCall *call)
{
    bool transposed = call->operation != 0;
    int n = transposed ? call->n : call->m, k = transposed ? call->m : call->n;
    BlasProduct p = {.a = vector("x", call->x, k, call->incx),
                     .b = matrix("A", call->a, k, n, call->lda, !transposed),
                     .c = vector("y", call->y, n, call->incy),
                     .m = 1,
                     .n = n,
                     .k = k};
    return check_and_run(host, call->context, p, call->alpha, call->beta);
}

/* The product of the number 1 and x, which goes to y. */
static BlasProduct x_into_y(const VectorCall *call)
{
    int n = MAX(call->n, 0);
    return (BlasProduct){.a = {.rows = 1, .columns = 1, .leading = 1},
                         .b = vector("x", call->x, n, call->incx),
                         .c = vector("y", call->y, n, call->incy),
                         .m = 1,
                         .n = n,
                         .k = 1};
}

int blas_axpy(Host *host, const VectorCall *call)
{
    BlasProduct p = x_into_y(call);
    p.beta = 1;
    return check_and_run(host, call->context, p, call->alpha, 0);
}

int blas_scal(Host *host, const VectorCall *call)
{
    BlasProduct p = x_into_y(call);
    p.c = p.b;
    return check_and_run(host, call->context, p, call->alpha, 0);
}

int blas_copy(Host *host, const VectorCall *call)
{
    BlasProduct p = x_into_y(call);
    p.alpha = 1;
    return check_and_run(host, call->context, p, 0, 0);
}

static BlasProduct inner_product(const VectorCall *call)
{
    int k = MAX(call->n, 0);
    return (BlasProduct){.a = vector("x", call->x, k, call->incx),
                         .b = vector("y", call->y, k, call->incy),
                         .c = {.address = call->result, .rows = 1, .columns = 1, .leading = 1},
                         .m = 1,
                         .n = 1,
                         .k = k,
                         .alpha = 1};
}

int blas_dot(Host *host, const VectorCall *call)
{
    return check_and_run(host, call->context, inner_product(call), 0, 0);
}

int blas_nrm2(Host *host, const VectorCall *call)
{
    BlasProduct p = inner_product(call);
    p.b = p.a;
    p.root = true;
    return check_and_run(host, call->context, p, 0, 0);
}
