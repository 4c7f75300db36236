// Streams of several types and layouts, and changes of layout.
#include "tests/calibration/timing/helpers.cuh"
#include <cuda_fp16.h>

__global__ void grey_interleaved(const unsigned char *rgb, unsigned char *grey, int n) {
    int i = thread_index();
    if (i < n) grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
__global__ void grey_planar(const uchar4 *planes, uchar4 *grey, int fours) {
    int i = thread_index();
    if (i >= fours) return;
    uchar4 r = planes[i], g = planes[fours + i], b = planes[2 * fours + i];
    auto mix = [](int r, int g, int b) { return (77 * r + 150 * g + 29 * b) >> 8; };
    grey[i] = make_uchar4(mix(r.x, g.x, b.x), mix(r.y, g.y, b.y), mix(r.z, g.z, b.z), mix(r.w, g.w, b.w));
}
__global__ void adam_step(float *weight, float *mean, float *variance, const float *slope, int n) {
    for (int i = thread_index(); i < n; i += thread_count()) {
        float m = mean[i] = 0.9f * mean[i] + 0.1f * slope[i];
        float v = variance[i] = 0.99f * variance[i] + 0.01f * slope[i] * slope[i];
        weight[i] -= 0.001f * m / (sqrtf(v) + 1e-8f);
    }
}
__global__ void reverse_to_half(const float *in, half *out, int n) {
    int i = thread_index();
    if (i < n) out[i] = in[n - 1 - i];
}
// Batches of pixels x 48 channels become 48 channels x pixels.
__global__ void channels_first_direct(const float *in, float *out, int pixels) {
    int i = thread_index(), first = blockIdx.y * pixels * 48;
    out[first + i] = in[first + i % pixels * 48 + i / pixels];
}
template <int PAD> __global__ void channels_first_staged(const float *in, float *out, int pixels) {
    __shared__ float tile[64][48 + PAD];
    in += (blockIdx.y * pixels + blockIdx.x * 64) * 48, out += blockIdx.y * pixels * 48 + blockIdx.x * 64;
    for (int i = threadIdx.x; i < 64 * 48; i += 192) tile[i / 48][i % 48] = in[i];
    __syncthreads();
    for (int i = threadIdx.x; i < 64 * 48; i += 192) out[i / 64 * pixels + i % 64] = tile[i % 64][i / 64];
}

int main() {
    const int dots = 3840 * 2160, weights = 1500000, few = 60000, pixels = 3136, batch = 40, n = batch * pixels * 48;
    auto *rgb = random_buffer<unsigned char>(3 * dots, 1, 256), *grey = zero_buffer<unsigned char>(dots);
    grey_interleaved<<<dots / 384, 384>>>(rgb, grey, dots); digest("interleaved", grey, dots);
    grey_planar<<<dots / 4 / 384, 384>>>((uchar4 *)rgb, (uchar4 *)grey, dots / 4); digest("planar", grey, dots);
    float *in = random_buffer<float>(n, 2), *out = zero_buffer<float>(n);
    adam_step<<<1024, 192>>>(out, out + weights, out + 2 * weights, in, weights); digest("adam", out, weights);
    adam_step<<<4, 192>>>(out, out + weights, out + 2 * weights, in, few); digest("adam_four_blocks", out, few);
    reverse_to_half<<<(n - 3) / 640 + 1, 640>>>(in, (half *)out, n - 3); digest("reverse", out, n / 2);
    channels_first_direct<<<dim3(pixels * 48 / 256, batch), 256>>>(in, out, pixels); digest("direct", out, n);
    channels_first_staged<0><<<dim3(pixels / 64, batch), 192>>>(in, out, pixels); digest("staged", out, n);
    channels_first_staged<1><<<dim3(pixels / 64, batch), 192>>>(in, out, pixels); digest("padded", out, n);
}
