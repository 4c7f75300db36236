/* The worker's side of a running program: all that the CUDA runtime would know.
 *
 * Work is carried out when it is issued, which is always one of the orders that the streams allow.
 * It still counts as pending until the program waits for it: vector clocks say what is ordered
 * before what (order.c), and the pages that pending work uses are protected, so that host code
 * which touches them is caught (guard.c). */
#pragma once

#include "engine/host/errors.h"
#include "engine/host/host.h"
#include "engine/host/protocol.h"
#include "engine/ptx/ptx.h"

#include <inttypes.h>

/* What malloc puts before a large block, at the start of its first page. */
enum { MALLOC_HEADER_BYTES = 16 };

/* The unused addresses on each side of a block of the arena, where an overrun faults. */
enum { ARENA_GAP_BYTES = 1 << 20 };

/* A place in the host code that makes calls. */
typedef struct {
    uint32_t frames[MAX_FRAMES];
    int number; /* its place in the host's list, from 1 */
    int line;   /* in the main file, once looked up; 0 when unknown */
} Site;

/* A point in the order of work: how much of each stream lies before it, and its modelled time. */
typedef struct {
    GArray *ticks; /* uint64_t, by the stream's slot */
    double time;
} Moment;

typedef struct {
    guint slot;
    int gpu;
    int number; /* 0 for the GPU's default stream */
    bool non_blocking, destroyed;
    int priority;
    Moment moment; /* after its last work */
    const char *last_name;
    Site *last_site;
} Stream;

/* How much of an access's range was really touched. */
typedef enum { COVERS_ALL, COVERS_EVERY_SECTOR, COVERS_ITS_ENDS } Coverage;

/* What pending work did to a block. */
typedef struct {
    uint64_t start, end; /* offsets */
    bool writes;
    Coverage coverage;
    bool atomic;
    bool open_to_host; /* already reported, or the work synchronises with the host by itself */
    const char *name;  /* of the kernel or the function */
    Site *site;
    int gpu, stream;
    guint slot;
    uint64_t tick;
} Access;

/* An allocation of any kind. */
typedef struct {
    uint64_t address, bytes;
    MemoryKind kind;
    int gpu;
    uint8_t *view;     /* where this process sees it; NULL for device memory */
    DevicePtr mapped;  /* where kernels see the view */
    const char *name;  /* of a variable or a lab's array, which the program may not free */
    bool pinned_later; /* a lab's pageable array that the program registered */
    bool freed;
    Site *made_at, *freed_at;
    int record; /* its index in the result's allocations, or -1 */
    GArray *accesses;

    /* For each page, from `first_page` on: its protection now, and what a fault has let through. */
    uint64_t first_page, page_count;
    uint8_t *protection, *allowed;

    /* Managed memory: for each granule, a set of the places that hold it. */
    uint64_t granule_bytes;
    uint16_t *holders;
    bool read_mostly;
} Block;

typedef struct {
    const KernelInfo *info;
    int dynamic_shared_limit[MAX_GPUS];
    int carveout;
    uint64_t launch_count;
} Kernel;

typedef struct {
    char *symbol;
    uint64_t bytes;
    DevicePtr addresses[MAX_GPUS];
    Block *managed; /* the one copy of a __managed__ variable that counts */
} Variable;

typedef struct {
    int gpu;
    int last_error;
    Stream *own_streams[MAX_GPUS]; /* cudaStreamPerThread */
    Site *launch_site;             /* of the <<<>>> that is under way */
} Thread;

enum { LIMIT_KINDS = 7, FIRST_POOL = 0x100 /* the handle of GPU 0's memory pool */ };

typedef struct {
    Stream *default_stream;
    Moment fence;  /* all later work on this GPU follows it */
    uint8_t peers; /* bit n: its kernels may reach GPU n */
    unsigned flags;
    uint64_t limits[LIMIT_KINDS]; /* by cudaLimit; 0 until set */
    uint64_t allocated;
} Gpu;

typedef enum { HANDLE_STREAM, HANDLE_EVENT, HANDLE_BLAS } HandleKind;

