#include "engine/compile/memo.h"

#include "engine/compile/internal.h"

#include <sys/stat.h>

/* NULL when nothing can be kept. */
static char *memo_key(Source *source, const char *subject)
{
    struct stat self;
    *source = (Source){.toolkit = toolkit_find(NULL), .compiled = (char *)subject};
    if (!source->toolkit || stat("/proc/self/exe", &self) != 0)
        return NULL;
    g_autoptr(GPtrArray) recipe = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(recipe, g_strdup_printf("memo %ld %ld.%ld", self.st_size, self.st_mtim.tv_sec,
                                            self.st_mtim.tv_nsec));
    return cache_key(source, (const GPtrArray *[]){recipe, NULL});
}

char *memo_recall(const char *subject)
{
    Source source;
    g_autofree char *key = memo_key(&source, subject);
    g_autoptr(Output) output = key ? cache_load(&source, key) : NULL;
    return output ? g_steal_pointer(&output->log) : NULL;
}

void memo_keep(const char *subject, const char *text)
{
    Source source;
    g_autofree char *key = memo_key(&source, subject);
    if (key)
        cache_store(&source, key, &(Output){.succeeded = true, .log = (char *)text});
}
