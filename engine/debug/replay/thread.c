#include "engine/debug/replay/thread.h"

#include "engine/sim/ops/ops.h"

Thread thread_find(const Replay *replay, ThreadId id)
{
    Block *block = replay_block(replay, id.block);
    return (Thread){replay, block ? &block->warps[id.warp] : NULL, id.lane};
}

/* False for a lane that is on none. */
static bool find_path(Thread thread, Path *found)
{
    const Warp *warp = thread.warp;
    if (has_lane(warp->active, thread.lane)) {
        *found = (Path){pc_of(warp, warp->next), warp->active, warp->depth, PATH_READY, 0};
        return true;
    }
    for (uint32_t i = 0; i < warp->path_count; i++) {
        *found = warp->paths[i];
        if (has_lane(found->mask, thread.lane))
            return true;
    }
    return false;
}

LaneState thread_state(Thread thread)
{
    const Replay *replay = thread.replay;
    Path path;
    if (thread.warp->index * WARP_SIZE + thread.lane >= replay->plan.block_threads)
        return LANE_ABSENT;
    if (!find_path(thread, &path))
        return LANE_FINISHED;
    if (thread.warp == replay->now.warp && has_lane(replay->now.lanes, thread.lane))
        return LANE_ACTIVE;
    switch (path.state) {
    case PATH_AWAITS_BARRIER: return LANE_AT_BARRIER;
    case PATH_AWAITS_LANES: return LANE_AWAITS_LANES;
    case PATH_YIELDED: return LANE_POLLS;
    default:
        return trail_footing(replay_trail(replay, thread.warp), thread.lane) ? LANE_READY
                                                                             : LANE_UNSTARTED;
    }
}

/* Lanes that are ready often stand at a jump or a copy, whose line means nothing. */
static uint32_t past_glue(const Replay *replay, uint32_t pc)
{
    enum { FURTHEST = 200 };
    const DecodedKernel *kernel = replay->plan.kernel;
    for (int steps = 0; steps < FURTHEST; steps++) {
        const Instruction *in = &kernel_code(kernel)[pc];
        const Step *step = &replay->steps[pc];
        if (step->is_point || (in->origin != NO_ORIGIN && !step->site->is_glue))
            break;
        uint32_t next =
            in->ends_basic_block ? kernel_basic_block(kernel, in->jump.target)->pc : pc + 1;
        if (next == EXIT_PC)
            break;
        pc = next;
    }
    return pc;
}

/* `call` has all but the place in the source. */
static void add_frames_at(GArray *frames, Frame call, const Site *site)
{
    const Symbols *symbols = call.thread.replay->symbols;
    call.file = site->file;
    call.line = site->line;
    for (call.scope = site->scope; call.scope; call.scope = call.function->parent) {
        call.function = dwarf_function_of(call.scope);
        if (call.file)
            g_array_append_val(frames, call);
        call.file = symbols_file(symbols, call.function->call_file);
        call.line = call.function->call_line;
    }
}

GArray *thread_frames(Thread thread)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    const Replay *replay = thread.replay;
    Path path;
    if (!find_path(thread, &path))
        return frames;
    uint32_t pc = path.state == PATH_READY ? past_glue(replay, path.pc) : path.pc;
    const uint8_t *memory = current_frame(thread.warp, thread.lane);
    g_autoptr(GHashTable) put_aside = g_hash_table_new(NULL, NULL);
    for (uint32_t depth = path.depth;; depth--) {
        const Function *code = replay->steps[pc].function;
        add_frames_at(frames,
                      (Frame){thread, .depth = depth, .code = code,
                              .saved = g_hash_table_lookup(put_aside, code)},
                      replay->steps[pc].site);
        if (depth == 0)
            return frames;
        if (code->recursive)
            g_hash_table_insert(put_aside, (void *)code, (void *)(memory + code->saved_offset));
        /* An overrun of a local array may have spoilt the way back. */
        memcpy(&pc, memory, sizeof pc);
        size_t room = (size_t)(memory - local_memory(thread.warp, thread.lane));
        if (pc >= replay->plan.kernel->code->len || replay->steps[pc].function->frame_bytes > room)
            return frames;
        memory -= replay->steps[pc].function->frame_bytes;
    }
}

Frame frame_of_visit(const Replay *replay, const PointVisit *visit, uint32_t lane)
{
    Warp *warp = visit->warp;
    const Site *site = visit->site;
    return (Frame){.thread = {replay, warp, lane},
                   .file = site->file,
                   .line = site->line,
                   .scope = site->scope,
                   .function = site->function,
                   .depth = warp->depth,
                   .code = replay->steps[pc_of(warp, warp->next)].function};
}

