/* The worker computes a product in double precision and rounds once. Its time is modelled from the
 * GPU's peaks. */
#include "engine/host/api/product.h"

#include "engine/device/work.h"

#include <math.h>

/* The most multiply-adds of one call, which is a minute or two of one core. */
static const double max_products = 1.5e11;

static bool locate(Host *host, const Stream *stream, const Operand *operand, bool writes,
                   Region *region)
{
    size_t size = element_bytes(operand->type);
    *region = (Region){operand->address, operand->leading * size, operand->rows * size,
                       operand->columns, NULL};
    if (!region_resolve(host, region, writes ? "writes" : "reads"))
        return false;
    const Block *block = region->block;
    if (block_is_pageable(block))
        host_report(host, FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR,
                    "cuBLAS runs on the GPU. Copy the data there first.",
                    "%s was given host memory as %s.", call_name(host), operand->name);
    else if (block_is_on_device(block) && block->gpu != stream->gpu &&
             !has_peer_access(host, stream->gpu, block->gpu))
        host_report(host, FINDING_WRONG_DEVICE, SEVERITY_ERROR,
                    "Call cudaSetDevice first, and give each GPU a cuBLAS handle of its own.",
                    "%s runs on GPU %d, but %s is on GPU %d.", call_name(host), stream->gpu,
                    operand->name, block->gpu);
    else
        return true;
    return false;
}

/* The operand as the product uses it: column-major, packed, and transposed if it is to be. */
static double *load(Host *host, const Operand *operand, const Region *region)
{
    int64_t rows = operand->rows, columns = operand->columns;
    size_t count = rows * columns;
    double *values = g_new(double, count);
    if (!operand->name) {
        values[0] = 1;
        return values;
    }
    g_autofree void *raw = g_malloc0(count * element_bytes(operand->type));
    region_check_written(host, region);
    region_read(host, region, raw);
    element_load(operand->type, raw, values, count);
    if (!operand->transposed)
        return values;
    double *transposed = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        transposed[i % rows * columns + i / rows] = values[i];
    g_free(values);
    return transposed;
}

static bool multiply(Host *host, const Product *p, const double *a, const double *b, double *c)
{
    enum { DEPTH = 64 }; /* columns of A that stay in the cache together */
    const HostRequest *request = host->request;
    for (int64_t i = 0; i < p->m * p->n; i++)
        c[i] *= p->beta;
    for (int64_t first = 0; first < p->k; first += DEPTH) {
        if (p->n > 1 && request->proceed && !request->proceed(request->context))
            return false;
        for (int64_t column = 0; column < p->n; column++) {
            for (int64_t inner = first; inner < MIN(first + DEPTH, p->k); inner++) {
                double factor = p->alpha * b[column * p->k + inner];
                for (int64_t row = 0; row < p->m; row++)
                    c[column * p->m + row] += factor * a[inner * p->m + row];
            }
        }
    }
    if (p->root)
        c[0] = sqrt(c[0]);
    return true;
}

static double peak_for(const GpuModel *model, ElementType type, bool tf32)
{
    double peak = tf32 ? model->peak.tf32 : 0;
    if (type == ELEMENT_F64)
        peak = model->peak.fp64;
    else if (type != ELEMENT_F32)
        peak = type == ELEMENT_F16 ? model->peak.fp16 : model->peak.bf16;
    return peak > 0 ? peak : model->peak.fp32;
}

static void schedule_product(Host *host, const BlasContext *context, Stream *stream,
                             const Product *p, const Region regions[3], double measured_seconds)
{
    const Device *device = host->device;
    double flops = 2.0 * (double)p->m * (double)p->n * (double)p->k, bytes = 0;
    Work faults = {0};
    for (int i = 0; i < 3; i++) {
        const Region *region = &regions[i];
        bytes += (double)region->width * (double)region->rows * (i == 2 && p->beta != 0 ? 2 : 1);
        region_note(host, stream, region, i == 2);
        if (region->block && region->block->holders)
            migrate_range(region->block, region_access(region, i == 2), stream->gpu, PACE_FAULTING,
                          &faults);
    }
    LibraryLoad load = {bytes, flops, peak_for(&device->model, p->b.type, context->tf32)};
    Work work = {
        .activity = {.kind = ACTIVITY_LIBRARY,
                     .launch = -1,
                     .from = stream->gpu,
                     .to = stream->gpu,
                     .flops = (uint64_t)flops},
        .measured = device_measures_time(device),
        .sm_share = 1,
    };
    work.seconds =
        work.measured ? measured_seconds : device->library_seconds(device, &load, host->scale);
    migrate_schedule(host, stream, &faults, "page faults");
    order_schedule(host, stream, &work);
}

