/* Bytes that only the program can reach travel through the window, a few megabytes at a time. All
 * others go straight between the device and this process's view of the shared file. */
#include "engine/host/api/region.h"

#include <string.h>

static uint64_t extent_of(const Region *region)
{
    uint64_t bytes;
    bool fits = g_uint64_checked_mul(&bytes, region->pitch, region->rows - 1) &&
                g_uint64_checked_add(&bytes, bytes, region->width);
    return fits ? bytes : UINT64_MAX;
}

bool region_resolve(Host *host, Region *region, const char *role)
{
    uint64_t address = region->address, extent = extent_of(region);
    Block *block = block_before(host, address);
    bool is_cuda_address =
        (address >= host->device->first_address && address < host->device->end_address) ||
        address - (uint64_t)host->arena < ARENA_BYTES;
    uint64_t offset = block ? address - block->address : 0;
    region->block = block && (offset < block->bytes || is_cuda_address) ? block : NULL;
    if (!region->block) {
        if (address == 0 || is_cuda_address)
            host_report(host, FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR,
                        "Was it allocated, and did that succeed?",
                        "%s %s through a pointer that is %s.", call_name(host), role,
                        address ? "in no allocation" : "null");
        return address != 0 && !is_cuda_address;
    }
    if (!block->freed && offset < block->bytes && extent <= block->bytes - offset)
        return true;
    g_autofree char *memory = block_describe(host, block);
    if (block->freed)
        host_report(host, FINDING_USE_AFTER_FREE, SEVERITY_ERROR,
                    "Free it only after its last use.", "%s %s %s, which was freed%s.",
                    call_name(host), role, memory, site_phrase(host, block->freed_at));
    else
        host_report(host, FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR,
                    "Sizes count bytes, but adding to a typed pointer counts elements. Compare "
                    "this size with the allocation's.",
                    "%s %s %" PRIu64 " bytes from byte %" PRIu64 " of %s.", call_name(host), role,
                    extent, offset, memory);
    return false;
}

Access region_access(const Region *region, bool writes)
{
    uint64_t start = region->address - region->block->address;
    bool has_gaps = region->rows > 1 && region->pitch > region->width;
    return (Access){start, start + extent_of(region), writes,
                    .coverage = has_gaps ? COVERS_ITS_ENDS : COVERS_ALL};
}

void region_note(Host *host, Stream *stream, const Region *region, bool writes)
{
    if (region->block)
        hazard_note(host, stream, region->block, region_access(region, writes));
}

static bool is_packed(const Region *region)
{
    return region->rows == 1 || region->pitch == region->width;
}

/* The same bytes as one row, where that is possible. */
static Region flatten(const Region *region)
{
    if (!is_packed(region))
        return *region;
    return (Region){region->address, 0, extent_of(region), 1, region->block};
}

static uint8_t *view_at(const Block *block, uint64_t address)
{
    return block->view + (address - block->address);
}

static int read_piece(Host *host, const Block *block, Piece piece, void *to)
{
    if (!block->view)
        return host->device->read(host->device, to, piece.address, piece.bytes);
    memmove(to, view_at(block, piece.address), piece.bytes);
    return cudaSuccess;
}

static int write_piece(Host *host, const Block *block, Piece piece, const void *from)
{
    if (!block->view)
        return host->device->write(host->device, piece.address, from, piece.bytes);
    memmove(view_at(block, piece.address), from, piece.bytes);
    return cudaSuccess;
}

static Piece row_of(const Region *region, uint64_t row)
{
    return (Piece){region->address + row * region->pitch, region->width};
}

int region_read(Host *host, const Region *region, void *to)
{
    Region flat = flatten(region);
    int error = cudaSuccess;
    for (uint64_t row = 0; row < flat.rows && !error; row++)
        error = read_piece(host, flat.block, row_of(&flat, row), (uint8_t *)to + row * flat.width);
    return error;
}

int region_write(Host *host, const Region *region, const void *from)
{
    Region flat = flatten(region);
    int error = cudaSuccess;
    for (uint64_t row = 0; row < flat.rows && !error; row++)
        error = write_piece(host, flat.block, row_of(&flat, row),
                            (const uint8_t *)from + row * flat.width);
    return error;
}

