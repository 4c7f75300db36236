// Element-wise work: widths, strides, alignment, struct layouts and the shape of the grid.
#include "tests/calibration/timing/helpers.cuh"

__global__ void add_scalar(const float *a, const float *b, float *c, int n) {
    int i = thread_index();
    if (i < n) c[i] = a[i] + b[i];
}
__global__ void add_vector(const float4 *a, const float4 *b, float4 *c) {
    float4 x = a[thread_index()], y = b[thread_index()];
    c[thread_index()] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}
__global__ void add_grid_stride(const float *a, const float *b, float *c, int n) {
    for (int i = thread_index(); i < n; i += thread_count()) c[i] = a[i] + b[i];
}
// Each thread takes a run of neighbours, as it would on a CPU.
__global__ void add_chunks(const float *a, const float *b, float *c, int chunk) {
    for (int i = thread_index() * chunk; i < (thread_index() + 1) * chunk; i++) c[i] = a[i] + b[i];
}
template <int STRIDE> __global__ void read_strided(const float *in, float *out) {
    out[thread_index()] = in[thread_index() * STRIDE];
}
template <int STRIDE> __global__ void write_strided(const float *in, float *out) {
    out[thread_index() * STRIDE] = in[thread_index()];
}
__global__ void fill(float *out, float value) { out[thread_index()] = value; }

struct Particle { float x, y, z, vx, vy, vz, mass, charge; };
__global__ void move_structs(Particle *particles) {
    Particle &p = particles[thread_index()];
    p.x += p.vx, p.y += p.vy, p.z += p.vz;
}
__global__ void move_arrays(float *fields, int n) {
    for (int axis = 0; axis < 3; axis++) fields[axis * n + thread_index()] += fields[(axis + 3) * n + thread_index()];
}

int main() {
    const int n = 1 << 22, large = 1 << 23, few = 1 << 18;
    float *a = random_buffer<float>(large, 1), *b = random_buffer<float>(n + 8, 2), *c = zero_buffer<float>(large);
    add_scalar<<<n / 256, 256>>>(a, b, c, n); digest("scalar", c, n);
    add_scalar<<<n / 32, 32>>>(a, b, c, n); digest("one_warp_blocks", c, n);
    add_scalar<<<n / 256, 256>>>(a + 1, b + 3, c + 5, n); digest("misaligned", c, n);
    add_vector<<<n / 1024, 256>>>((float4 *)a, (float4 *)b, (float4 *)c); digest("vector", c, n);
    add_grid_stride<<<SMS * 8, 256>>>(a, b, c, n); digest("grid_stride", c, n);
    add_grid_stride<<<SMS, 256>>>(a, b, c, n); digest("thin_grid", c, n);
    add_chunks<<<n / 32 / 256, 256>>>(a, b, c, 32); digest("chunks", c, n);
    add_grid_stride<<<1, 1024>>>(a, b, c, few); digest("one_block", c, few);
    add_scalar<<<few / 256, 256>>>(a, b, c, few); digest("small", c, few);
    read_strided<2><<<large / 2 / 256, 256>>>(a, c); digest("read_2", c, n);
    read_strided<16><<<large / 16 / 256, 256>>>(a, c); digest("read_16", c, large / 16);
    write_strided<8><<<large / 8 / 256, 256>>>(a, c); digest("write_8", c, n);
    fill<<<large / 512, 512>>>(c, 3); digest("fill", c, large);
    move_structs<<<large / 8 / 256, 256>>>((Particle *)a); digest("structs", a, n);
    move_arrays<<<large / 8 / 256, 256>>>(a, large / 8); digest("arrays", a, n);
}