typedef struct {
    const HostRequest *request;
    HostResult *result;
    Device *device;
    DeviceModule *module;
    PtxModule *ptx;         /* parsed when first needed */
    bool uses_system_scope; /* in its atomics or fences */
    Schedule *schedule;
    Interconnect interconnect;
    double scale;

    int channel, memory;
    uint8_t *arena;
    uint64_t arena_used, pinned_bytes, page_bytes;
    bool over;    /* the program has ended, or must be */
    bool stopped; /* by us */

    /* The call in hand. */
    CallId call;
    Thread *thread;
    Site *site;
    bool explained; /* it has led to a finding */

    GHashTable *threads, *kernels; /* by number, and by the address of the host's stub */
    GPtrArray *variables, *managed_variables;
    GHashTable *symbols; /* the variables, by the address that host code has for them */
    GHashTable *handles;
    uint64_t handle_count;
    GHashTable *site_index;
    GPtrArray *sites;
    guint sites_known; /* how many have been looked up */
    int lookups;
    int traced;
    uint64_t call_count, instructions, lines_kept;

    GTree *blocks;     /* by address; some are freed */
    GQueue freed;      /* their addresses, oldest first */
    GHashTable *busy;  /* blocks that have accesses */
    GHashTable *stale; /* blocks whose protection may be out of date */
    GPtrArray *given;  /* a lab's blocks, in the order of its buffers */
    bool entered;      /* a lab's function has been called */
    uint64_t last_fault;
    int repeated_faults;

    Gpu gpus[MAX_GPUS];
    GPtrArray *streams;  /* by slot */
    int stream_count;    /* ever created */
    Moment now;          /* what the host has waited for */
    GString *printed;    /* by kernels, and not yet by the host */
    GString *complaints; /* likewise, for standard error */

    /* A kernel's fault. It becomes the sticky error once the host has waited for that kernel. */
    int fault, sticky;
    guint fault_slot;
    uint64_t fault_tick;
} Host;

/* talk.c: the channel. */

/* False once the program is over. */
bool talk_receive(Host *host, Message *message);
void talk_send(Host *host, OrderKind kind, int value, const Piece *pieces, size_t count);
/* Sends an order and says whether the program could carry it out. */
bool talk_order(Host *host, OrderKind kind, int value, const Piece *pieces, size_t count);
/* Read and write at most WINDOW_BYTES of the program's memory. */
bool talk_get(Host *host, void *to, uint64_t from, size_t bytes);
bool talk_put(Host *host, uint64_t to, const void *from, size_t bytes);
char *talk_get_name(Host *host, uint64_t address, uint64_t length);
/* Stores a call's result through its pointer, and gives the call's error code. */
int talk_give(Host *host, uint64_t address, const void *value, size_t bytes);
#define GIVE(host, address, type, value) talk_give(host, address, &(type){value}, sizeof(type))
/* Has the program print what its kernels printed. */
void talk_flush_output(Host *host);
/* Reports that the program has broken the protocol, and ends it. */
void talk_break_off(Host *host, const char *reason);
/* Ends the program, letting it flush its streams. */
void talk_stop(Host *host);

/* site.c: lines of the host code, and findings there. */

Site *site_intern(Host *host, const uint32_t *frames);
int site_line(Host *host, Site *site);
int site_number(const Site *site);
/* " at line 12", or an empty string; interned. */
const char *site_phrase(Host *host, Site *site);
/* Adds a finding at the call in hand. */
G_GNUC_PRINTF(5, 6)
void host_report(Host *host, FindingKind kind, Severity severity, const char *advice,
                 const char *format, ...);

/* handle.c: the numbers that stand for streams, events and cuBLAS contexts. */

/* Gives 0 when the program holds too many. `release` may be NULL. */
uint64_t handle_new(Host *host, HandleKind kind, void *object, GDestroyNotify release);
/* Reports a handle that is not live. */
void *handle_find(Host *host, HandleKind kind, uint64_t number);
void handle_remove(Host *host, uint64_t number);
GHashTable *handle_table_new(void);

/* block.c: allocations. */

void blocks_open(Host *host);
void blocks_close(Host *host);
/* NULL when there is no room. `name` is for memory that is not the program's own. */
Block *block_allocate(Host *host, MemoryKind kind, int gpu, uint64_t bytes, const char *name,
                      int element_bytes);
