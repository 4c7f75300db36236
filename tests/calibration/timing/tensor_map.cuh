// Tensor maps, made without linking to the driver's library.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <cuda_fp16.h>

// Cuts a matrix into swizzled boxes of `box_rows` rows of 64 halves.
inline CUtensorMap tensor_map(half *matrix, unsigned rows, unsigned cols, unsigned box_rows) {
    void *entry = nullptr;
    cudaDriverEntryPointQueryResult found;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &entry, 12000, cudaEnableDefault, &found);
    auto encode = (decltype(&cuTensorMapEncodeTiled))entry;

    cuuint64_t sizes[] = {cols, rows}, strides[] = {cols * sizeof(half)};
    cuuint32_t box[] = {64, box_rows}, every_element[] = {1, 1};
    CUtensorMap map;
    if (!encode || encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, sizes, strides, box,
                          every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                          CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)) {
        puts("The driver did not make a tensor map.");
        exit(1);
    }
    return map;
}
