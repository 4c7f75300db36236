// Kernels that wait for host code or for each other, one scene to a function; the argument chooses
// which. A line that must earn a finding is marked with the scene's name and the finding's kind.
#include <cublas_v2.h>
#include <cuda/atomic>

#include <cstdio>
#include <cstring>
#include <thread>
#include <unistd.h>

constexpr int N = 1024, BYTES = N * sizeof(int), ROUNDS = 50;
int *flags, *data, *out, *pinned, *managed;
volatile int *shared_flags;
cudaStream_t first, second;

__global__ void await(volatile int *flag) { while (*flag == 0) {} } // nobody_signals: deadlock
__global__ void raise_flag(int *flag) { *flag = 1; }
__global__ void count(int *to) { to[threadIdx.x] = threadIdx.x; }
__global__ void twice(int *values) { values[threadIdx.x] *= 2; }

__global__ void produce(int *to, int *flag, bool fences) {
    to[threadIdx.x] = threadIdx.x;
    if (fences)
        __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0)
        atomicExch(flag, 1);
}

__global__ void consume(volatile int *flag, const int *from, int *to) {
    if (threadIdx.x == 0)
        while (*flag == 0)
            __nanosleep(100);
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] + 1;
}

void print_last(const int *values) {
    int last;
    cudaDeviceSynchronize();
    cudaMemcpy(&last, values + N - 1, sizeof last, cudaMemcpyDefault);
    printf("%d\n", last);
}

// Correct code.

void host_sets_pinned_flag() {
    consume<<<N / 32, 32>>>(shared_flags, pinned, out);
    for (int i = 0; i < N; i++)
        pinned[i] = i;
    shared_flags[0] = 1;
    print_last(out);
}

void host_sets_managed_flag() {
    managed[N] = 0;
    consume<<<1, N>>>(managed + N, managed, out);
    for (int i = 0; i < N; i++)
        managed[i] = i;
    *(volatile int *)&managed[N] = 1;
    print_last(out);
}

void later_copy_sets_flag() {
    int values[N] = {}, one = 1;
    values[N - 1] = 6;
    consume<<<1, N, 0, first>>>(flags, data, out);
    cudaMemcpyAsync(data, values, BYTES, cudaMemcpyHostToDevice, second);
    cudaMemcpyAsync(flags, &one, sizeof one, cudaMemcpyHostToDevice, second);
    print_last(out);
}

void later_kernel_signals() {
    consume<<<4, N / 4, 0, first>>>(flags, data, out);
    produce<<<1, N, 0, second>>>(data, flags, true);
    print_last(out);
}

void earlier_kernel_signals() {
    count<<<1, N, 0, second>>>(data);
    raise_flag<<<1, 1, 0, second>>>(flags);
    consume<<<1, N, 0, first>>>(flags, data, out);
    twice<<<1, N, 0, first>>>(data);
    print_last(data);
}

// Each adds to the whole array in its turn. A byte store comes late, to a buffer that was only read.
__global__ void rally(int *turn, int *values, int side) {
    cuda::atomic_ref<int, cuda::thread_scope_system> ball(*turn);
    for (int round = 0; round < ROUNDS; round++) {
        if (threadIdx.x == 0)
            while (ball.load(cuda::memory_order_acquire) != 2 * round + side) {}
        __syncthreads();
        values[threadIdx.x] = values[threadIdx.x] % 1000 * (side + 1) + 1;
        if (round == ROUNDS - 1)
            ((volatile char *)&values[threadIdx.x])[3] = 0;
        __syncthreads();
        if (threadIdx.x == 0)
            ball.store(2 * round + side + 1, cuda::memory_order_release);
    }
}

void print_rally() {
    int expected = 0;
    for (int turn = 0; turn < 2 * ROUNDS; turn++)
        expected = expected % 1000 * (turn % 2 + 1) + 1;
    printf("%d ", expected);
    print_last(data);
}

