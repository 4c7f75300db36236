/* The runtime's own messages: a lab's function starts or returns, or a function is missing. */
#include "engine/host/state.h"

#include <string.h>

G_STATIC_ASSERT((int)HOST_MAX_ARGUMENTS == (int)ENTRY_INTEGERS &&
                (int)HOST_MAX_REAL_ARGUMENTS == (int)ENTRY_REALS);

int api_unsupported(Host *host, const uint64_t *arg)
{
    g_autofree char *name = talk_get_name(host, arg[0], arg[1]);
    host_report(host, FINDING_UNSUPPORTED, SEVERITY_ERROR,
                "It may well be correct CUDA. docs/run.md lists what the simulator offers, and "
                "`warpbook run --device gpu` uses the real runtime.",
                "%s is not supported by the simulator.", name ? name : "A function");
    talk_stop(host);
    return cudaErrorNotSupported;
}

static Block *give_buffer(Host *host, const HostBuffer *buffer)
{
    /* Even an empty array has an address. */
    Block *block = block_allocate(host, buffer->kind, buffer->gpu, MAX(buffer->bytes, 1),
                                  buffer->name, buffer->element_bytes);
    if (!block || buffer->bytes == 0)
        return block;
    if (block->view) {
        memcpy(block->view, buffer->before, buffer->bytes);
    } else {
        host->device->write(host->device, block->address, buffer->before, buffer->bytes);
        if (buffer->unwritten && host->device->mark_unwritten)
            host->device->mark_unwritten(host->device, block->address, buffer->bytes);
    }
    if (block->holders && !buffer->unwritten)
        migrate_populate(host, block, (Access){.end = block->bytes}, PLACE_HOST);
    return block;
}

static uint64_t give_list(Host *host, const HostArgument *argument)
{
    Block *list =
        block_allocate(host, MEMORY_PAGEABLE, 0, MAX(argument->count, 1) * sizeof(uint64_t),
                       "the list of pointers", 0);
    for (int i = 0; list && i < argument->count; i++)
        ((uint64_t *)list->view)[i] = ((Block *)host->given->pdata[argument->first + i])->address;
    return list ? list->address : 0;
}

int api_enter(Host *host, const uint64_t *arg)
{
    const HostEntry *entry = host->request->entry;
    if (!entry || host->entered)
        return cudaErrorInvalidValue;
    host->entered = true;
    for (int i = 0; i < entry->buffer_count; i++) {
        Block *block = give_buffer(host, &entry->buffers[i]);
        if (!block)
            return cudaErrorMemoryAllocation;
        g_ptr_array_add(host->given, block);
    }
    EntryFrame frame = {0};
    uint64_t *integer = frame.integers;
    double *real = frame.reals;
    for (int i = 0; i < entry->argument_count; i++) {
        const HostArgument *argument = &entry->arguments[i];
        switch (argument->kind) {
        case ARGUMENT_INTEGER: *integer++ = argument->bits; break;
        case ARGUMENT_REAL: memcpy(real++, &argument->bits, sizeof *real); break;
        case ARGUMENT_BUFFER:
            *integer++ = ((Block *)host->given->pdata[argument->first])->address;
            break;
        case ARGUMENT_LIST: *integer++ = give_list(host, argument); break;
        }
    }
    return talk_give(host, arg[0], &frame, sizeof frame);
}

/* The caller is about to read its host arrays, and may change them. */
static void check_nothing_pending(Host *host, Block *block)
{
    if (!block->view || block->accesses->len == 0)
        return;
    const Access *access = &g_array_index(block->accesses, Access, block->accesses->len - 1);
    host->site = access->site;
    host_report(host, FINDING_MISSING_WAIT, SEVERITY_ERROR,
                "Launches and asynchronous copies return before their work is done. Wait for the "
                "stream or the device before you return.",
                "The function returned while %s may still be %s %s.", access->name,
                access->writes ? "writing" : "reading", block->name);
}

int api_leave(Host *host, G_GNUC_UNUSED const uint64_t *arg)
{
    const HostEntry *entry = host->request->entry;
    if (!host->entered || host->result->returned || (int)host->given->len < entry->buffer_count)
        return cudaErrorInvalidValue;
    for (guint i = 0; i < host->given->len; i++) {
        Block *block = host->given->pdata[i];
        const HostBuffer *buffer = &entry->buffers[i];
        check_nothing_pending(host, block);
        if (buffer->bytes > 0 && block->view)
            memcpy(buffer->after, block->view, buffer->bytes);
        else if (buffer->bytes > 0)
            host->device->read(host->device, buffer->after, block->address, buffer->bytes);
    }
    order_wait_all(host);
    host->result->returned = true;
    return cudaSuccess;
}
