// y[i] should be x[i]. Each way takes another element there instead, by other means.
#include <cuda_fp16.h>

__device__ __noinline__ float second(float, float b) { return b; }

__device__ unsigned address(const void *shared) { return __cvta_generic_to_shared(shared); }

__device__ unsigned packed(const float *x, int t)
{
    __half2 two = __floats2half2_rn(x[2 * t], x[2 * t + 1]);
    return *(unsigned *)&two;
}

__device__ void meet_cluster()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__device__ float low(unsigned two) { return __low2float(*(__half2 *)&two); }
__device__ float high(unsigned two) { return __high2float(*(__half2 *)&two); }

__global__ void __cluster_dims__(2) same(const float *x, float *y, int way, int zero)
{
    __shared__ __align__(16) float tile[64];
    int t = threadIdx.x;
    float own = x[32 * blockIdx.x + t], value = 0;
    unsigned word = packed(x, t), *words = (unsigned *)tile;
    if (way == 1) {
        __shared__ float square[4][9];
        square[t / 8][t % 8] = own;
        __syncthreads();
        value = square[3 - t / 8][7 - t % 8];
    } else if (way == 2) {
        value = __shfl_xor_sync(~0u, own, 2);
    } else if (way == 3) {
        value = second(own, x[t + 3]);
    } else if (way == 4) {
        float local[8];
        for (int i = 0; i < 8; i++)
            local[(i + zero) % 8] = x[t + i];
        value = local[4 + zero];
    } else if (way == 5) {
        __half2 sum = __hadd2(*(__half2 *)&word, __float2half2_rn(zero));
        value = __high2float(sum);
    } else if (way == 6) {
        value = low(__byte_perm(word, packed(x, (t + 3) % 32), 0x54 + zero));
    } else if (way == 7) {
        value = low(packed(x, (t + 3) % 32) >> (16 + zero));
    } else if (way == 8) {
        tile[t] = 0;
        __syncthreads();
        atomicAdd(&tile[t / 2], own);
        __syncthreads();
        value = tile[t];
    } else if (way == 9) {
        tile[t] = own;
        meet_cluster();
        value = *(float *)__cluster_map_shared_rank(&tile[t], 1 - blockIdx.x);
        meet_cluster();
    } else if (way == 10) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], 8; cp.async.wait_all;" ::"r"(
                         address(&tile[2 * t])),
                     "l"(&x[(2 * t + 10) % 64])
                     : "memory");
        __syncthreads();
        value = tile[t];
    } else if (way == 11) {
        words[t] = word;
        __syncthreads();
        asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];"
                     : "=r"(word)
                     : "r"(address(&words[t % 8 * 4]))
                     : "memory");
        value = high(word);
    } else if (way == 12) {
        asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word));
        value = high(word);
    } else if (way == 13) {
        asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(
                         address(&words[(7 - t % 8) * 4])),
                     "r"(word)
                     : "memory");
        __syncthreads();
        value = low(words[t]);
    } else if (way == 14) {
        value = __reduce_add_sync(~0u, (int)own);
    } else if (way == 15) {
        value = own - 0.75f * own;
    } else if (way == 16) {
        value = (int)(own / 2);
    }
    y[32 * blockIdx.x + t] = value;
}
