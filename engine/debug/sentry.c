#include "engine/debug/sentry.h"

#include "engine/sim/machine/access.h"

enum { MOST_SUSPECTS = 1024 };

/* One lane's access to one scalar of what is watched. */
typedef struct {
    ThreadId thread;
    Footing footing;
    Value scalar;
    bool writes;
    Number before;
    Contents contents;
} Suspect;

static bool find_frame(Thread thread, const DwarfScope *function, uint32_t depth, Frame *found)
{
    g_autoptr(GArray) frames = thread.warp ? thread_frames(thread) : NULL;
    for (guint i = 0; frames && i < frames->len; i++) {
        *found = g_array_index(frames, Frame, i);
        if (!function || (found->function == function && found->depth == depth))
            return true;
    }
    return false;
}

/* NULL while it is out of scope. */
static char *watched_text(const Sentry *sentry, Frame *frame)
{
    const Trap *trap = sentry->trap;
    Thread owner = thread_find(sentry->replay, trap->owner);
    Value value;
    return find_frame(owner, trap->function, trap->depth, frame) &&
                   evaluate(&(Evaluation){.frame = frame, .names = sentry->names}, trap->expression,
                            &value, NULL)
               ? value_to_text(owner, value, 0)
               : NULL;
}

bool sentry_post(Sentry *sentry, const Trap *trap, const Replay *replay, LaunchPlace place,
                 const SourceNames *names)
{
    bool is_global = trap->is_on_memory && trap->place.address >> 32 != WINDOW_SHARED;
    bool applies = trap->kind == TRAP_BREAK || (is_global ? trap->set_in.run == place.run
                                                          : trap->set_in.launch == place.launch);
    if (!trap->is_enabled || !applies)
        return false;
    *sentry = (Sentry){.trap = trap,
                       .replay = replay,
                       .names = names,
                       .block = NO_BLOCK,
                       .suspects = g_array_new(FALSE, FALSE, sizeof(Suspect))};
    Frame frame = {0};
    if (trap->kind != TRAP_BREAK && !trap->is_on_memory && replay->paused) {
        sentry->seen = watched_text(sentry, &frame);
        sentry->seen_at = replay->now.tick;
        sentry->seen_line = frame.line;
    }
    return true;
}

void sentry_clear(Sentry *sentry)
{
    g_array_unref(sentry->suspects);
    g_free(sentry->seen);
}

/* One that cannot be worked out, since a value is unset, say, does not hold. */
static bool condition_holds(const Sentry *sentry, Evaluation *evaluation)
{
    Number number;
    return !sentry->trap->condition ||
           (evaluate_number(evaluation, sentry->trap->condition, &number, NULL) &&
            number_is_true(number));
}

/* ---- Breakpoints ---- */

/* A loop on one line is arrived at once, as in gdb, but a condition on its variables sees each
 * trip.
 */
static bool breaks_in_lane(Sentry *sentry, const PointVisit *visit, uint32_t lane)
{
    Frame frame = frame_of_visit(sentry->replay, visit, lane);
    Evaluation evaluation = {.frame = &frame, .names = sentry->names};
    bool holds = condition_holds(sentry, &evaluation);
    if (!holds && !evaluation.used_state)
        sentry->hopeless[visit->warp->index] |= 1U << lane;
    return holds && (has_lane(visit->arriving, lane) || evaluation.used_state);
}

static bool breaks(Sentry *sentry, const PointVisit *visit, Interest interest, Stop *stop)
{
    const Warp *warp = visit->warp;
    uint32_t lanes = (visit->arriving | visit->repeating) & interest.lanes;
    if (!lanes || visit->site->line != sentry->trap->line ||
        !g_str_equal(visit->site->file, sentry->trap->file))
        return false;
    if (sentry->block != warp->block->index)
        memset(sentry->hopeless, 0, sizeof sentry->hopeless);
    sentry->block = warp->block->index;
    for (lanes &= ~sentry->hopeless[warp->index]; lanes;) {
        uint32_t lane =
            has_lane(lanes, interest.favourite) ? interest.favourite : first_lane(lanes);
        lanes &= ~(1U << lane);
        if (breaks_in_lane(sentry, visit, lane)) {
            *stop = (Stop){
                .reason = STOP_BREAKPOINT, .tick = visit->tick, .thread = thread_id(warp, lane)};
            return true;
        }
    }
    return false;
}

