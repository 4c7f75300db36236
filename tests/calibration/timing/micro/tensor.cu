// Tensor Cores: latency and rate of mma, and of wgmma with its operands in either place.
#include "micro.h"

#define FOUR(d) "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
#define MMA(name, text) \
    struct name { static __device__ void step(unsigned *d, unsigned a) { asm volatile("mma." text ";" : FOUR(d) : "r"(a)); } };
#define FLOAT_MMA(name, text) \
    struct name { static __device__ void step(unsigned *d, unsigned a) { float *f = (float *)d; \
        asm volatile("mma." text ";" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(a), "r"(a | 0x44444444)); } };
#define D4 "{%0,%1,%2,%3}"
FLOAT_MMA(fp16_k16, "sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 " D4 ", {%4,%4,%4,%4}, {%4,%4}, " D4)
FLOAT_MMA(fp16_k8, "sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 " D4 ", {%4,%4}, {%4}, " D4)
MMA(fp16_half_sums, "sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1}")
FLOAT_MMA(tf32_k8, "sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 " D4 ", {%4,%4,%4,%4}, {%4,%4}, " D4)
MMA(int8_k32, "sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 " D4 ", {%4,%4,%4,%4}, {%4,%4}, " D4)
MMA(int8_k16, "sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 " D4 ", {%4,%4}, {%4}, " D4)
FLOAT_MMA(sparse_k32, "sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 " D4 ", {%4,%4,%4,%4}, {%4,%4,%4,%4}, " D4 ", %5, 0")

template <class Op, int CHAINS> __global__ void products(unsigned *data, int rounds) {
    unsigned d[CHAINS][4], a = data[threadIdx.x], sum = 0; // all zeros, which suit every type
    REPEAT(c, CHAINS) REPEAT(i, 4) d[c][i] = data[c * 4 + i];
    ROUNDS(r, rounds) REPEAT(i, 32 / CHAINS) REPEAT(c, CHAINS) Op::step(d[c], a);
    REPEAT(c, CHAINS) REPEAT(i, 4) sum += d[c][i];
    data[4096 + threadIdx.x] = sum;
}

template <class Op> void measure(const char *name, unsigned *data) {
    products<Op, 1><<<1, 32>>>(data, 200); done(200 * 32, "%s latency", name);
    products<Op, 8><<<1, 512>>>(data, 100); done(100 * 32 * 4, "%s rate, for one scheduler", name);
}

#define EIGHT(d, at) "+f"(d[at]), "+f"(d[at + 1]), "+f"(d[at + 2]), "+f"(d[at + 3]), "+f"(d[at + 4]), "+f"(d[at + 5]), "+f"(d[at + 6]), "+f"(d[at + 7])
#define N32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define N128 N32 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39," \
    "%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define SUMS32(d) EIGHT(d, 0), EIGHT(d, 8)
#define SUMS128(d) SUMS32(d), SUMS32((d + 16)), SUMS32((d + 32)), SUMS32((d + 48))
#define WGMMA(n) "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.f16.f16 {" N##n "}, "

template <int N, bool IN_REGISTERS, bool SWIZZLED, int BATCH> __global__ void groups(unsigned *data, int rounds) {
    __shared__ __align__(1024) unsigned tile[8192];
    for (int i = threadIdx.x; i < 8192; i += blockDim.x) tile[i] = 0;
    asm volatile("fence.proxy.async.shared::cta;");
    __syncthreads();
    unsigned long long where = __cvta_generic_to_shared(tile) >> 4 | 8ull << 16 | (SWIZZLED ? 64ull << 32 | 1ull << 62 : 16ull << 32);
    float d[N / 2], sum = 0;
    unsigned a = data[threadIdx.x];
    REPEAT(i, N / 2) d[i] = 0;
    ROUNDS(r, rounds) {
        asm volatile("wgmma.fence.sync.aligned;");
        REPEAT(i, BATCH) {
            if constexpr (N == 32 && IN_REGISTERS) asm volatile(WGMMA(32) "{%17,%17,%17,%17}, %16, 1, 1, 1, 0;" : SUMS32(d) : "l"(where), "r"(a));
            else if constexpr (N == 32) asm volatile(WGMMA(32) "%16, %16, 1, 1, 1, 0, 0;" : SUMS32(d) : "l"(where));
            else if constexpr (IN_REGISTERS) asm volatile(WGMMA(128) "{%65,%65,%65,%65}, %64, 1, 1, 1, 0;" : SUMS128(d) : "l"(where), "r"(a));
            else asm volatile(WGMMA(128) "%64, %64, 1, 1, 1, 0, 0;" : SUMS128(d) : "l"(where));
        }
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    }
    REPEAT(i, N / 2) sum += d[i];
    data[4096 + threadIdx.x] = sum;
}

template <int N, bool IN_REGISTERS, bool SWIZZLED> void measure_groups(unsigned *data) {
    const char *label = "wgmma n %d, A in registers %d, swizzled %d: %s";
    groups<N, IN_REGISTERS, SWIZZLED, 1><<<1, 128>>>(data, 1000); done(1000, label, N, IN_REGISTERS, SWIZZLED, "latency");
    groups<N, IN_REGISTERS, SWIZZLED, 8><<<1, 384>>>(data, 100); done(100 * 8 * 3, label, N, IN_REGISTERS, SWIZZLED, "rate");
}

int main() {
    unsigned *data = zeros(1 << 20);
#define MEASURE(name) measure<name>(#name, data)
    MEASURE(fp16_k16); MEASURE(fp16_k8); MEASURE(fp16_half_sums); MEASURE(tf32_k8); MEASURE(int8_k32); MEASURE(int8_k16);
    MEASURE(sparse_k32);
    measure_groups<32, false, true>(data); measure_groups<32, true, true>(data);
    measure_groups<128, false, true>(data); measure_groups<128, true, true>(data); measure_groups<128, false, false>(data);
}
