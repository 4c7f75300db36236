// What starting and ending cost: a launch, a block, cold code, fences, and copies that run on their own.
#include "micro.h"

__global__ void empty() {}
__global__ void one_store(unsigned *data) { data[threadIdx.x] = 1; }
__global__ void one_load(unsigned *data) { if (data[threadIdx.x] == 7) data[0] = 0; }

template <int LENGTH> __global__ void straight(float *data, float v, int rounds) {
    ROUNDS(r, rounds) REPEAT(i, LENGTH / 2) asm volatile("fma.rn.f32 %0, %0, %0, %0; add.f32 %0, %0, %0;" : "+f"(v));
    if (v == 7) *data = v;
}

// Dynamic shared memory keeps an SM to one block, so each block starts only after the last one ends.
__global__ void relay(float *data, float v, bool stores) {
    REPEAT(i, 100) v = v * v + v;
    if (stores || v == 7) data[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

__global__ void fences(unsigned *data, int rounds) {
    ROUNDS(r, rounds) { data[threadIdx.x] = r; __threadfence(); }
}

template <int BYTES, int BATCH> __global__ void async_copies(const char *data, int rounds) {
    __shared__ __align__(16) char tile[32768];
    unsigned to = __cvta_generic_to_shared(tile) + threadIdx.x * BYTES;
    ROUNDS(r, rounds) {
        REPEAT(i, BATCH) {
            const char *from = data + ((r * BATCH + i) * blockDim.x + threadIdx.x) * BYTES % (1 << 19);
            if (BYTES == 16) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" :: "r"(to + i * blockDim.x * BYTES), "l"(from));
            else asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: "r"(to + i * blockDim.x * BYTES), "l"(from));
        }
        asm volatile("cp.async.wait_all;" ::: "memory");
    }
}

__global__ void bulk_copies(const char *data, int rounds, int bytes) {
    __shared__ __align__(128) char tile[32768];
    __shared__ unsigned long long arrived;
    unsigned to = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrived);
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;" :: "r"(barrier));
    ROUNDS(r, rounds) {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(barrier), "r"(bytes));
        if (bytes) asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                                :: "r"(to), "l"(data), "r"(bytes), "r"(barrier) : "memory");
        asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" :: "r"(barrier), "r"(r & 1) : "memory");
    }
}

int main() {
    unsigned *data = zeros(64 << 20);
    empty<<<1, 32>>>(); done(1, "empty launch");
    one_store<<<1, 32>>>(data); done(1, "launch of one store");
    one_load<<<1, 32>>>(data); done(1, "launch of one load");
    for (int threads : {32, 128, 256, 512, 1024}) { empty<<<SMS * 256, threads>>>(); done(SMS * 256, "empty blocks of %d", threads); }
    empty<<<SMS * 2, 1024>>>(); done(1, "one wave of empty blocks of 1024");
    empty<<<SMS * 16, 128>>>(); done(1, "one wave of empty blocks of 128");
    straight<256><<<SMS, 32>>>((float *)data, 0, 1); done(256, "cold instructions");
    for (int rounds : {1, 11}) {
        straight<2048><<<SMS, 32>>>((float *)data, 0, rounds); done(2048 * rounds, "instructions in a loop of 2048");
        straight<16384><<<SMS, 32>>>((float *)data, 0, rounds); done(16384 * rounds, "instructions in a loop of 16384");
    }
    cudaFuncSetAttribute(relay, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
    for (int threads : {32, 256, 1024})
        for (bool stores : {false, true}) { relay<<<SMS * 64, threads, 200 << 10>>>((float *)data, 0, stores); done(64, "blocks of %d in turn, storing %d", threads, stores); }
    fences<<<1, 32>>>(data, 200); done(200, "store and fence");
    async_copies<16, 1><<<1, 32>>>((char *)data, 10240); done(10240, "cp.async latency");
    async_copies<16, 8><<<1, 256>>>((char *)data, 256); done(256 * 64, "cp.async rate, 16 bytes");
    async_copies<4, 8><<<1, 1024>>>((char *)data, 256); done(256 * 256, "cp.async rate, 4 bytes");
    for (int bytes : {0, 128, 4096, 32768}) { bulk_copies<<<1, 1>>>((char *)data, 500, bytes); done(500, "bulk copy of %d bytes", bytes); }
}
