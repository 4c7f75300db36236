/* The program's end of the channel. It opens at the first call, and threads take turns on it. */
#include "engine/host/protocol/errors.h"
#include "engine/host/runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

enum { EXIT_NO_WORKER = 3 };
enum { SHORTEST_PAUSE = 20000, LONGEST_PAUSE = 500000 }; /* nanoseconds */

/* The linker's marks at the two ends of the executable's code. */
extern const char __executable_start[], __etext[]; // NOLINT(bugprone-reserved-identifier)

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *window;
static uintptr_t load_address;
static uint32_t thread_count;
static bool forked;
static _Thread_local uint32_t thread_number;

static _Noreturn void give_up(void)
{
    fputs("This program was built for Warpbook's simulator, and has lost it.\n", stderr);
    _exit(EXIT_NO_WORKER);
}

/* These bypass the C library, whose read and write let a thread be cancelled in mid-call. */
static void transfer(long system_call, void *data, size_t bytes)
{
    long done;
    do
        done = syscall(system_call, CHANNEL_FD, data, bytes);
    while (done < 0 && errno == EINTR);
    if (done <= 0)
        give_up();
}

static int note_load_address(struct dl_phdr_info *executable, size_t size, void *context)
{
    (void)size, (void)context;
    load_address = executable->dlpi_addr;
    return 1;
}

/* As with the real runtime, a forked child cannot use the device. */
static void leave_channel(void)
{
    forked = true;
    close(CHANNEL_FD);
}

static void open_channel(void)
{
    static Order hello;
    transfer(SYS_read, &hello, sizeof hello);
    Piece arena = hello.pieces[0];
    window = mmap((void *)arena.address, arena.bytes, PROT_NONE, MAP_SHARED | MAP_NORESERVE,
                  MEMORY_FD, (off_t)arena.address);
    if ((uint64_t)window != arena.address ||
        mprotect(window, WINDOW_BYTES, PROT_READ | PROT_WRITE) != 0)
        give_up();
    madvise(window, arena.bytes, MADV_DONTDUMP);
    fcntl(CHANNEL_FD, F_SETFD, FD_CLOEXEC);
    fcntl(MEMORY_FD, F_SETFD, FD_CLOEXEC);
    dl_iterate_phdr(note_load_address, NULL);
    pthread_atfork(NULL, NULL, leave_channel);
    warpbook_note_arena(arena);
    warpbook_watch_faults();
}

typedef struct {
    uint32_t *next, *end;
} FrameList;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context)
{
    FrameList *list = context;
    int exact = 0;
    uintptr_t address = _Unwind_GetIPInfo(frame, &exact);
    /* A return address may belong to the line after the call. */
    if (address > (uintptr_t)__executable_start && address < (uintptr_t)__etext)
        *list->next++ = (uint32_t)(address - load_address - !exact);
    return list->next < list->end ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* False if the call is to be made again. */
static bool converse(Message message, int *result)
{
    static Order order;
    for (;;) {
        transfer(SYS_write, &message, sizeof message);
        transfer(SYS_read, &order, sizeof order);
        *result = order.value;
        if (order.kind == ORDER_RETURN || order.kind == ORDER_AGAIN)
            return order.kind == ORDER_RETURN;
        message.call = warpbook_obey(&order, window) ? MESSAGE_DONE : MESSAGE_FAILED;
    }
}

static bool take_turn(Message *message, int *result)
{
    pthread_mutex_lock(&turn);
    if (!window)
        open_channel();
    if (!thread_number)
        thread_number = ++thread_count;
    message->thread = thread_number;
    bool returned = converse(*message, result);
    pthread_mutex_unlock(&turn);
    return returned;
}

int warpbook_call(CallId call, const AnyCall *arguments)
{
    if (forked)
        return cudaErrorInitializationError;
    int saved_errno = errno, result;
    Message message = {.call = call, .arguments = *arguments};
    _Unwind_Backtrace(add_frame, &(FrameList){message.frames, message.frames + MAX_FRAMES});
    /* The pause lets other threads have their turns, and keeps a long wait cheap. */
    for (long pause = SHORTEST_PAUSE; !take_turn(&message, &result);) {
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = pause}, NULL);
        pause += pause < LONGEST_PAUSE ? pause / 8 : 0;
    }
    warpbook_note_call();
    errno = saved_errno;
    return result;
}

int warpbook_unsupported(const char *name)
{
    return CALL(unsupported, .name = (Address)name, .name_bytes = strlen(name));
}
