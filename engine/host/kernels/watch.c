#include "engine/host/kernels/watch.h"

#include <string.h>

typedef struct {
    const MemoryArea *area;
    uint64_t offset, bytes;
} Flag;

struct Watch {
    Device *device;
    GArray *flags;
    size_t bytes;
    uint8_t *values;
};

static uint8_t *read_flags(const Watch *watch)
{
    uint8_t *values = g_malloc0(watch->bytes + 1), *next = values;
    for (guint i = 0; i < watch->flags->len; i++) {
        Flag flag = g_array_index(watch->flags, Flag, i);
        if (flag.area->view)
            memcpy(next, flag.area->view + flag.offset, flag.bytes);
        else
            watch->device->read(watch->device, next, flag.area->address + flag.offset, flag.bytes);
        next += flag.bytes;
    }
    return values;
}

Watch *watch_new(Device *device, const GArray *touches)
{
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){.device = device, .flags = g_array_new(FALSE, FALSE, sizeof(Flag))};
    for (guint i = 0; i < touches->len; i++) {
        const AreaTouch *touch = &g_array_index(touches, AreaTouch, i);
        if (!touch_is_strong(touch->kind) || !touch_observes(touch->kind))
            continue;
        for (uint64_t start, end = 0; byte_set_next_range(touch->bytes, &start, &end);) {
            Flag flag = {touch->area, start, end - start};
            g_array_append_val(watch->flags, flag);
            watch->bytes += flag.bytes;
        }
    }
    watch->values = read_flags(watch);
    return watch;
}

void watch_free(Watch *watch)
{
    g_array_unref(watch->flags);
    g_free(watch->values);
    g_free(watch);
}

bool watch_has_changed(const Watch *watch)
{
    g_autofree uint8_t *values = read_flags(watch);
    return memcmp(values, watch->values, watch->bytes) != 0;
}