Block *block_register(Host *host, uint64_t address, uint64_t bytes);
Block *block_adopt_variable(Host *host, const Variable *variable, int gpu);
bool block_pin(Host *host, Block *block);
void block_unpin(Host *host, Block *block);
void block_release(Host *host, Block *block);
/* The block, live or freed, that holds the address. */
Block *block_find(Host *host, uint64_t address);
/* The last block that starts at or below the address. */
Block *block_before(Host *host, uint64_t address);
/* The live blocks, in a list that the caller frees. */
GPtrArray *blocks_live(Host *host);
/* "d_out (4000 bytes of device memory, allocated at line 12)". The caller frees it. */
char *block_describe(Host *host, Block *block);
/* Where a block's bytes are, for the model of time. NULL stands for pageable memory. */
int block_place(const Block *block, uint64_t address);
bool block_is_pageable(const Block *block);
bool block_is_on_device(const Block *block);
/* The address by which kernels reach a block. */
DevicePtr block_device_address(const Block *block);

/* order.c: streams and waits. */

void order_open(Host *host);
void order_close(Host *host);
Moment moment_new(void);
void moment_join(Moment *moment, const Moment *other);
bool moment_covers(const Moment *moment, guint slot, uint64_t tick);
uint64_t stream_tick(const Stream *stream);
/* NULL when the program holds too many. */
Stream *stream_new(Host *host, int gpu);
/* Reports a handle that is not a stream's. */
Stream *stream_find(Host *host, uint64_t handle);
/* Brings a stream up to all that its next command must follow. */
void order_join(Host *host, Stream *stream);
/* Starts a piece of work. Its accesses and order_schedule follow. */
void order_begin(Host *host, Stream *stream, const char *name);
void order_schedule(Host *host, Stream *stream, Work *work);
/* Has `moment` follow all work issued to a GPU. */
void order_join_gpu(Host *host, Moment *moment, int gpu);
/* The host waits. Each gives the error of a kernel that it waited for. */
int order_wait(Host *host, const Moment *moment);
int order_wait_gpu(Host *host, int gpu);
int order_wait_all(Host *host);
/* Records that the stream's last work failed for good. */
void order_fault(Host *host, Stream *stream, int error);

/* hazard.c: accesses that nothing orders. */

/* Notes what the stream's newest work does to a block, and reports a race with other work. */
void hazard_note(Host *host, Stream *stream, Block *block, Access access);
/* Reports host code that touches what pending work uses. */
void hazard_check_host(Host *host, Block *block, uint64_t offset, bool writes);
/* Forgets what the host has waited for. */
void hazard_prune(Host *host);

/* guard.c: page protection. */

/* Brings the program's page protections up to date. */
void guard_update(Host *host);

/* migrate.c: where managed pages are. */

void migrate_open(Host *host, Block *block);
/* Moves the pages that hold a range to `place`, and adds the transfers to `work`. */
void migrate_range(Block *block, Access range, int place, Pace pace, Work *work);
/* Puts the pages of a range that nobody has touched at `place`. */
void migrate_populate(Host *host, Block *block, Access range, int place);
/* Puts the work's transfers on the stream's timeline, or with NULL makes the host wait for them. */
void migrate_schedule(Host *host, Stream *stream, Work *work, const char *name);
/* What host code may do at an offset without a migration, as mprotect's flags. */
int migrate_host_protection(const Block *block, uint64_t offset);
int migrate_home(const Block *block, uint64_t offset);

/* api/device.c */

/* Ends the access that a GPU has to its peers. */
void peers_reset(Host *host, int gpu);

/* The handlers of calls. `arg` holds MAX_ARGUMENTS words, whose unused bits may be anything. */
#define AS_HANDLER(name, count, handler) int handler(Host *host, const uint64_t *arg);
ALL_CALLS(AS_HANDLER) // NOLINT(readability-redundant-declaration)
#undef AS_HANDLER

static inline const char *call_name(const Host *host)
{
    return host_call_name(host->call);
}

static inline bool is_library_call(const Host *host)
{
    return g_str_has_prefix(call_name(host), "cublas");
}

static inline bool has_peer_access(const Host *host, int gpu, int peer)
{
    return host->gpus[gpu].peers >> peer & 1;
}

static inline bool is_gpu(const Host *host, int gpu)
{
    return gpu >= 0 && gpu < host->device->gpu_count;
}
