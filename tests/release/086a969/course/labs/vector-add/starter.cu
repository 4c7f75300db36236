// Adds two vectors of n elements. Every thread runs this function.
__global__ void vector_add(const float *a, const float *b, float *c, int n)
{
    // TODO: find this thread's element, and store its sum in c.
}
