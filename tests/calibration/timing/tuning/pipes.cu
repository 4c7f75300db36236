// Kernels that arithmetic limits: division, special functions, doubles, halves and n-body forces.
#include "tests/calibration/timing/helpers.cuh"
#include <cuda_fp16.h>

template <class Integer> __global__ void power_modulo(unsigned *out, Integer modulus, int steps) {
    Integer value = thread_index() + 2;
    for (int step = 0; step < steps; step++) value = (value * value + step) % modulus;
    out[thread_index()] = value;
}
__global__ void hash_rounds(unsigned *out, int steps) {
    unsigned value = thread_index();
    for (int step = 0; step < steps; step++) value = scramble(value + step);
    out[thread_index()] = value;
}
template <bool FAST> __global__ void waves(float *out, int steps) {
    float x = thread_index() * 1e-4f, sum = 0;
    for (int step = 1; step <= steps; step++)
        sum += FAST ? __fdividef(__sinf(x * step), step) : sinf(x * step) / step;
    out[thread_index()] = sum;
}
template <class Real> __global__ void logistic(float *out, int steps) {
    Real x = Real(0.1f + thread_index() % 512 / 1024.f), rate = Real(3.5f);
    for (int step = 0; step < steps; step++) x = rate * (x - x * x);
    out[thread_index()] = x;
}
__global__ void logistic_half2(half2 *out, int steps) {
    half2 x = __floats2half2_rn(0.1f + thread_index() % 512 / 1024.f, 0.3f), rate = __float2half2_rn(3.5f);
    for (int step = 0; step < steps; step++) x = __hmul2(rate, __hfma2(__hneg2(x), x, x));
    out[thread_index()] = x;
}
__global__ void roots_double(float *out, int steps) {
    double sum = 0;
    for (int step = 1; step <= steps; step++) sum += log(double(thread_index() + step)) / sqrt(double(step));
    out[thread_index()] = sum;
}

template <bool FAST> __device__ void attract(float3 &force, float4 self, float4 other) {
    float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    float square = dx * dx + dy * dy + dz * dz + 0.5f;
    float inverse = FAST ? rsqrtf(square) : 1 / sqrtf(square), pull = other.w * inverse * inverse * inverse;
    force.x += dx * pull, force.y += dy * pull, force.z += dz * pull;
}
__global__ void bodies_global(const float4 *bodies, float3 *forces, int sources) {
    float3 force = {};
    for (int j = 0; j < sources; j++) attract<false>(force, bodies[thread_index()], bodies[j]);
    forces[thread_index()] = force;
}
__global__ void bodies_tiled(const float4 *bodies, float3 *forces, int sources) {
    __shared__ float4 tile[128];
    float4 self = bodies[thread_index()];
    float3 force = {};
    for (int first = 0; first < sources; first += 128) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 128; j++) attract<true>(force, self, tile[j]);
        __syncthreads();
    }
    forces[thread_index()] = force;
}

int main() {
    const int blocks = SMS * 4, n = blocks * 256, bodies = 16384;
    unsigned *words = zero_buffer<unsigned>(n);
    float *out = zero_buffer<float>(n);
    power_modulo<unsigned><<<blocks, 256>>>(words, 65521, 128); digest("modulo_32", words, n);
    power_modulo<unsigned long long><<<blocks, 256>>>(words, 4294967291, 128); digest("modulo_64", words, n);
    hash_rounds<<<blocks, 256>>>(words, 256); digest("hash", words, n);
    waves<false><<<blocks, 256>>>(out, 96); digest("precise", out, n);
    waves<true><<<blocks, 256>>>(out, 96); digest("fast", out, n);
    logistic<float><<<blocks, 256>>>(out, 1024); digest("float", out, n);
    logistic<double><<<blocks, 256>>>(out, 1024); digest("double", out, n);
    logistic_half2<<<blocks / 2, 256>>>((half2 *)out, 1024); digest("half2", out, n / 2);
    roots_double<<<blocks, 256>>>(out, 16); digest("roots", out, n);
    float4 *places = (float4 *)random_buffer<float>(4 * bodies, 1, 61);
    bodies_global<<<bodies / 128, 128>>>(places, (float3 *)out, 512); digest("bodies", out, 3 * bodies);
    bodies_tiled<<<bodies / 128, 128>>>(places, (float3 *)out, 512); digest("tiled", out, 3 * bodies);
}
