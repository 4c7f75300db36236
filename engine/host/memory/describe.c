/* Names an allocation in a finding, in the learner's own words where that is possible. */
#include "engine/host/memory/describe.h"

#include "engine/base/text.h"

/* The name after the & in a line such as cudaMalloc((void **)&d_out, bytes), if it has just one. */
static char *guess_name(const char *source, int number)
{
    g_autofree char *line = number > 0 ? text_line(source, number) : NULL;
    g_autoptr(GRegex) pattern =
        g_regex_new("cuda\\w*[aA]lloc\\w*\\s*\\([^&,]*&\\s*([^,()]+?)[\\s)]*,", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!line || !g_regex_match(pattern, line, 0, &match))
        return NULL;
    g_autofree char *name = g_match_info_fetch(match, 1);
    return g_match_info_next(match, NULL) ? NULL : g_steal_pointer(&name);
}

static char *describe_size(const Memory *memory, const MemoryArea *area)
{
    if (area_is_on_device(area) && memory->device->gpu_count > 1)
        return g_strdup_printf("%" PRIu64 " bytes of device memory on GPU %d", area->bytes,
                               area->gpu);
    return g_strdup_printf("%" PRIu64 " bytes of %s memory", area->bytes,
                           memory_kind_name(area->kind));
}

char *area_describe(const Memory *memory, const MemoryArea *area)
{
    Reporter *reporter = memory->reporter;
    g_autofree char *size = describe_size(memory, area);
    int line = area->name ? 0 : call_site_line(reporter->sites, area->made_at);
    g_autofree char *guess = guess_name(reporter->program->source, line);
    const char *name = area->name ?: guess ?: "an allocation";
    if (line > 0)
        return g_strdup_printf("%s (%s, allocated at line %d)", name, size, line);
    return g_strdup_printf("%s (%s)", name, size);
}