void streams_rally() {
    rally<<<1, N, 0, first>>>(flags, data, 1);
    rally<<<1, N, 0, second>>>(flags, data, 0);
    print_rally();
}

void play_on(int gpu) {
    cudaSetDevice(gpu);
    if (gpu == 1)
        cudaDeviceEnablePeerAccess(0, 0);
    rally<<<1, N>>>(flags, data, gpu);
}

void gpus_rally() {
    play_on(1), play_on(0);
    cudaSetDevice(1), cudaDeviceSynchronize(), cudaSetDevice(0);
    print_rally();
}

void threads_rally() {
    std::thread other([] { usleep(30000), play_on(1), cudaDeviceSynchronize(); });
    play_on(0), cudaDeviceSynchronize();
    other.join();
    print_rally();
}

__global__ void serve(volatile int *box, int *values) {
    for (int round = 1; round <= ROUNDS; round++) {
        while (box[0] != round) {}
        values[1] += values[0];
        __threadfence_system();
        box[1] = round;
    }
}

// The host makes no call at all while it talks to the kernel.
void host_rallies() {
    pinned[1] = 0;
    serve<<<1, 1>>>(shared_flags, pinned);
    int sums = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        *(volatile int *)pinned = round;
        shared_flags[0] = round;
        while (shared_flags[1] != round) {}
        sums += *(volatile int *)&pinned[1];
    }
    cudaDeviceSynchronize();
    printf("%d\n", sums);
}

void work_queues_behind() {
    int values[N] = {};
    float two = 2, ms = 0, *scaled = (float *)managed;
    cudaEvent_t start, stop;
    cublasHandle_t blas;
    cudaEventCreate(&start), cudaEventCreate(&stop), cublasCreate(&blas), cublasSetStream(blas, first);
    int *spare;
    scaled[0] = 4;
    values[N - 1] = 5;

    await<<<1, 1, 0, first>>>(shared_flags);
    cudaEventRecord(start, first);
    cudaMallocAsync(&spare, BYTES, first);
    cudaMemcpyAsync(spare, values, BYTES, cudaMemcpyHostToDevice, first);
    values[N - 1] = 0;
    twice<<<1, N, 0, first>>>(spare);
    cudaMemcpyAsync(pinned, spare, BYTES, cudaMemcpyDeviceToHost, first);
    cudaFreeAsync(spare, first);
    cublasSscal(blas, 1, &two, scaled, 1);
    two = 0;
    cudaLaunchHostFunc(first, [](void *) { printf("then %d, ", pinned[N - 1]++); }, nullptr);
    cudaEventRecord(stop, first);
    cudaStreamWaitEvent(second, stop);
    cudaMemcpyAsync(out, pinned, BYTES, cudaMemcpyHostToDevice, second);
    printf("%s, ", cudaGetErrorName(cudaStreamQuery(second)));

    shared_flags[0] = 1;
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
    printf("%g, %d, ", scaled[0], ms > 0.003f);
    cublasDestroy(blas);
    print_last(out);
}

__global__ void await_together(volatile int *flag, int *to) {
    __shared__ int seen;
    do {
        __syncthreads();
        if (threadIdx.x == 0)
            seen = *flag;
        __syncthreads();
    } while (seen == 0);
    to[blockIdx.x * blockDim.x + threadIdx.x] = seen;
}

void blocks_poll_together() {
    await_together<<<8, N / 8, 0, first>>>(flags, out);
    cudaMemsetAsync(flags, 3, 1, second);
    print_last(out);
}

__global__ void beat(volatile int *box) {
    while (box[0] == 0)
        box[1]++;
}