bool frame_in_lane(const Frame *frame, uint32_t lane, Frame *found)
{
    Thread other = thread_in_lane(frame->thread, lane);
    *found = *frame;
    found->thread = other;
    found->saved = NULL;
    /* A thread's registers outlast it, and show what it had. */
    if (thread_state(other) == LANE_FINISHED)
        return frame->function->kind == DWARF_FUNCTION && frame->depth == 0;
    g_autoptr(GArray) frames = thread_frames(other);
    for (guint i = 0; i < frames->len; i++) {
        const Frame *own = &g_array_index(frames, Frame, i);
        found->saved = own->saved;
        if (own->function == frame->function && own->depth == frame->depth)
            return true;
    }
    return false;
}

static uint32_t word_of(const Frame *frame, Operand operand)
{
    return frame->saved ? frame->saved[operand / sizeof(Plane) - frame->code->first_plane]
                        : planes_of(frame->thread.warp, operand)->lane[frame->thread.lane];
}

uint64_t frame_register(const Frame *frame, uint32_t kept)
{
    const Function *code = frame->code;
    const GByteArray *widths = code->ptx->register_bits;
    int bits = widths->data[widths->len - code->ptx->kept_registers + kept];
    Operand operand = code->kept[kept];
    if (!operand)
        return 0;
    if (bits > 1)
        return word_of(frame, operand) |
               (bits > 32 ? (uint64_t)word_of(frame, upper_half(operand)) << 32 : 0);
    uint32_t lanes = frame->saved
                         ? frame->saved[code->plane_count + (operand >> 1) - code->first_predicate]
                         : predicate_of(frame->thread.warp, operand);
    return has_lane(lanes, frame->thread.lane);
}

char *position_text(Dim3 shape, uint64_t index)
{
    Dim3 at = dim3_position(shape, index);
    if (shape.z > 1)
        return g_strdup_printf("(%u, %u, %u)", at.x, at.y, at.z);
    return shape.y > 1 ? g_strdup_printf("(%u, %u)", at.x, at.y) : g_strdup_printf("%u", at.x);
}

char *thread_name(const Launch *launch, ThreadId id)
{
    g_autofree char *in_block = position_text(launch->block, id.warp * WARP_SIZE + id.lane);
    g_autofree char *in_grid = position_text(launch->grid, id.block);
    return g_strdup_printf("thread %s of block %s", in_block, in_grid);
}

static char *describe_ready(Thread thread, int line)
{
    const PointVisit *now = &thread.replay->now;
    if (thread.warp != now->warp)
        return g_strdup_printf("is ready to go on at line %d", line);
    const Trail *trail = replay_trail(thread.replay, thread.warp);
    int parted = trail_parting_line(trail, thread.lane, first_lane(now->lanes));
    return parted ? g_strdup_printf("took the other way at line %d, and waits at line %d", parted,
                                    line)
                  : g_strdup_printf("took another way, and waits at line %d", line);
}

static char *describe_barrier(Thread thread, int line)
{
    Path path;
    find_path(thread, &path);
    const Block *block = thread.warp->block;
    const Barrier *barrier = &block->barriers[path.barrier];
    uint32_t expected = barrier->expected ?: lane_count(block->live_warps);
    if (!has_lane(barrier->arrived, thread.warp->index))
        return g_strdup_printf("waits at the barrier on line %d for the rest of its warp", line);
    return g_strdup_printf("waits at the barrier on line %d, where %u of %u warps have arrived",
                           line, lane_count(barrier->arrived), expected);
}

char *thread_describe_state(Thread thread)
{
    g_autoptr(GArray) frames = thread_frames(thread);
    int line = frames->len ? g_array_index(frames, Frame, 0).line : 0;
    const Footing *footing = trail_footing(replay_trail(thread.replay, thread.warp), thread.lane);
    switch (thread_state(thread)) {
    case LANE_ABSENT:
        return g_strdup_printf("has no thread, since a block has %u",
                               thread.replay->plan.block_threads);
    case LANE_UNSTARTED: return g_strdup("has not started");
    case LANE_ACTIVE: return g_strdup_printf("is running at line %d", line);
    case LANE_READY: return describe_ready(thread, line);
    case LANE_AT_BARRIER: return describe_barrier(thread, line);
    case LANE_AWAITS_LANES:
        return g_strdup_printf("waits at line %d for other lanes of its warp", line);
    case LANE_POLLS:
        return g_strdup_printf("waits at line %d for something that another thread must do", line);
    default:
        return footing ? g_strdup_printf("has returned, after line %d", footing->line)
                       : g_strdup("has returned");
    }
}