/* Gives C in its own type. Its region is empty when the result goes to the host. */
static void *compute(Host *host, const Product *p, const Region regions[3])
{
    g_autofree double *a = p->k > 0 ? load(host, &p->a, &regions[0]) : NULL;
    g_autofree double *b = p->k > 0 ? load(host, &p->b, &regions[1]) : NULL;
    g_autofree double *c =
        p->beta != 0 ? load(host, &p->c, &regions[2]) : g_new0(double, p->m * p->n);
    if (!multiply(host, p, a, b, c))
        return NULL;
    size_t count = p->m * p->n;
    void *result = g_malloc(count * element_bytes(p->c.type));
    element_store(p->c.type, c, result, count);
    return result;
}

/* On a real GPU, a product of packed float matrices goes to the real library. */
static bool run_on_gpu(Host *host, const BlasContext *context, const Product *p,
                       const Region regions[3], double *seconds)
{
    const Operand *operands[] = {&p->a, &p->b, &p->c};
    if (!host->device->run_work || p->b.type != ELEMENT_F32 || p->alpha == 0 || p->root)
        return false;
    for (int i = 0; i < 3; i++)
        if (!block_is_on_device(regions[i].block) || regions[i].block->gpu != 0 ||
            operands[i]->leading != operands[i]->rows)
            return false;
    /* Read by rows, the same bytes are the transposes: C' = B' A'. */
    Gemm gemm = {.type = context->tf32 ? GEMM_TF32 : GEMM_F32,
                 .m = (int)p->n,
                 .n = (int)p->m,
                 .k = (int)p->k,
                 .a = p->b.address,
                 .b = p->a.address,
                 .c = p->c.address,
                 .transpose_a = p->b.transposed,
                 .transpose_b = p->a.transposed,
                 .alpha = (float)p->alpha,
                 .beta = (float)p->beta};
    GpuWork work = {.steps = &(GpuStep){.kind = STEP_GEMM, .gemm = gemm}, .step_count = 1};
    return host->device->run_work(host->device, &work, seconds, host->result->findings, NULL);
}

int product_run(Host *host, const BlasContext *context, const Product *p, bool result_on_host)
{
    Stream *stream = stream_find(host, context->stream);
    if (!stream || host->fault)
        return CUBLAS_STATUS_EXECUTION_FAILED;
    if (p->m == 0 || p->n == 0)
        return CUBLAS_STATUS_SUCCESS;
    if ((double)p->m * (double)p->n * (double)p->k > max_products) {
        host_report(host, FINDING_TIMEOUT, SEVERITY_ERROR, "Use smaller matrices, or a real GPU.",
                    "%s asks for more than %.0f billion multiply-adds.", call_name(host),
                    max_products / 1e9);
        return CUBLAS_STATUS_EXECUTION_FAILED;
    }
    Region regions[3] = {0};
    order_begin(host, stream, call_name(host));
    if ((p->k > 0 && p->a.name && !locate(host, stream, &p->a, false, &regions[0])) ||
        (p->k > 0 && !locate(host, stream, &p->b, false, &regions[1])) ||
        (!result_on_host && !locate(host, stream, &p->c, true, &regions[2]))) {
        order_fault(host, stream, cudaErrorIllegalAddress);
        return CUBLAS_STATUS_SUCCESS;
    }
    if (host->request->idle != IDLE_NOTHING)
        return CUBLAS_STATUS_SUCCESS;
    double seconds = 0;
    if (run_on_gpu(host, context, p, regions, &seconds)) {
        schedule_product(host, context, stream, p, regions, seconds);
        return CUBLAS_STATUS_SUCCESS;
    }
    int64_t start = g_get_monotonic_time();
    g_autofree void *result = compute(host, p, regions);
    schedule_product(host, context, stream, p, regions, seconds_since(start));
    bool done = result &&
                (result_on_host ? !order_wait(host, &stream->moment) &&
                                      talk_put(host, p->c.address, result, element_bytes(p->c.type))
                                : !region_write(host, &regions[2], result));
    return done ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}
