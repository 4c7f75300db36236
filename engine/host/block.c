/* The table of allocations. Host memory comes from the arena, where an address is never used twice
 * and each block lies between gaps that fault. A freed block stays in the table for a while,
 * so that a late use of it can be named. */
#include "engine/host/state.h"

#include "engine/base/numbers.h"
#include "engine/base/order.h"
#include "engine/base/text.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { MAX_FREED = 4096, MAX_BLOCKS = 1 << 18 };

const char *memory_kind_name(MemoryKind kind)
{
    return (const char *[]){
        "pageable", "pinned", "registered", "managed", "device", "device"}[kind];
}

bool block_is_pageable(const Block *block)
{
    return !block || block->kind == MEMORY_PAGEABLE;
}

bool block_is_on_device(const Block *block)
{
    return block && (block->kind == MEMORY_DEVICE || block->kind == MEMORY_VARIABLE);
}

int block_place(const Block *block, uint64_t address)
{
    if (block && block->holders)
        return migrate_home(block, address - block->address);
    return block_is_on_device(block) ? block->gpu : PLACE_HOST;
}

DevicePtr block_device_address(const Block *block)
{
    return block->view ? block->mapped : block->address;
}

static void block_destroy(void *pointer)
{
    Block *block = pointer;
    g_array_unref(block->accesses);
    g_free(block);
}

void blocks_open(Host *host)
{
    host->blocks = g_tree_new_full(compare_keys, NULL, NULL, block_destroy);
    host->busy = g_hash_table_new(NULL, NULL);
    host->stale = g_hash_table_new(NULL, NULL);
    host->arena_used = WINDOW_BYTES + ARENA_GAP_BYTES;
}

void blocks_close(Host *host)
{
    g_autoptr(GPtrArray) live = blocks_live(host);
    for (guint i = 0; i < live->len; i++) {
        Block *block = live->pdata[i];
        block->record = -1;
        block_release(host, block);
    }
    g_tree_unref(host->blocks);
    g_queue_clear(&host->freed);
    g_hash_table_unref(host->busy);
    g_hash_table_unref(host->stale);
}

Block *block_before(Host *host, uint64_t address)
{
    GTreeNode *after = g_tree_upper_bound(host->blocks, GSIZE_TO_POINTER(address));
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(host->blocks);
    return node ? g_tree_node_value(node) : NULL;
}

Block *block_find(Host *host, uint64_t address)
{
    Block *block = block_before(host, address);
    return block && address - block->address < block->bytes ? block : NULL;
}

GPtrArray *blocks_live(Host *host)
{
    GPtrArray *live = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(host->blocks); node; node = g_tree_node_next(node))
        if (!((Block *)g_tree_node_value(node))->freed)
            g_ptr_array_add(live, g_tree_node_value(node));
    return live;
}

/* A real GPU hands out freed addresses again. */
static void forget_freed(Host *host, uint64_t address, uint64_t bytes)
{
    Block *old;
    while ((old = block_before(host, address + bytes - 1)) && old->freed &&
           old->address + old->bytes > address)
        g_tree_remove(host->blocks, GSIZE_TO_POINTER(old->address));
}

static Block *insert(Host *host, Block fields)
{
    Block *block = g_memdup2(&fields, sizeof fields);
    block->made_at = host->site;
    block->record = -1;
    block->accesses = g_array_new(FALSE, FALSE, sizeof(Access));
    forget_freed(host, block->address, block->bytes);
    g_tree_insert(host->blocks, GSIZE_TO_POINTER(block->address), block);
    if (block->view) {
        block->protection = g_malloc0(block->page_count);
        block->allowed = g_malloc0(block->page_count);
        host->pinned_bytes += round_up(block->bytes, host->page_bytes);
        g_hash_table_add(host->stale, block);
    }
    if (block->name)
        return block;
    HostResult *result = host->result;
    if (block->kind == MEMORY_DEVICE) {
        host->gpus[block->gpu].allocated += block->bytes;
        result->peak_device_bytes =
            MAX(result->peak_device_bytes, host->gpus[block->gpu].allocated);
    }
    if (result->allocations->len < HOST_MAX_ALLOCATIONS) {
        block->record = (int)result->allocations->len;
        HostAllocation record = {block->kind, block->gpu, site_number(host->site), block->bytes,
                                 false};
        g_array_append_val(result->allocations, record);
    }
    return block;
}

