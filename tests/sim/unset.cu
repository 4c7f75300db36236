// Kernels for unset_test.c. Each is k(int *data, int *fresh) with data[i] = i, on two blocks of 32
// threads. A line that earns a finding ends with the kernel's name and the variable's.
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

#define KERNEL(name) __global__ void name(int *data, int *fresh)
#define I (blockIdx.x * 32 + threadIdx.x)

KERNEL(sum_in_loop)
{
    float sum;
    for (int row = 0; row < data[4]; row++)
        sum += data[row]; // sum_in_loop: sum
    fresh[I] = sum;
}

KERNEL(only_in_last_block)
{
    int value;
    if (I < data[60])
        value = 7;
    fresh[I] = value + 1; // only_in_last_block: value
}

KERNEL(stored_as_result)
{
    int result;
    if (data[I] > 0)
        result = 1;
    fresh[I] = result; // stored_as_result: result
}

KERNEL(flag_that_folds_away)
{
    bool found;
    if (data[I] > 5)
        found = true;
    if (found) // flag_that_folds_away: found
        fresh[I] = 1;
}

KERNEL(left_from_last_trip)
{
    for (int trip = 0; trip < data[2]; trip++) {
        int scale;
        if (trip == 0)
            scale = 3;
        data[100 + I] *= scale; // left_from_last_trip: scale
    }
}

KERNEL(as_index)
{
    int index;
    data[100 + index] = 1; // as_index: index
}

KERNEL(half_cleared_array)
{
    int sums[2][4];
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 3; j++)
            sums[i][j] = 0;
    sums[1][data[3]] += 1; // half_cleared_array: sums[1][3]
    fresh[I] = sums[1][3];
}

struct Range {
    char kind;
    int low, high;
};

KERNEL(member)
{
    Range range;
    range.low = 1;
    fresh[I] = range.high - range.low; // member: range.high
}

__device__ __noinline__ int twice(int value)
{
    return 2 * value; // through_call: seed
}

KERNEL(through_call)
{
    int seed;
    fresh[I] = twice(seed);
}

KERNEL(through_toolkit)
{
    float most;
    for (int i = 0; i < data[3]; i++)
        most = fmaxf(most, data[i]); // through_toolkit: most
    fresh[I] = most;
}

KERNEL(through_shared)
{
    __shared__ int tile[32];
    int own;
    if (threadIdx.x < 16)
        own = 1;
    tile[threadIdx.x] = own;
    __syncthreads();
    atomicAdd(data + 100, tile[31 - threadIdx.x] + 1); // through_shared: own
}

KERNEL(through_shuffle)
{
    int part;
    if (threadIdx.x < 20)
        part = 1;
    int other = __shfl_down_sync(~0u, part, 16);
    if (threadIdx.x < 16)
        fresh[I] = part + other; // through_shuffle: part
}

KERNEL(printed)
{
    int count;
    printf("%d\n", count); // printed: count
}

#define DECLARE_TOTAL int total;
KERNEL(declared_by_macro)
{
    DECLARE_TOTAL
    for (int i = 0; i < data[3]; i++)
        total += data[i]; // declared_by_macro: total
    fresh[I] = total;
}

template <bool CLEARS> __device__ void product(int *data, int *fresh)
{
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    if (CLEARS)
        wmma::fill_fragment(sums, 0);
    wmma::load_matrix_sync(a, (half *)data, 16);
    wmma::load_matrix_sync(b, (half *)data, 16);
    wmma::mma_sync(sums, a, b, sums); // accumulator: sums
    wmma::store_matrix_sync((float *)fresh + 256 * blockIdx.x, sums, 16, wmma::mem_row_major);
}

KERNEL(accumulator)
{
    product<false>(data, fresh);
}

KERNEL(right_accumulator)
{
    product<true>(data, fresh);
}

KERNEL(right_on_the_same_paths)
{
    int value;
    if (I < data[40])
        value = data[I];
    int copy = value;
    __syncthreads();
    if (I < data[40])
        fresh[I] = copy;
}

KERNEL(right_broadcast)
{
    int base;
    if (threadIdx.x == 0)
        base = atomicAdd(data, 32);
    fresh[__shfl_sync(~0u, base, 0) + threadIdx.x] = 1;
}

KERNEL(right_reduction_of_half_a_warp)
{
    int part;
    if (threadIdx.x < 16)
        part = data[I];
    for (int step = 8; step > 0; step /= 2)
        part += __shfl_down_sync(~0u, part, step);
    if (threadIdx.x == 0)
        fresh[blockIdx.x] = part;
}

KERNEL(right_copy_of_struct)
{
    Range range;
    range.kind = 1;
    range.low = I;
    ((Range *)fresh)[I] = range;
}

KERNEL(right_bit_fields)
{
    struct {
        unsigned low : 4, high : 4;
    } bits;
    bits.low = I;
    fresh[I] = bits.low;
}

KERNEL(right_half_of_pair)
{
    half spare;
    half2 pair = __halves2half2(__int2half_rn(I), spare);
    fresh[I] = __half2int_rn(__low2half(__hadd2(pair, pair)));
}

struct Counter {
    int count = 0;
};

__device__ void give(int *to)
{
    *to = 1;
}

KERNEL(right_by_constructor_and_pointer)
{
    Counter counter;
    dim3 shape;
    int given;
    float sine, cosine;
    give(&given);
    sincosf(I, &sine, &cosine);
    fresh[I] = counter.count + shape.x + given + sine * cosine;
}

__device__ int is_ready;

KERNEL(right_once)
{
    int step;
    if (data[1])
        step = 1;
    atomicAdd(data + 100, step + atomicExch(&is_ready, 1) * 0);
}

KERNEL(chosen_by_unset)
{
    int most, best = 0;
    for (int i = 0; i < 3; i++)
        if (data[i] < most) // chosen_by_unset: most
            best = i;
    fresh[I] = best;
}

template <int LANES> __device__ void take_maximum(int *data, int *fresh)
{
    int most;
    if (threadIdx.x < LANES)
        most = data[I];
    for (int step = 8; step > 0; step /= 2) {
        int other = __shfl_down_sync(~0u, most, step);
        if (other > most) // maximum_with_gaps: most
            most = other;
    }
    if (threadIdx.x == 0)
        fresh[blockIdx.x] = most;
}

KERNEL(maximum_with_gaps)
{
    take_maximum<12>(data, fresh);
}

KERNEL(right_maximum_of_half_a_warp)
{
    take_maximum<16>(data, fresh);
}

namespace {
__device__ int trips = 3;

KERNEL(private_half)
{
    half total;
    for (int i = 0; i < trips; i++)
        total += half(i); // private_half: total
    fresh[I] = total;
}
}
