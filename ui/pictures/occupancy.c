/* One SM's warp slots, and how many blocks each of its resources has room for. */
#include "engine/base/numbers.h"
#include "ui/pictures/drawing.h"

#include <libintl.h>
#include <limits.h>

enum { NAME_WIDTH = 16, NEED_WIDTH = 30, NUMBER_WIDTH = 5 };

static void list_launch(const Scene *scene, G_GNUC_UNUSED Axis axis, GArray *stops)
{
    if (scene_launch(scene)->occupancy.blocks > 0 && scene->report->model)
        stops_add(stops, 0);
}

/* Warps are dealt to the schedulers in turn. Neighbouring blocks differ in shade. */
static void add_slots(Drawing *out, Occupancy occupancy)
{
    int block_warps = occupancy.warps / occupancy.blocks;
    int slots = occupancy.max_warps / SCHEDULERS_PER_SM;
    int cell = out->width - NAME_WIDTH >= 3 * slots ? 3 : 2;
    for (int scheduler = 0; scheduler < SCHEDULERS_PER_SM; scheduler++) {
        Line *row = drawing_row(out);
        line_addf(row, STYLE_MUTED, "scheduler %d", scheduler);
        line_pad(row, STYLE_PLAIN, cell > 2 ? NAME_WIDTH : NAME_WIDTH - 3);
        for (int slot = 0; slot < slots; slot++) {
            int warp = slot * SCHEDULERS_PER_SM + scheduler;
            Style style = style_series(warp / block_warps % 2 * 2);
            bool is_used = warp < occupancy.warps;
            line_repeat(row, (is_used ? style : STYLE_BORDER) | STYLE_GRID, is_used ? "▇" : "░",
                        cell - 1);
            line_add(row, STYLE_PLAIN, " ");
        }
    }
}

static char *describe_need(const GpuModel *model, const Profile *launch, Limit limit)
{
    int threads = (int)dim3_volume(launch->block);
    switch (limit) {
    case LIMIT_WARPS:
        return g_strdup_printf("%d of %d", (int)divide_up(threads, WARP_SIZE),
                               launch->occupancy.max_warps);
    case LIMIT_REGISTERS:
        return g_strdup_printf("%d × %d of %s", launch->registers, threads,
                               spell_number(REGISTERS_PER_SM).text);
    case LIMIT_SHARED:
        return g_strdup_printf("%s of %d KiB", spell_bytes(launch->shared_bytes).text,
                               model->shared_kb_per_sm);
    default: return g_strdup_printf("1 of %d", model->blocks_per_sm);
    }
}

static void add_limits(Drawing *out, const GpuModel *model, const Profile *launch)
{
    static const char *const names[] = {"warp slots", "registers", "shared memory", "block slots"};
    const Occupancy *occupancy = &launch->occupancy;
    int need_width = out->width >= PICTURE_WIDTH ? NEED_WIDTH - 6 : 0;
    int bar = MIN(out->width - NAME_WIDTH - need_width - NUMBER_WIDTH - 8, 32);
    int longest = MIN(2 * occupancy->blocks_by[LIMIT_WARPS], model->blocks_per_sm);
    Line *header = drawing_row(out);
    line_addf(header, STYLE_MUTED, "%*s%-*s%s", NAME_WIDTH, "", need_width,
              need_width ? "a block takes" : "", "blocks it has room for");
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        int blocks = occupancy->blocks_by[limit];
        bool binds = blocks == occupancy->blocks;
        Style style = !binds                                    ? STYLE_MUTED
                      : occupancy->warps < occupancy->max_warps ? STYLE_BAD
                                                                : STYLE_GOOD;
        g_autofree char *need = describe_need(model, launch, limit);
        Line *row = drawing_row(out);
        add_field(row, binds ? STYLE_BOLD : STYLE_PLAIN, names[limit], NAME_WIDTH);
        add_field(row, STYLE_PLAIN, need, need_width);
        add_bar(row, style, (double)blocks / longest, bar);
        line_addf(row, STYLE_PLAIN, "%*s", NUMBER_WIDTH - 1,
                  blocks == INT_MAX ? "any" : spell_number(blocks).text);
        line_add(row, style | STYLE_BOLD | STYLE_GRID, binds ? " ◀ limit" : "");
    }
}

/* The most registers, or bytes of shared memory, with which that resource fits another block. */
static int most_for_another_block(const GpuModel *model, const Profile *launch)
{
    Occupancy now = launch->occupancy;
    bool of_registers = now.limit == LIMIT_REGISTERS;
    int threads = (int)dim3_volume(launch->block), step = of_registers ? 1 : 128;
    int amount = (of_registers ? launch->registers : launch->shared_bytes) / step * step;
    while (amount > 0 &&
           occupancy_of(model, threads, amount, amount).blocks_by[now.limit] <= now.blocks)
        amount -= step;
    return amount;
}

static void notice(Drawing *out, const GpuModel *model, const Profile *launch)
{
    Occupancy now = launch->occupancy;
    if (now.warps == now.max_warps) {
        drawing_notice(out, "Every slot is filled, so each scheduler has the most warps to turn to "
                            "while others wait.");
    } else if (now.limit == LIMIT_WARPS) {
        drawing_notice(out, "Blocks come whole, and one more of %d warps would not fit.",
                       now.warps / now.blocks);
    } else if (now.limit == LIMIT_BLOCKS) {
        drawing_notice(out, "The SM takes only %d blocks, so to fill it each needs more warps.",
                       now.blocks);
    } else {
        drawing_notice(out,
                       now.limit == LIMIT_REGISTERS
                           ? ngettext("Registers run out after %d block; there would be room for "
                                      "more with %s a thread or fewer.",
                                      "Registers run out after %d blocks; there would be room for "
                                      "more with %s a thread or fewer.",
                                      now.blocks)
                           : ngettext("Shared memory runs out after %d block; there would be room "
                                      "for more with %s bytes a block or fewer.",
                                      "Shared memory runs out after %d blocks; there would be room "
                                      "for more with %s bytes a block or fewer.",
                                      now.blocks),
                       now.blocks, spell_number(most_for_another_block(model, launch)).text);
    }
}

static void draw(const Scene *scene, Drawing *out)
{
    const Profile *launch = scene_launch(scene);
    const GpuModel *model = gpu_model_find(scene->report->model);
    Occupancy occupancy = launch->occupancy;
    drawing_title(out, "Occupancy", "counted", "%s on one SM of the %s", launch->kernel,
                  model->name);
    drawing_prose(out, STYLE_PLAIN,
                  ngettext("%d block of %d threads fills %d of %d warp slots: %.0f%%.",
                           "%d blocks of %d threads fill %d of %d warp slots: %.0f%%.",
                           occupancy.blocks),
                  occupancy.blocks, (int)dim3_volume(launch->block), occupancy.warps,
                  occupancy.max_warps, 100.0 * occupancy.warps / occupancy.max_warps);
    drawing_row(out);
    add_slots(out, occupancy);
    drawing_row(out);
    add_limits(out, model, launch);
    drawing_key(out, STYLE_SERIES, "▇", "resident warp");
    drawing_key(out, STYLE_BORDER, "░", "empty slot");
    drawing_key(out, STYLE_PLAIN, "◀", "runs out first");
    notice(out, model, launch);
}

const Picture occupancy_picture = {
    .name = "Occupancy", .of_one_launch = true, .stops = list_launch, .draw = draw};
