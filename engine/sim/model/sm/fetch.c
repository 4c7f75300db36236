#include "engine/sim/model/sm/fetch.h"

/* 32 KB stay in the SM, and a launch begins with 64 KB close by ("1 pieces of 2048", "of 4096"). */
enum { CACHED_CODE_LINES = 288, NEAR_CODE_LINES = 512, PREFETCHED_CODE_LINES = 16 };
enum { CONSTANT_LINE_BYTES = 64, CONSTANT_PAGE_BYTES = 256 };

static bool is_cached(const CodeCache *cache, const CodeLine *line)
{
    return line->fetch && cache->fetches - line->fetch < CACHED_CODE_LINES;
}

/* Code is fetched ahead in a straight line. Only a jump beyond that waits the whole way. */
uint64_t code_arrival(CodeCache *cache, const Costs *costs, uint32_t pc, uint64_t now)
{
    uint32_t number = pc / CODE_LINE_INSTRUCTIONS, from = number;
    CodeLine *line = &cache->lines[number];
    if (is_cached(cache, line))
        return line->ready_at;
    while (from > 0 && number - from < PREFETCHED_CODE_LINES &&
           !is_cached(cache, &cache->lines[from]))
        from--;
    bool is_far = !line->fetch && number >= NEAR_CODE_LINES;
    double interval = is_far ? costs->far_code_line : costs->code_line;
    if (is_cached(cache, &cache->lines[from]))
        line->ready_at = cache->lines[from].ready_at + (uint64_t)((number - from) * interval);
    else
        line->ready_at = now + (uint64_t)(line->fetch ? costs->constant_miss : costs->code_miss);
    /* However long a warp has been away, the fetching is only so far ahead of it. */
    uint64_t lead = (uint64_t)(PREFETCHED_CODE_LINES * interval);
    line->ready_at = MAX(line->ready_at, now - MIN(now, lead));
    line->fetch = ++cache->fetches;
    return line->ready_at;
}

double constants_arrival(ConstantCache *cache, const Costs *costs, const Operation *operation,
                         double now)
{
    double arrival = now;
    FOR_ACTIVE_LANES (lane, operation->shape->distinct > 1 ? operation->shape->lanes : 1) {
        uint64_t address =
            operation->address + (uint64_t)(int32_t)operation->shape->offsets.lane[lane];
        uint64_t line = address / CONSTANT_LINE_BYTES, place = line % CONSTANT_CACHE_LINES;
        if (cache->lines[place] != line) {
            bool *is_warm = &cache->warm_pages[address / CONSTANT_PAGE_BYTES % CONSTANT_PAGES];
            cache->lines[place] = line;
            cache->ready_at[place] = now + (*is_warm ? costs->constant_miss : costs->constant_cold);
            *is_warm = true;
        }
        arrival = MAX(arrival, cache->ready_at[place]);
    }
    return arrival;
}
