// Reading and writing registers: outer products fed from shared memory. Then loads that
// hit a line while it is still on its way.
#include "access.h"

template <int SIZE, int LOAD_BYTES> __global__ void __launch_bounds__(512) outer_product(float *data, int rounds, int drift) {
    __shared__ __align__(16) float tile[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = 0;
    __syncthreads();
    float sums[SIZE][SIZE] = {}, v[2 * SIZE], total = 0;
    unsigned at = __cvta_generic_to_shared(tile);
    REPEAT(i, 2 * SIZE) v[i] = data[threadIdx.x + i];
    ROUNDS(r, rounds) {
        REPEAT(k, 4) {
            REPEAT(i, 2 * SIZE) {
                unsigned from = at + k * 64 + i * 4;
                if (LOAD_BYTES == 4) asm volatile("ld.volatile.shared.f32 %0, [%1];" : "=f"(v[i]) : "r"(from));
                if (LOAD_BYTES == 16 && i % 4 == 0)
                    asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                                 : "=f"(v[i]), "=f"(v[(i + 1) % (2 * SIZE)]), "=f"(v[(i + 2) % (2 * SIZE)]), "=f"(v[(i + 3) % (2 * SIZE)]) : "r"(from));
            }
            REPEAT(i, SIZE) REPEAT(j, SIZE) sums[i][j] += v[i] * v[SIZE + j];
        }
        at += drift;
    }
    REPEAT(i, SIZE) REPEAT(j, SIZE) total += sums[i][j];
    data[4096 + threadIdx.x] = total;
}

// Every operand is different from the last instruction's, so nothing can be reused.
template <int OPERANDS> __global__ void __launch_bounds__(512) fresh_operands(float *data, int rounds) {
    float v[32], total = 0;
    REPEAT(i, 32) v[i] = data[threadIdx.x + i];
    ROUNDS(r, rounds) REPEAT(i, 128)
        v[i % 32] = OPERANDS == 3 ? fmaf(v[(i + 9) % 32], v[(i + 18 + i / 32) % 32], v[i % 32]) : v[i % 32] * v[(i + 9 + i / 32) % 32];
    REPEAT(i, 32) total += v[i];
    data[4096 + threadIdx.x] = total;
}

// Each round takes a fresh line, and then loads that again, or a line that is in L1 already. With 32
// different lanes, those loads straddle two lines.
template <int LOADS, bool SAME_LINE> __global__ void pending(unsigned *data, int rounds, unsigned lines, int lanes) {
    unsigned sum = 0, warps = gridDim.x * blockDim.x / 32, line = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    ROUNDS(r, rounds) {
        size_t fresh = (size_t)data + ((line + r * warps) & (lines - 1)) * 128 + sum;
        size_t again = (SAME_LINE ? fresh : (size_t)data + sum) + (threadIdx.x & (lanes - 1)) * 4;
        unsigned got = load4::at(fresh + threadIdx.x % 32 * 4);
        REPEAT(i, LOADS - 1) got ^= load4::at(again + 4 + i * 4);
        sum = got;
    }
    if (sum) *data = sum;
}

// A taken branch after every dozen instructions.
__global__ void loop_with_exit(unsigned *data, int rounds) {
    unsigned v = threadIdx.x, w = 1;
#pragma unroll 1
    for (int r = 0; r < rounds && v != 0x12345; r++) REPEAT(i, 4) v = v * v + w, w ^= v >> 3;
    data[threadIdx.x] = v + w;
}

int main() {
    unsigned *data = zeros(512 << 20);
#define PRODUCT(size, bytes) for (int warps : {4, 8, 16}) { outer_product<size, bytes><<<1, 32 * warps>>>((float *)data, 200, 0); \
    done(200 * 4 * size * size * warps / 4, "outer product of " #size ", loads of " #bytes ", %d warps", warps); }
    PRODUCT(6, 4) PRODUCT(8, 4) PRODUCT(6, 16) PRODUCT(8, 16)
    for (int warps : {4, 16}) {
        fresh_operands<2><<<1, 32 * warps>>>((float *)data, 200); done(200 * 128 * warps / 4, "two fresh operands, %d warps", warps);
        fresh_operands<3><<<1, 32 * warps>>>((float *)data, 200); done(200 * 128 * warps / 4, "three fresh operands, %d warps", warps);
    }
#define PENDING(loads, same, lines, lanes) pending<loads, same><<<2 * SMS, 1024>>>(data, 128, lines, lanes); \
    done(128 * 64 * loads, #loads " loads, pending " #same ", " #lines " lines, lanes apart " #lanes)
    PENDING(8, false, 65536, 8); PENDING(8, true, 65536, 8); PENDING(24, false, 65536, 8); PENDING(24, true, 65536, 8);
    PENDING(24, false, 2097152, 8); PENDING(24, true, 2097152, 8); PENDING(24, false, 65536, 32); PENDING(24, true, 65536, 32);
    for (int warps : {4, 32}) { loop_with_exit<<<1, 32 * warps>>>(data + (100 << 20), 2000); done(2000 * warps / 4, "short loop, %d warps", warps); }
}
