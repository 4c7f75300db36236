/* An image is all that is needed to run one launch again somewhere else: the program, the launch
 * and the device's memory just before it. The process that runs a lab or a program writes one for
 * each launch, as frames on a stream, and the debugger reads them. */
#pragma once

#include "engine/sim/machine/module.h"

/* What launches have in common: the code, and the simulator that runs it. */
typedef struct {
    Program program;    /* without kernels */
    const char *source; /* of its main file */
    SimOptions options;
    GBytes *frame; /* that it was read from */
} ImageBuild;

typedef struct {
    const ImageBuild *build; /* the reader's */
    KernelInfo kernel;
    Launch launch;      /* without a module */
    Findings *foreseen; /* what the writer knew that the launch would earn */
    GVariant *description;
    GPtrArray *chunks;  /* GBytes: pieces of memory, shared with the image before where equal */
    uint64_t own_bytes; /* of those that are not */
} LaunchImage;

void image_free(LaunchImage *image);

/* What a simulator was last restored to, so that arrays that are still right can stay. It starts as
 * zeros. */
typedef struct {
    GPtrArray *chunks;
    GHashTable *changed; /* Allocation: for the caller to add each that a launch stores to */
} Restored;

void restored_clear(Restored *restored);

/* Makes the module's simulator as the launch found it. False if there is no room. */
bool image_restore(const LaunchImage *image, DeviceModule *module, Restored *restored);

/* The most memory with contents that an image holds. */
#define IMAGE_MAX_BYTES (UINT64_C(1) << 30)

/* The members after `context` start as NULL, and last as long as the process. */
typedef struct {
    void (*send)(void *context, GBytes *frame);
    void *context;
    GBytes *build;      /* the last sent */
    GHashTable *chunks; /* those of the last image, by the address in their headers */
} ImageWriter;

/* False, with nothing sent, beyond IMAGE_MAX_BYTES. */
bool image_write(ImageWriter *writer, const Launch *launch, const Findings *foreseen);

/* It must outlive its images. */
typedef struct ImageReader ImageReader;

/* `source` is for its builds. */
ImageReader *image_reader_new(const char *source);
void image_reader_free(ImageReader *reader);
/* Gives an image with its last frame, and NULL for the others. */
LaunchImage *image_reader_take(ImageReader *reader, GBytes *frame);
