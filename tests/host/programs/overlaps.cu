// Two streams that share one array, with nothing to order them. The argument chooses the scene.
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int N = 1 << 16, BYTES = N * sizeof(int), BLOCKS = N / 2 / 256;
int *array, *logs[2];
cudaStream_t streams[2];

__device__ int index_of_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Every second element, and a dense array besides. One thread may also store a stray byte.
__global__ void every_other(int *to, int parity, int *log, long stray) {
    int i = index_of_thread();
    to[2 * i + parity] = log[i] = i;
    if (i == 1000 && stray >= 0)
        ((char *)to)[stray] = 1;
}

// An odd multiplier permutes the elements, so the two halves are scattered through each other.
__global__ void scatter(int *to, int first) { to[(first + index_of_thread()) * 40503u % N] = 1; }

__global__ void every_third_byte(char *to) { to[3 * index_of_thread()] = 1; }
__global__ void gather_odd(const int *from, int *to) { to[index_of_thread()] = from[2 * index_of_thread() + 1]; }
__global__ void draw_ticket(int *counter, int *to) { to[index_of_thread()] = atomicAdd(counter, 1); }

void interleave(int *to, long stray) {
    every_other<<<BLOCKS, 256, 0, streams[0]>>>(to, 0, logs[0], -1);
    every_other<<<BLOCKS, 256, 0, streams[1]>>>(to, 1, logs[1], stray);
}

void scatters(int second_start) {
    scatter<<<BLOCKS, 256, 0, streams[0]>>>(array, 0);
    scatter<<<BLOCKS, 256, 0, streams[1]>>>(array, second_start);
}

void bytes(int shift) {
    every_third_byte<<<BLOCKS, 256, 0, streams[0]>>>((char *)array);
    every_third_byte<<<BLOCKS, 256, 0, streams[1]>>>((char *)array + shift);
}

void reads_beside(int parity) {
    every_other<<<BLOCKS, 256, 0, streams[0]>>>(array, parity, logs[0], -1);
    gather_odd<<<BLOCKS, 256, 0, streams[1]>>>(array, logs[1]);
}

void fills_beside(int width) {
    every_other<<<BLOCKS, 256, 0, streams[0]>>>(array, 1, logs[0], -1);
    cudaMemset2DAsync(array, 8, 0, width, N / 2, streams[1]);
}

// Registered memory that starts in the middle of a sector.
void registered(long stray) {
    int *memory = (int *)((char *)aligned_alloc(4096, 2 * BYTES) + 20);
    cudaHostRegister(memory, BYTES, 0);
    interleave(memory, stray);
    cudaHostUnregister(memory);
}

void host_writes(int element) {
    int *pinned;
    cudaMallocHost(&pinned, BYTES);
    every_other<<<BLOCKS, 256, 0, streams[0]>>>(pinned, 0, logs[0], -1);
    pinned[element] = 1;
    cudaFreeHost(pinned);
}

// Only host memory is tracked in the default stream of a program whose streams all wait for it.
void host_reads(int element) {
    int *managed;
    cudaMallocManaged(&managed, BYTES);
    every_other<<<BLOCKS, 256>>>(managed, 0, logs[0], -1);
    printf("%d\n", managed[element]);
    cudaFree(managed);
}

void resets_counter(int element) {
    cudaMemsetAsync(array + element, 0, sizeof(int), streams[0]);
    draw_ticket<<<1, 32, 0, streams[1]>>>(array, logs[1]);
}

#define SCENE(name, call) if (strcmp(argv[1], name) == 0) call;

int main(int, char **argv) {
    cudaMalloc(&array, BYTES), cudaMemset(array, 0, BYTES);
    for (int i = 0; i < 2; i++)
        cudaMalloc(&logs[i], BYTES), cudaStreamCreate(&streams[i]);
    SCENE("interleaved", interleave(array, -1)) SCENE("stray byte", interleave(array, 100003))
    SCENE("scattered", scatters(N / 2)) SCENE("scattered, one twice", scatters(N / 2 - 1))
    SCENE("bytes", bytes(1)) SCENE("same bytes", bytes(3000))
    SCENE("reads the rest", reads_beside(0)) SCENE("reads the same", reads_beside(1))
    SCENE("fills the rest", fills_beside(4)) SCENE("fills too wide", fills_beside(5))
    SCENE("registered", registered(-1)) SCENE("registered, stray byte", registered(16363))
    SCENE("host writes the rest", host_writes(5001)) SCENE("host writes the same", host_writes(5000))
    SCENE("host reads the rest", host_reads(71)) SCENE("host reads the same", host_reads(70))
    SCENE("resets a neighbour", resets_counter(1)) SCENE("resets the counter", resets_counter(0))
    cudaFree(array), cudaFree(logs[0]), cudaFree(logs[1]);
}
