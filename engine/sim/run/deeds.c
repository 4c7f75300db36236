#include "engine/sim/run/deeds.h"

#include "engine/sim/machine/access.h"

/* Stores come from a sample, which has one thread. Mistakes may come from several. */
static GMutex mistake_mutex;

static void add_store(GArray *stores, Store store)
{
    Store *last = stores->len ? &g_array_index(stores, Store, stores->len - 1) : NULL;
    bool repeats = last && last->block == store.block && store.address >= last->address &&
                   store.address <= last->address + last->bytes;
    if (repeats)
        last->bytes = MAX(last->bytes, store.address + store.bytes - last->address);
    else
        g_array_append_val(stores, store);
}

static void hear_access(void *context, const AccessEvent *event)
{
    /* An endless loop must not fill the memory. A sample that stores this often is cut short. */
    enum { MOST_STORES = 1 << 22 };
    Deeds *deeds = context;
    uint8_t flags = event->request->detail->flags;
    deeds->communicates |= (flags & ACCESS_STRONG) != 0;
    if (!(flags & ACCESS_WRITES) || deeds->stores->len >= MOST_STORES)
        return;
    FOR_ACTIVE_LANES (lane, event->pattern->key.mask)
        add_store(deeds->stores, (Store){access_lane_address(event, lane),
                                         event->pattern->key.width, event->warp->block->index});
}

static void hear_mistake(void *context, const Mistake *mistake)
{
    Deeds *deeds = context;
    MistakeKind kind = mistake->kind;
    g_mutex_lock(&mistake_mutex);
    deeds->strays |= kind == MISTAKE_WILD_ADDRESS || kind == MISTAKE_GLOBAL_OVERRUN ||
                     kind == MISTAKE_SHARED_OVERRUN || kind == MISTAKE_LOCAL_OVERRUN;
    deeds->is_unsupported |= kind == MISTAKE_UNSUPPORTED;
    g_mutex_unlock(&mistake_mutex);
}

static void forget(void *context)
{
    Deeds *deeds = context;
    *deeds = (Deeds){.stores = g_array_set_size(deeds->stores, 0)};
}

static void list_changed_allocations(void *context, const Grid *grid)
{
    Deeds *deeds = context;
    for (guint i = 0; i < grid->plan->touched->len; i++) {
        const TouchedAllocation *each = grid->plan->touched->pdata[i];
        Store store = {.address = each->allocation->base, .bytes = each->allocation->bytes};
        if (each->journal)
            g_array_append_val(deeds->stores, store);
    }
}

void deeds_attach(GridPlan *plan, Deeds *deeds)
{
    forget(deeds);
    Listener listener = {.context = deeds, .mistake = hear_mistake, .restart = forget};
    if (plan->chosen_clusters)
        listener.global_access = hear_access;
    else
        listener.finish = list_changed_allocations;
    plan_listen(plan, &listener);
}
