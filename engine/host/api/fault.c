/* A signal in host code. Unless it only comes of a page that the guard protects, it is fatal. */
#include "engine/host/api/host.h"
#include "engine/host/memory/describe.h"

#include <signal.h>

/* Each sentence comes in three forms, by FaultKind. */
typedef const char *const Sentences[FAULT_WRITE + 1];

static Sentences not_its_memory = {
    "Host code crashed: it touches address 0x%" PRIx64 ", which is not its memory.",
    "Host code crashed: it reads address 0x%" PRIx64 ", which is not its memory.",
    "Host code crashed: it writes address 0x%" PRIx64 ", which is not its memory.",
};
static Sentences before_the_start = {
    "Host code touches memory before the start of %s.",
    "Host code reads before the start of %s.",
    "Host code writes before the start of %s.",
};
static Sentences past_the_end = {
    "Host code touches memory past the end of %s.",
    "Host code reads past the end of %s.",
    "Host code writes past the end of %s.",
};
static Sentences after_freeing = {
    "Host code touches %s, which was freed at %s.",
    "Host code reads %s, which was freed at %s.",
    "Host code writes %s, which was freed at %s.",
};
static Sentences on_the_device = {
    "Host code touches %s.",
    "Host code reads %s.",
    "Host code writes %s.",
};

/* The area that an address lies in or, in the arena, has narrowly missed. */
static const MemoryArea *area_meant(const Memory *memory, Address address)
{
    if (!channel_in_arena(memory->channel, address))
        return area_find(memory, address);
    const MemoryArea *area = area_before(memory, address + ARENA_GAP_BYTES);
    return area && channel_in_arena(memory->channel, area->address) ? area : NULL;
}

static void report_bad_address(Host *host, Address address, FaultKind kind)
{
    Reporter *reporter = host->reporter;
    const MemoryArea *area = area_meant(host->memory, address);
    if (!area) {
        reporter_error(
            reporter, FINDING_CRASH,
            "Look for a pointer that was never set, an index past the end of an array, or "
            "a local array too large for the stack.",
            not_its_memory[kind], address);
        return;
    }
    g_autofree char *name = area_describe(host->memory, area);
    if (address - area->address >= area->bytes)
        reporter_error(reporter, FINDING_OUT_OF_BOUNDS,
                       "Sizes count bytes, and indices count elements. Check both.",
                       address < area->address ? before_the_start[kind] : past_the_end[kind], name);
    else if (area->freed)
        reporter_error(reporter, FINDING_USE_AFTER_FREE, "Free it only after its last use.",
                       after_freeing[kind], name, reporter_name_line(reporter, area->freed_at));
    else
        reporter_error(reporter, FINDING_WRONG_DEVICE,
                       "The CPU cannot follow a pointer into a GPU's memory. Move the data with "
                       "cudaMemcpy, or allocate it with cudaMallocManaged.",
                       on_the_device[kind], name);
}

int api_fault(Host *host, const FaultCall *call)
{
    FaultKind kind = MIN(call->kind, FAULT_WRITE);
    if (call->signal == SIGSEGV && guard_let_through(&host->guard, call->address, kind))
        return FAULT_RETRY;
    if (call->signal == SIGSEGV)
        report_bad_address(host, call->address, kind);
    else if (call->signal == SIGABRT)
        reporter_error(
            host->reporter, FINDING_CRASH,
            "A failed assert, an uncaught exception and a damaged heap all end this way. "
            "What the program printed last may say which.",
            "Host code aborted.");
    else
        reporter_error(host->reporter, FINDING_CRASH,
                       call->signal == SIGFPE ? "Look for an integer division by zero." : NULL,
                       "Host code crashed: %s.", g_strsignal(call->signal));
    return FAULT_FATAL;
}