void kernel_works_until_stopped() {
    beat<<<1, 1>>>(shared_flags);
    while (shared_flags[1] < 100000) {}
    shared_flags[0] = 1;
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

__global__ void try_for_a_while(volatile int *flag, int *to) {
    int tries = 0;
    while (*flag == 0 && ++tries < 100000) {}
    to[N - 1] = tries;
}

void kernel_gives_up() {
    try_for_a_while<<<1, 1>>>(flags, out);
    print_last(out);
}

// Mistakes.

void nobody_signals() {
    await<<<1, 32, 0, first>>>(flags);
    print_last(out);
}

__global__ void await_next(volatile int *flag) { while (*flag == 0) {} } // signal_is_behind: deadlock

void signal_is_behind() {
    await_next<<<1, 1, 0, first>>>(flags);
    raise_flag<<<1, 1, 0, first>>>(flags);
    print_last(out);
}

__global__ void after_you(volatile int *mine, volatile int *yours) {
    while (*yours == 0) {} // both_wait: deadlock
    *mine = 1;
}

void both_wait() {
    after_you<<<1, 1, 0, first>>>(flags, flags + 1);
    after_you<<<1, 1, 0, second>>>(flags + 1, flags);
    print_last(out);
}

__global__ void await_host(volatile int *flag) { while (*flag == 0) {} } // signals_too_late: deadlock

void signals_too_late() {
    await<<<1, 1, 0, first>>>(shared_flags + 1);
    await_host<<<1, 1, 0, second>>>(shared_flags);
    cudaStreamSynchronize(second);
    shared_flags[0] = shared_flags[1] = 1;
}

__global__ void await_exit(volatile int *flag) { while (*flag == 0) {} } // exits_meanwhile: deadlock

void exits_meanwhile() {
    await_exit<<<1, 1>>>(flags);
    _exit(0);
}

void forgets_the_fence() {
    consume<<<1, N, 0, first>>>(flags, data, out); // forgets_the_fence: race
    produce<<<1, N, 0, second>>>(data, flags, false);
    print_last(out);
}

void signals_before_writing() {
    consume<<<1, N, 0, first>>>(flags, data, out);
    raise_flag<<<1, 1, 0, second>>>(flags);
    count<<<1, N, 0, second>>>(data); // signals_before_writing: race
    print_last(out);
}

__global__ void overrun(int *to) { to[N] = 1; } // faults_meanwhile: out-of-bounds

void faults_meanwhile() {
    await<<<1, 1, 0, first>>>(flags);
    overrun<<<1, 1, 0, second>>>(out);
    raise_flag<<<1, 1, 0, second>>>(flags);
    cudaDeviceSynchronize();
}

#define SCENE(name) if (strcmp(argv[1], #name) == 0) name();

int main(int, char **argv) {
    cudaMalloc(&flags, 64), cudaMalloc(&data, BYTES), cudaMalloc(&out, BYTES);
    cudaMemset(flags, 0, 64), cudaMemset(data, 0, BYTES), cudaMemset(out, 0, BYTES);
    cudaMallocHost(&pinned, BYTES), cudaMallocManaged(&managed, 2 * BYTES);
    cudaMallocHost((void **)&shared_flags, 64);
    shared_flags[0] = shared_flags[1] = 0;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaDeviceSynchronize();
    SCENE(host_sets_pinned_flag) SCENE(host_sets_managed_flag)
    SCENE(later_copy_sets_flag) SCENE(later_kernel_signals) SCENE(earlier_kernel_signals)
    SCENE(streams_rally) SCENE(gpus_rally) SCENE(threads_rally) SCENE(host_rallies)
    SCENE(work_queues_behind) SCENE(blocks_poll_together) SCENE(kernel_works_until_stopped)
    SCENE(kernel_gives_up) SCENE(nobody_signals) SCENE(signal_is_behind) SCENE(both_wait)
    SCENE(signals_too_late) SCENE(exits_meanwhile) SCENE(forgets_the_fence)
    SCENE(signals_before_writing) SCENE(faults_meanwhile)
    cudaFree(flags), cudaFree(data), cudaFree(out), cudaFree(managed);
    cudaFreeHost(pinned), cudaFreeHost((void *)shared_flags);
}
