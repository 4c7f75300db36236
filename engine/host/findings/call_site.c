#include "engine/host/findings/call_site.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SITES = 4096, MAX_LOOKUPS = 100, MAX_ADDRESSES = 50000 };

struct CallSite {
    uint32_t frames[MAX_FRAMES];
    int number;
    int line; /* in the main file, once looked up; 0 when unknown */
};

struct CallSites {
    const HostProgram *program;
    GPtrArray *list;
    GHashTable *by_frames;
    guint known; /* how many have been looked up */
    int lookups;
};

CallSites *call_sites_new(const HostProgram *program)
{
    CallSites *sites = g_new(CallSites, 1);
    *sites = (CallSites){.program = program,
                         .list = g_ptr_array_new_with_free_func(g_free),
                         .by_frames = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                            (GDestroyNotify)g_bytes_unref, NULL)};
    return sites;
}

void call_sites_free(CallSites *sites)
{
    g_hash_table_unref(sites->by_frames);
    g_ptr_array_unref(sites->list);
    g_free(sites);
}

CallSite *call_site_intern(CallSites *sites, const uint32_t frames[MAX_FRAMES])
{
    g_autoptr(GBytes) key = g_bytes_new(frames, MAX_FRAMES * sizeof *frames);
    CallSite *site = g_hash_table_lookup(sites->by_frames, key);
    if (site || sites->list->len == MAX_SITES)
        return site;
    site = g_new0(CallSite, 1);
    memcpy(site->frames, frames, sizeof site->frames);
    g_ptr_array_add(sites->list, site);
    site->number = (int)sites->list->len;
    g_hash_table_insert(sites->by_frames, g_steal_pointer(&key), site);
    return site;
}

int call_site_number(const CallSite *site)
{
    return site ? site->number : 0;
}

/* addr2line prints each address, then "PATH:LINE" for it and for whatever it was inlined into.
 * The first of those in the main file goes into `lines`. */
static void read_lines(GHashTable *lines, const char *text, const char *file)
{
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *mark = g_strdup_printf("/%s:", name);
    g_auto(GStrv) rows = g_strsplit(text, "\n", -1);
    void *address = NULL;
    for (char **row = rows; *row; row++) {
        const char *found = g_strrstr(*row, mark);
        if (g_str_has_prefix(*row, "0x"))
            address = GUINT_TO_POINTER(g_ascii_strtoull(*row, NULL, 16));
        else if (found && !g_hash_table_lookup(lines, address))
            g_hash_table_insert(lines, address,
                                GINT_TO_POINTER(strtol(found + strlen(mark), NULL, 10)));
    }
}

static void look_up_new_sites(CallSites *sites)
{
    const HostProgram *program = sites->program;
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "--addresses", "--inlines", "--exe", program->executable,
                            NULL);
    for (guint i = sites->known; i < sites->list->len; i++) {
        const CallSite *site = sites->list->pdata[i];
        for (int frame = 0; frame < MAX_FRAMES && site->frames[frame]; frame++) {
            char address[16];
            g_snprintf(address, sizeof address, "%x", site->frames[frame]);
            if (g_hash_table_size(lines) < MAX_ADDRESSES &&
                g_hash_table_insert(lines, GUINT_TO_POINTER(site->frames[frame]), NULL))
                g_strv_builder_add(builder, address);
        }
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    /* If that fails, findings merely lack their lines. */
    g_autofree char *text = g_hash_table_size(lines) == 0
                                ? NULL
                                : host_run_binutil("addr2line", (const char *const *)arguments,
                                                   program->executable, NULL);
    if (text)
        read_lines(lines, text, program->program->file);
    for (; sites->known < sites->list->len; sites->known++) {
        CallSite *site = sites->list->pdata[sites->known];
        for (int frame = 0; frame < MAX_FRAMES && site->line <= 0; frame++)
            site->line =
                GPOINTER_TO_INT(g_hash_table_lookup(lines, GUINT_TO_POINTER(site->frames[frame])));
    }
}

int call_site_line(CallSites *sites, const CallSite *site)
{
    if (!site || !sites->program)
        return 0;
    if ((guint)site->number > sites->known && sites->lookups++ < MAX_LOOKUPS)
        look_up_new_sites(sites);
    return MAX(site->line, 0);
}

int call_site_line_of_number(CallSites *sites, int number)
{
    sites->lookups = 0;
    return number > 0 ? call_site_line(sites, sites->list->pdata[number - 1]) : 0;
}