bool block_pin(Host *host, Block *block)
{
    Device *device = host->device;
    block->mapped = block->address;
    return device->map_host(device, block->view, block->bytes, &block->mapped) == DEVICE_OK;
}

void block_unpin(Host *host, Block *block)
{
    host->device->unmap_host(host->device, block->mapped);
}

static bool has_room_on_host(const Host *host, uint64_t bytes)
{
    return bytes <= ARENA_BYTES && host->pinned_bytes + bytes <= host->request->memory_limit;
}

Block *block_allocate(Host *host, MemoryKind kind, int gpu, uint64_t bytes, const char *name,
                      int element_bytes)
{
    Block block = {.bytes = bytes, .kind = kind, .gpu = gpu, .name = name};
    if (g_tree_nnodes(host->blocks) >= MAX_BLOCKS)
        return NULL;
    if (kind == MEMORY_DEVICE) {
        AllocationRequest request = {bytes, gpu, name, element_bytes};
        DeviceStatus status = host->device->allocate(host->device, &request, &block.address);
        return status == DEVICE_OK ? insert(host, block) : NULL;
    }
    if (!has_room_on_host(host, bytes))
        return NULL;
    block.page_count = divide_up(bytes, host->page_bytes);
    uint64_t span = block.page_count * host->page_bytes + 2 * (uint64_t)ARENA_GAP_BYTES;
    if (span > ARENA_BYTES - host->arena_used)
        return NULL;
    block.view = host->arena + host->arena_used;
    block.address = block.first_page = (uint64_t)block.view;
    host->arena_used += span;
    if (kind != MEMORY_PAGEABLE && !block_pin(host, &block))
        return NULL;
    if (kind == MEMORY_MANAGED)
        migrate_open(host, &block);
    return insert(host, block);
}

/* The whole pages that hold a range. */
static Piece pages_around(const Host *host, uint64_t address, uint64_t bytes)
{
    uint64_t first = address - address % host->page_bytes;
    return (Piece){first, round_up(address + bytes, host->page_bytes) - first};
}

Block *block_register(Host *host, uint64_t address, uint64_t bytes)
{
    if (!has_room_on_host(host, bytes) || address > SHARED_FILE_BYTES - ARENA_BYTES ||
        g_tree_nnodes(host->blocks) >= MAX_BLOCKS)
        return NULL;
    Piece pages = pages_around(host, address, bytes);
    uint8_t *view = mmap(NULL, pages.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, host->memory,
                         (off_t)pages.address);
    if (view == MAP_FAILED)
        return NULL;
    /* The pages at the two ends hold other data too, so they are not protected, unless that is
     * only malloc's header. */
    uint64_t first =
        round_up(MAX(address, MALLOC_HEADER_BYTES) - MALLOC_HEADER_BYTES, host->page_bytes);
    Block block = {.address = address,
                   .bytes = bytes,
                   .kind = MEMORY_REGISTERED,
                   .gpu = host->thread->gpu,
                   .view = view + (address - pages.address),
                   .first_page = first,
                   .page_count = (MAX(address + bytes, first) - first) / host->page_bytes};
    if (talk_order(host, ORDER_SHARE, 0, &pages, 1) && block_pin(host, &block))
        return insert(host, block);
    munmap(view, pages.bytes);
    return NULL;
}

Block *block_adopt_variable(Host *host, const Variable *variable, int gpu)
{
    Block *known = block_find(host, variable->addresses[gpu]);
    if (known && !known->freed)
        return known;
    return insert(host, (Block){.address = variable->addresses[gpu],
                                .bytes = variable->bytes,
                                .kind = MEMORY_VARIABLE,
                                .gpu = gpu,
                                .name = variable->symbol});
}

static bool page_is_registered(Host *host, uint64_t page)
{
    const Block *last = block_before(host, page + host->page_bytes - 1);
    return last && last->address + last->bytes > page;
}