/* ---- Watchpoints on memory ---- */

static Value scalar_at(Value whole, uint64_t address)
{
    const DwarfType *type = whole.type;
    uint64_t offset = address - whole.address;
    if (type->kind == DWARF_ARRAY && type->target->bytes > 0)
        return scalar_at(value_part(whole, type->target, offset - offset % type->target->bytes),
                         address);
    for (guint i = 0; !type_is_scalar(type) && i < type->members->len; i++) {
        const DwarfMember *member = dwarf_member_at(type, i);
        if (offset - member->offset < member->type->bytes)
            return scalar_at(value_part(whole, member->type, member->offset), address);
    }
    return type_is_scalar(type) ? whole : value_at(basic_type(BASIC_UNSIGNED_CHAR), address);
}

static void suspect_lane(Sentry *sentry, const AccessEvent *event, uint32_t lane, bool writes)
{
    Value place = sentry->trap->place;
    uint64_t start = access_generic_address(event) + (uint64_t)pattern_offset(event->pattern, lane);
    uint64_t end = MIN(start + event->pattern->key.width, place.address + place.type->bytes);
    Thread thread = {sentry->replay, event->warp, request_lane(event->request, lane)};
    for (uint64_t at = MAX(start, place.address);
         at < end && sentry->suspects->len < MOST_SUSPECTS;) {
        const Footing *footing =
            trail_footing(replay_trail(thread.replay, thread.warp), thread.lane);
        if (!footing)
            return;
        Suspect suspect = {.thread = thread_id(thread.warp, thread.lane),
                           .footing = *footing,
                           .scalar = scalar_at(place, at),
                           .writes = writes};
        suspect.contents = value_fetch(thread, suspect.scalar, &suspect.before);
        g_array_append_val(sentry->suspects, suspect);
        at = suspect.scalar.address + suspect.scalar.type->bytes;
    }
}

void sentry_hear_access(Sentry *sentry, const AccessEvent *event)
{
    const Trap *trap = sentry->trap;
    const MemoryDetail *detail = event->request->detail;
    bool writes = (detail->flags & ACCESS_WRITES) && trap->kind != TRAP_READ;
    if (!trap->is_on_memory || !(writes || (access_reads(detail) && trap->kind != TRAP_WRITE)))
        return;
    uint64_t first = access_generic_address(event);
    bool is_near =
        first + (uint64_t)event->pattern->end > trap->place.address &&
        first + (uint64_t)event->pattern->start < trap->place.address + trap->place.type->bytes;
    bool is_others =
        event->space == PTX_SPACE_SHARED && event->warp->block->index != trap->owner.block;
    FOR_ACTIVE_LANES (lane, is_near && !is_others ? event->pattern->key.mask : 0)
        suspect_lane(sentry, event, lane, writes);
}

static void describe_number(char *to, Number number, Contents contents)
{
    g_autoptr(GString) text = g_string_new(contents == CONTENTS_KNOWN ? "" : UNSET_TEXT);
    if (contents == CONTENTS_KNOWN)
        number_append(text, number, 0);
    g_strlcpy(to, text->str, STOP_TEXT_BYTES);
}