int region_fill(Host *host, const Region *region, uint8_t value)
{
    Region flat = flatten(region);
    int error = cudaSuccess;
    for (uint64_t row = 0; row < flat.rows && !error; row++) {
        Piece piece = row_of(&flat, row);
        if (flat.block->view)
            memset(view_at(flat.block, piece.address), value, piece.bytes);
        else
            error = host->device->fill(host->device, piece.address, value, piece.bytes);
    }
    return error;
}

static int copy_directly(Host *host, const Region *to, const Region *from)
{
    int error = cudaSuccess;
    for (uint64_t row = 0; row < to->rows && !error; row++) {
        Piece target = row_of(to, row), source = row_of(from, row);
        if (from->block->view)
            error = write_piece(host, to->block, target, view_at(from->block, source.address));
        else if (to->block->view)
            error = read_piece(host, from->block, source, view_at(to->block, target.address));
        else
            error = host->device->copy(host->device, target.address, source.address, source.bytes);
    }
    return error;
}

/* Moves pieces of a region into the window or out of it. */
static int move_window(Host *host, const Region *region, const Piece *pieces, size_t count,
                       OrderKind way, double *seconds)
{
    if (!region->block) {
        if (talk_order(host, way, 0, pieces, count))
            return cudaSuccess;
        if (!host->over)
            host_report(host, FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR,
                        "The real runtime would crash. Check the host pointer, and that the size "
                        "is no larger than its array.",
                        "%s %s host memory that does not exist, within %" PRIu64
                        " bytes of 0x%" PRIx64 ".",
                        call_name(host), way == ORDER_FETCH ? "reads" : "writes", extent_of(region),
                        region->address);
        return cudaErrorInvalidValue;
    }
    int64_t start = g_get_monotonic_time();
    uint8_t *window = host->arena;
    int error = cudaSuccess;
    for (size_t i = 0; i < count && !error; window += pieces[i++].bytes)
        error = way == ORDER_FETCH ? read_piece(host, region->block, pieces[i], window)
                                   : write_piece(host, region->block, pieces[i], window);
    *seconds += seconds_since(start);
    return error;
}

static int copy_through_window(Host *host, const Region *to, const Region *from, double *seconds)
{
    int error = cudaSuccess;
    for (uint64_t row = 0, column = 0; row < to->rows && !error;) {
        Piece targets[MAX_PIECES], sources[MAX_PIECES];
        size_t count = 0;
        for (uint64_t room = WINDOW_BYTES; room > 0 && count < MAX_PIECES && row < to->rows;) {
            uint64_t bytes = MIN(room, to->width - column);
            targets[count] = (Piece){row_of(to, row).address + column, bytes};
            sources[count++] = (Piece){row_of(from, row).address + column, bytes};
            room -= bytes;
            column = (column + bytes) % to->width;
            row += column == 0;
        }
        error = move_window(host, from, sources, count, ORDER_FETCH, seconds);
        if (!error)
            error = move_window(host, to, targets, count, ORDER_STORE, seconds);
    }
    return error;
}

int region_copy(Host *host, const Region *to, const Region *from, double *seconds)
{
    bool packed = is_packed(to) && is_packed(from);
    Region target = packed ? flatten(to) : *to, source = packed ? flatten(from) : *from;
    if (!to->block || !from->block)
        return copy_through_window(host, &target, &source, seconds);
    int64_t start = g_get_monotonic_time();
    int error = copy_directly(host, &target, &source);
    *seconds += seconds_since(start);
    return error;
}

void region_check_written(Host *host, const Region *region)
{
    if (!host->device->written_prefix || !block_is_on_device(region->block) ||
        findings_have_error(host->result->findings))
        return;
    Region flat = flatten(region);
    for (uint64_t row = 0; row < flat.rows; row++) {
        Piece piece = row_of(&flat, row);
        size_t written = host->device->written_prefix(host->device, piece.address, piece.bytes);
        if (written == piece.bytes)
            continue;
        g_autofree char *memory = block_describe(host, flat.block);
        /* A copy may carry padding or a spare tail that nobody will look at. */
        host_report(host, FINDING_UNINITIALIZED,
                    is_library_call(host) ? SEVERITY_ERROR : SEVERITY_WARNING,
                    "Fresh device memory holds whatever was there before. Did a copy or a kernel "
                    "cover all of it?",
                    "%s reads byte %" PRIu64 " of %s, which nothing has written.", call_name(host),
                    piece.address + written - flat.block->address, memory);
        return;
    }
}
