/* A cuBLAS routine as a job. */
#pragma once

#include "engine/host/libraries/product.h"
#include "engine/host/streams/job.h"

typedef struct {
    BlasProduct product;
    /* Where alpha and beta are to be read when the job runs. One with no area is in the product. */
    Region alpha, beta;
    ElementType scalar_type;
    bool result_on_host; /* C is one number in host memory, which the call waits for */
} Routine;

/* Gives a cublasStatus_t or CALL_AGAIN. */
int routine_submit(Queue *queue, Stream *stream, Routine routine);
