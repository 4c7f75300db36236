/* Runs one kernel on the simulator, so that a test costs a few lines. The kernel is declared as
 * `k(T *data, T *fresh)`: two buffers of 32-bit words, where data[i] starts as i, unless `input`
 * says otherwise, and `fresh` was never written. */
#pragma once

#include "engine/sim/sim.h"

enum { SIMULATED_WORDS = 1000 };

typedef struct {
    const char *source; /* a whole file; or else */
    const char *body;   /* the body of k(int *data, int *fresh), with `t` its thread's index in
                         * the block and `i` that in the grid, starting on line 1 */
    const char *kernel; /* default: "k" */
    unsigned blocks, threads; /* default: 1 and 32 */
    size_t words;             /* in each buffer; default: SIMULATED_WORDS */
    const void *input;
    uint32_t shared_bytes;
    bool cooperative, traced;
    SimOptions options;
    /* Runs the launch in place of the device, if set. */
    DeviceStatus (*run)(const Launch *launch, LaunchResults results, void *context);
    void *context;
} Simulation;

typedef struct {
    DeviceStatus status;
    Findings *findings;
    Profile *profile;
    GString *output, *assertions;
    int32_t *data, *fresh;
    char *summary; /* a row for each finding: "error race 2: message" */
} Simulated;

/* Fails the test if the source does not compile. */
Simulated *simulate(const Simulation *simulation);
Simulated *simulate_program(const Simulation *simulation, const Program *program);
void simulated_free(Simulated *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulated, simulated_free)

#define SIMULATE(...) g_autoptr(Simulated) outcome = simulate(&(Simulation){__VA_ARGS__})
