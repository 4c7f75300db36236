#include "engine/host/libraries/product.h"

#include "engine/device/work.h"
#include "engine/host/memory/labels.h"
#include "engine/host/memory/output.h"

#include <math.h>

/* The operand as the product uses it: column-major, packed, and transposed if it is to be. */
static double *load(Memory *memory, const BlasOperand *operand)
{
    int64_t rows = operand->rows, columns = operand->columns;
    size_t count = rows * columns;
    double *values = g_new(double, count);
    if (!operand->name) {
        values[0] = 1;
        return values;
    }
    g_autofree void *raw = g_malloc0(count * element_bytes(operand->type));
    output_check_written(memory, &operand->region, SEVERITY_ERROR);
    region_read(memory, &operand->region, raw);
    element_load(operand->type, raw, values, count);
    if (!operand->transposed)
        return values;
    double *transposed = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        transposed[i % rows * columns + i / rows] = values[i];
    g_free(values);
    return transposed;
}

static bool multiply(const HostRequest *request, const BlasProduct *p, const double *a,
                     const double *b, double *c)
{
    enum { DEPTH = 64 }; /* columns of A that stay in the cache together */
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

static double bytes_of(const BlasOperand *operand)
{
    return (double)operand->region.width * (double)operand->region.rows;
}

LibraryLoad blas_product_load(const GpuModel *model, const BlasProduct *p)
{
    double passes_over_c = p->beta != 0 ? 2 : 1;
    return (LibraryLoad){.bytes =
                             bytes_of(&p->a) + bytes_of(&p->b) + passes_over_c * bytes_of(&p->c),
                         .flops = 2.0 * (double)p->m * (double)p->n * (double)p->k,
                         .peak_tflops = peak_for(model, p->b.type, p->tf32)};
}

void *blas_product_compute(Memory *memory, const BlasProduct *p)
{
    g_autofree double *a = p->k > 0 ? load(memory, &p->a) : NULL;
    g_autofree double *b = p->k > 0 ? load(memory, &p->b) : NULL;
    g_autofree double *c = p->beta != 0 ? load(memory, &p->c) : g_new0(double, p->m * p->n);
    if (!multiply(memory->channel->request, p, a, b, c))
        return NULL;
    size_t count = p->m * p->n;
    void *result = g_malloc(count * element_bytes(p->c.type));
    element_store(p->c.type, c, result, count);
    return result;
}

/* Of an element of the operand as the product uses it. */
static uint64_t offset_of(const BlasOperand *operand, int64_t row, int64_t column)
{
    int64_t index =
        operand->transposed ? row * operand->leading + column : column * operand->leading + row;
    return operand->address - operand->region.area->address + index * element_bytes(operand->type);
}

static Label label_of(const LineageArea *area, const BlasOperand *operand, int64_t row,
                      int64_t column)
{
    return area ? area->labels[offset_of(operand, row, column)] : NO_LABEL;
}

void blas_product_label(Memory *memory, Origin origin, const BlasProduct *p)
{
    Lineage *lineage = labels_lineage(memory);
    LineageArea *c = labels_of(memory, p->c.region.area);
    if (!c)
        return;
    const LineageArea *a = labels_of(memory, p->a.region.area),
                      *b = labels_of(memory, p->b.region.area);
    LineageNode term = {.kind = NODE_MULTIPLY, .site = labels_add_site(memory, origin, c)};
    for (int64_t i = 0; i < p->m * p->n && !lineage->is_full; i++) {
        int64_t row = i % p->m, column = i / p->m;
        Label sum = p->beta != 0 ? label_of(c, &p->c, row, column) : NO_LABEL;
        for (int64_t inner = 0; p->alpha != 0 && inner < p->k; inner++) {
            Label parents[] = {label_of(a, &p->a, row, inner), label_of(b, &p->b, inner, column),
                               sum};
            sum = lineage_add(lineage, term, parents, G_N_ELEMENTS(parents));
        }
        labels_store(memory, term.site, c, offset_of(&p->c, row, column), element_bytes(p->c.type),
                     sum);
    }
}

static bool is_packed_on_first_gpu(const BlasOperand *operand)
{
    const MemoryArea *area = operand->region.area;
    return area_is_on_device(area) && area->gpu == 0 && operand->leading == operand->rows;
}

bool blas_product_run_on_device(Memory *memory, const BlasProduct *p, double *seconds)
{
    Device *device = memory->device;
    if (!device->run_work || p->b.type != ELEMENT_F32 || p->alpha == 0 || p->root ||
        !is_packed_on_first_gpu(&p->a) || !is_packed_on_first_gpu(&p->b) ||
        !is_packed_on_first_gpu(&p->c))
        return false;
    /* Read by rows, the same bytes are the transposes: C' = B' A'. */
    Gemm gemm = {.type = p->tf32 ? GEMM_TF32 : GEMM_F32,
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
    return device->run_work(device, &work, seconds, memory->reporter->findings, NULL);
}
