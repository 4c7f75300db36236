#include "engine/sim/tensor/tile.h"

#include "engine/sim/async/tensor_map.h"

enum { CHUNK_BYTES = 16, CHUNK_WORDS = CHUNK_BYTES / 4 };

/* Memory is cut into core matrices: 8 rows of one swizzle span each, or of one chunk. */
enum { CORE_ROWS = 8 };

/* All in bytes. */
typedef struct {
    uint32_t start;
    uint32_t swizzle;         /* its span, or 0 */
    uint32_t next_core_down;  /* to the core matrix of the next 8 rows */
    uint32_t next_core_along; /* to the one that continues these rows */
} Layout;

/* Addresses and offsets have 14 bits, and count chunks. */
static uint32_t descriptor_field(uint64_t descriptor, int first_bit)
{
    return (descriptor >> first_bit & 0x3fff) * CHUNK_BYTES;
}

static Layout layout_of(const Tile *tile)
{
    enum { START_BIT = 0, LEADING_BIT = 16, STRIDE_BIT = 32, SWIZZLE_BIT = 62 };
    static const uint32_t swizzle_spans[] = {0, 128, 64, 32};
    uint32_t leading = descriptor_field(tile->descriptor, LEADING_BIT);
    uint32_t stride = descriptor_field(tile->descriptor, STRIDE_BIT);
    uint32_t swizzle = swizzle_spans[tile->descriptor >> SWIZZLE_BIT];
    bool offsets_swap = tile->turned && !swizzle;
    return (Layout){.start = descriptor_field(tile->descriptor, START_BIT),
                    .swizzle = swizzle,
                    .next_core_down = offsets_swap ? leading : stride,
                    .next_core_along = offsets_swap ? stride : leading};
}

/* The first element of a chunk. */
typedef struct {
    uint32_t line, depth;
} Corner;

/* Chunks are numbered by depth first. */
static Corner chunk_corner(const Tile *tile, uint32_t chunk)
{
    enum { CHUNKS_PER_LINE = TILE_DEPTH_BYTES / CHUNK_BYTES };
    uint32_t chunk_elements = CHUNK_BYTES / tile->element_bytes;
    uint32_t depths = TILE_DEPTH_BYTES / tile->element_bytes;
    if (tile->turned)
        return (Corner){.line = chunk / depths * chunk_elements, .depth = chunk % depths};
    return (Corner){.line = chunk / CHUNKS_PER_LINE,
                    .depth = chunk % CHUNKS_PER_LINE * chunk_elements};
}

static uint32_t chunk_address(const Tile *tile, const Layout *layout, Corner corner)
{
    uint32_t row = tile->turned ? corner.depth : corner.line;
    uint32_t byte_in_row = (tile->turned ? corner.line : corner.depth) * tile->element_bytes;
    uint32_t core_width = MAX(layout->swizzle, CHUNK_BYTES);
    uint32_t core = row / CORE_ROWS * layout->next_core_down +
                    byte_in_row / core_width * layout->next_core_along;
    uint32_t within_core = row % CORE_ROWS * core_width + byte_in_row % core_width;
    return swizzled(layout->start + core + within_core, layout->swizzle);
}

uint32_t tile_element_address(const Tile *tile, uint32_t line, uint32_t depth)
{
    Layout layout = layout_of(tile);
    return chunk_address(tile, &layout, (Corner){line, depth});
}

/* Each lane fetches a chunk, so that the tile goes the way of any other access. */
static void fetch_chunks(Warp *warp, const Instruction *in, const Tile *tile,
                         const Plane *addresses, uint32_t lanes, Plane *words)
{
    int variable = shared_variable_holding(warp->runner->kernel, layout_of(tile).start);
    MemoryDetail detail = {.space = PTX_SPACE_SHARED,
                           .flags = ACCESS_BULK,
                           .width = CHUNK_BYTES,
                           .element_bytes = (uint8_t)tile->element_bytes,
                           .variable = (int16_t)variable};
    Request request = {
        .in = in, .detail = &detail, .address = addresses, .mask = lanes, .words = words};
    warp->runner->kernel->access->perform(warp, &request);
    ANNOUNCE(warp->runner, async_span,
             &(AsyncSpanEvent){.warp = warp,
                               .owner = warp->block,
                               .addresses = addresses,
                               .lanes = lanes,
                               .width = CHUNK_BYTES});
}

static void unpack_chunk(const Tile *tile, const Plane *words, uint32_t lane, Corner corner,
                         TileDestination to)
{
    uint32_t size = tile->element_bytes;
    uint32_t element_bits = UINT32_MAX >> (32 - 8 * size);
    uint32_t step = tile->turned ? to.line_step : to.depth_step;
    uint32_t position = corner.line * to.line_step + corner.depth * to.depth_step;
    for (uint32_t byte = 0; byte < CHUNK_BYTES; byte += size, position += step) {
        uint32_t word = words[byte / 4].lane[lane];
        to.entries[position] = (word >> (byte % 4 * 8)) & element_bits;
    }
}

void tile_read(Warp *warp, const Instruction *in, const Tile *tile, TileDestination to)
{
    Layout layout = layout_of(tile);
    uint32_t chunks = tile->lines * TILE_DEPTH_BYTES / CHUNK_BYTES;
    for (uint32_t first = 0; first < chunks; first += WARP_SIZE) {
        uint32_t lanes = ALL_LANES >> (WARP_SIZE - MIN(chunks - first, WARP_SIZE));
        Corner corners[WARP_SIZE];
        Plane addresses = {0}, words[CHUNK_WORDS] = {0};
        FOR_ACTIVE_LANES (lane, lanes) {
            corners[lane] = chunk_corner(tile, first + lane);
            addresses.lane[lane] = chunk_address(tile, &layout, corners[lane]);
        }
        fetch_chunks(warp, in, tile, &addresses, lanes, words);
        FOR_ACTIVE_LANES (lane, lanes)
            unpack_chunk(tile, words, lane, corners[lane], to);
    }
}