static void discard_pages(Host *host, Piece pages)
{
    fallocate(host->memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)pages.address,
              (off_t)pages.bytes);
}

/* The memory is the program's again, except for end pages that a neighbour still needs. */
static void unregister(Host *host, Block *block)
{
    Piece pages = pages_around(host, block->address, block->bytes);
    Piece guarded = {block->first_page, block->page_count * host->page_bytes};
    munmap(block->view - (block->address - pages.address), pages.bytes);
    g_tree_remove(host->blocks, GSIZE_TO_POINTER(block->address));
    talk_order(host, ORDER_PROTECT, PROT_READ | PROT_WRITE, &guarded, 1);
    if (page_is_registered(host, pages.address + pages.bytes - host->page_bytes))
        pages.bytes -= host->page_bytes;
    if (pages.bytes > 0 && page_is_registered(host, pages.address))
        pages = (Piece){pages.address + host->page_bytes, pages.bytes - host->page_bytes};
    if (pages.bytes > 0 && talk_order(host, ORDER_UNSHARE, 0, &pages, 1))
        discard_pages(host, pages);
}

static void free_host_memory(Host *host, Block *block)
{
    if (block->kind != MEMORY_PAGEABLE)
        block_unpin(host, block);
    host->pinned_bytes -= round_up(block->bytes, host->page_bytes);
    g_clear_pointer(&block->protection, g_free);
    g_clear_pointer(&block->allowed, g_free);
    g_clear_pointer(&block->holders, g_free);
    if (block->kind == MEMORY_REGISTERED) {
        unregister(host, block);
        return;
    }
    Piece pages = pages_around(host, block->address, block->bytes);
    block->view = NULL;
    talk_order(host, ORDER_PROTECT, PROT_NONE, &pages, 1);
    discard_pages(host, pages);
}

void block_release(Host *host, Block *block)
{
    block->freed = true;
    block->freed_at = host->site;
    g_array_set_size(block->accesses, 0);
    g_hash_table_remove(host->busy, block);
    g_hash_table_remove(host->stale, block);
    if (block->record >= 0)
        g_array_index(host->result->allocations, HostAllocation, block->record).freed = true;
    g_queue_push_tail(&host->freed, GSIZE_TO_POINTER(block->address));
    if (block->view) {
        free_host_memory(host, block);
    } else if (block->kind == MEMORY_DEVICE) {
        host->device->release(host->device, block->address);
        host->gpus[block->gpu].allocated -= block->name ? 0 : block->bytes;
    }
    if (host->freed.length > MAX_FREED)
        forget_freed(host, GPOINTER_TO_SIZE(g_queue_pop_head(&host->freed)), 1);
}

/* The name after the & in a line such as cudaMalloc((void **)&d_out, bytes), if it has just one. */
static char *guess_name(Host *host, const Block *block)
{
    int number = site_line(host, block->made_at);
    g_autofree char *line = number > 0 ? text_line(host->request->program->source, number) : NULL;
    g_autoptr(GRegex) pattern =
        g_regex_new("cuda\\w*[aA]lloc\\w*\\s*\\([^&,]*&\\s*([^,()]+?)[\\s)]*,", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!line || !g_regex_match(pattern, line, 0, &match))
        return NULL;
    g_autofree char *name = g_match_info_fetch(match, 1);
    return g_match_info_next(match, NULL) ? NULL : g_steal_pointer(&name);
}

char *block_describe(Host *host, Block *block)
{
    g_autofree char *name = block->name ? g_strdup(block->name) : guess_name(host, block);
    GString *text = g_string_new(name ? name : "an allocation");
    g_string_append_printf(text, " (%" PRIu64 " bytes of %s memory", block->bytes,
                           memory_kind_name(block->kind));
    if (block_is_on_device(block) && host->device->gpu_count > 1)
        g_string_append_printf(text, " on GPU %d", block->gpu);
    if (!block->name && site_line(host, block->made_at) > 0)
        g_string_append_printf(text, ", allocated%s", site_phrase(host, block->made_at));
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}