static bool convicts(const Sentry *sentry, const Suspect *suspect, Change *change)
{
    const Trap *trap = sentry->trap;
    Thread thread = thread_find(sentry->replay, suspect->thread);
    Number after;
    Frame frame;
    if (!thread.warp)
        return false;
    Contents contents = value_fetch(thread, suspect->scalar, &after);
    bool has_changed = contents != suspect->contents || after.bits != suspect->before.bits;
    if ((trap->kind == TRAP_WRITE && !has_changed) ||
        (trap->condition &&
         !(find_frame(thread, NULL, 0, &frame) &&
           condition_holds(sentry, &(Evaluation){.frame = &frame, .names = sentry->names}))))
        return false;
    g_autofree char *path =
        dwarf_path_to(trap->place.type, suspect->scalar.address - trap->place.address);
    *change = (Change){.line = suspect->footing.line};
    g_snprintf(change->what, STOP_TEXT_BYTES, "%s%s", trap->text, path);
    if (suspect->writes)
        describe_number(change->before, suspect->before, suspect->contents);
    describe_number(change->after, after, contents);
    return true;
}

/* Of lanes that store to one place together, the last wins. */
static bool is_overwritten(const GArray *suspects, guint index)
{
    const Suspect *own = &g_array_index(suspects, Suspect, index);
    return own->writes && index + 1 < suspects->len && own[1].writes &&
           own[1].scalar.address == own->scalar.address;
}

static bool memory_changed(Sentry *sentry, const PointVisit *visit, Interest interest, Stop *stop)
{
    bool found = false;
    for (guint i = 0; !found && i < sentry->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(sentry->suspects, Suspect, i);
        *stop = (Stop){.reason = STOP_WATCHPOINT,
                       .tick = interest.backwards ? suspect->footing.tick : visit->tick,
                       .thread = suspect->thread};
        found = has_lane(interest.lanes, suspect->thread.lane) &&
                (interest.lanes != ALL_LANES || !is_overwritten(sentry->suspects, i)) &&
                convicts(sentry, suspect, &stop->change);
    }
    g_array_set_size(sentry->suspects, 0);
    return found;
}

/* ---- Watchpoints on a thread's own values ---- */

static bool value_changed(Sentry *sentry, const PointVisit *visit, Interest interest, Stop *stop)
{
    const Trap *trap = sentry->trap;
    if (visit->warp->block->index != trap->owner.block || visit->warp->index != trap->owner.warp ||
        !has_lane(visit->lanes, trap->owner.lane))
        return false;
    Frame frame = {0};
    g_autofree char *before = sentry->seen;
    sentry->seen = watched_text(sentry, &frame);
    bool has_changed =
        before && sentry->seen && !g_str_equal(before, sentry->seen) &&
        has_lane(interest.lanes, trap->owner.lane) &&
        condition_holds(sentry, &(Evaluation){.frame = &frame, .names = sentry->names});
    if (has_changed) {
        *stop = (Stop){STOP_WATCHPOINT, interest.backwards ? sentry->seen_at : visit->tick,
                       trap->owner, .change.line = sentry->seen_line};
        g_strlcpy(stop->change.what, trap->text, STOP_TEXT_BYTES);
        g_strlcpy(stop->change.before, before, STOP_TEXT_BYTES);
        g_strlcpy(stop->change.after, sentry->seen, STOP_TEXT_BYTES);
    }
    sentry->seen = sentry->seen ?: g_steal_pointer(&before);
    sentry->seen_at = visit->tick;
    sentry->seen_line = visit->site->line;
    return has_changed;
}

bool sentry_hear_visit(Sentry *sentry, const PointVisit *visit, Interest interest, Stop *stop)
{
    const Trap *trap = sentry->trap;
    bool springs = trap->kind == TRAP_BREAK ? breaks(sentry, visit, interest, stop)
                   : trap->is_on_memory     ? memory_changed(sentry, visit, interest, stop)
                                            : value_changed(sentry, visit, interest, stop);
    if (springs) {
        stop->trap = trap->number;
        stop->trap_kind = trap->kind;
        stop->was_temporary = trap->is_temporary;
    }
    return springs;
}
