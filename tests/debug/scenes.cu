// One launch for each thing that the debugger does. A line's comment is its name in the tests.
#include <cstdio>

#define SIDE 8
constexpr int HALF_SIDE = SIDE / 2;
enum Colour { RED, BLUE = 7 };
struct Pair {
    int low;
    float high;
    __device__ bool exceeds(int other) const
    {
        return low > other; // method
    }
};
__constant__ int primes[3] = {2, 3, 5};

__device__ int factorial(int n)
{
    if (n < 2)
        return 1;                   // base
    int smaller = factorial(n - 1); // recurse
    return n * smaller;
}

template <int FACTOR> __device__ __forceinline__ int scaled(int value)
{
    return value * FACTOR; // inlined
}

__global__ void branches(int *out, Pair pair, Colour colour, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x; // first
    if (i >= n)
        return; // leave
    bool is_odd = i % 2 == 1;
    const bool is_small = i < 9;
    bool both = is_odd && is_small;
    int sum = pair.low + colour + primes[1]; // begin
    if (is_odd)                              // split
        sum += factorial(3);                 // odd
    else
        sum += scaled<10>(i); // even
    // clang-format off
    for (int k = 0; k < 4; k++) sum += k; // one-line
    // clang-format on
    out[i] = both || pair.exceeds(sum) ? sum : sum + 0; // store
} // closing

// Enough blocks for a checkpoint between two of them.
__global__ void turn(int *cells, int *total)
{
    __shared__ int tile[SIDE][SIDE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    int *own = cells + blockIdx.x * SIDE * SIDE;
    tile[y][x] = 100 * blockIdx.x + 10 * y + x; // fill
    __syncthreads();                            // barrier
    int sum = 0;                                // after
    for (int trip = 0; trip < 10; trip++)
        sum += tile[x][y]; // gather
    own[y * SIDE + x] = sum / 10;
    if (x == 0 && y == 0)
        atomicAdd(total, 1); // count
}

__global__ void multiply(float *out)
{
    unsigned a[2] = {0x40003c00, 0x44004200}, b[1] = {0x3c003c00}; // halves 1, 2; 3, 4; and 1, 1
    float d[4] = {(float)threadIdx.x, 0, 0, 0};
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a[0]), "r"(a[1]), "r"(b[0]));
    out[threadIdx.x] = d[0]; // product
}

namespace {
__global__ void overrun(int *out)
{
    int i = threadIdx.x;
    if (i == 3)
        printf("three\n");
    out[i + 60] = i; // overrun
}
} // namespace

// One block that runs long enough to be copied several times.
__global__ void grind(int *out)
{
    __shared__ int last[2];
    int trips[2] = {0, 0};
    for (int trip = 0; trip < 3300; trip++) {
        trips[trip % 2]++; // trip
        if (threadIdx.x % 32 == 0)
            out[threadIdx.x / 32] = last[threadIdx.x / 32] = trip;
        __syncthreads();
    }
}

int main()
{
    int *out, *cells, *total;
    cudaMalloc(&out, 100 * sizeof(int));
    cudaMalloc(&cells, 100 * SIDE * SIDE * sizeof(int));
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    branches<<<2, 48>>>(out, Pair{1, 2.5f}, BLUE, 90);
    turn<<<100, dim3(SIDE, SIDE)>>>(cells, total);
    multiply<<<1, 32>>>((float *)cells);
    overrun<<<1, 64>>>(out);
    grind<<<1, 64>>>(out);
    cudaDeviceSynchronize(); // host
}
