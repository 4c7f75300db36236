#include "engine/sim/check/place.h"

#include "engine/sim/check/state.h"
#include "engine/sim/machine/control.h"
#include "engine/sim/machine/twin.h"

#include <inttypes.h>

/* How far a bad address may lie from its pointer, and how much of each array is searched for that.
 */
enum { POINTER_REACH = 1 << 30, POINTER_SEARCH_BYTES = 1 << 20 };

void place_clear(Place *place)
{
    g_free(place->array);
    g_free(place->element);
    g_free(place->phrase);
    g_free(place->size);
}

/* The twin cannot be made beside other threads. The checks make it between two attempts. */
static const ModuleTwin *twin_for(Warp *warp)
{
    const GridPlan *plan = plan_of(warp);
    DeviceModule *module = plan->launch->module;
    if (module->original)
        return module->original->twin;
    if (module->twin || !warp->runner->grid->parallel)
        return twin_of(module);
    if (!plan->is_committed) {
        launch_checks(warp)->wants_types = true;
        grid_restart(warp);
    }
    return NULL;
}

/* A row of elements, which may themselves be arrays or structs. */
typedef struct {
    const char *name;
    uint64_t bytes, element_bytes;
    const DwarfType *element; /* may be NULL */
    bool is_scalar;           /* its only element needs no index */
} Layout;

static Layout layout_of_variable(const char *name, uint64_t bytes, const DwarfType *type,
                                 const Request *request)
{
    const DwarfType *element = type && type->kind == DWARF_ARRAY ? type->target : type;
    if (element && element->bytes > 0)
        return (Layout){name, bytes, element->bytes, element, element == type};
    uint64_t element_bytes = request->detail->element_bytes;
    return (Layout){name, bytes, element_bytes, NULL, bytes == element_bytes};
}

static char *size_of(const Layout *layout)
{
    uint64_t length = layout->bytes / layout->element_bytes;
    GString *size = g_string_new(NULL);
    g_string_printf(size, "%" PRIu64, length);
    for (const DwarfType *row = layout->element; row && row->kind == DWARF_ARRAY; row = row->target)
        g_string_append_printf(size, " by %" PRIu64, row->count);
    g_string_append(size, g_str_equal(size->str, "1") ? " element" : " elements");
    return g_string_free(size, FALSE);
}

/* An access to a whole struct is not one to its first member. */
static char *path_within(const DwarfType *type, uint64_t offset, uint64_t width)
{
    if (type && type->kind == DWARF_ARRAY && type->target->bytes > 0) {
        g_autofree char *rest = path_within(type->target, offset % type->target->bytes, width);
        return g_strdup_printf("[%" PRIu64 "]%s", offset / type->target->bytes, rest);
    }
    return type && width < type->bytes ? dwarf_path_to(type, offset) : g_strdup("");
}

static Place place_in(const Layout *layout, int64_t offset, uint64_t width)
{
    int64_t step = (int64_t)layout->element_bytes;
    int64_t index = (offset < 0 ? offset - step + 1 : offset) / step;
    g_autofree char *path = path_within(layout->element, (uint64_t)(offset - index * step), width);
    char *element = layout->is_scalar && index == 0
                        ? g_strconcat(layout->name, path, NULL)
                        : g_strdup_printf("%s[%" PRId64 "]%s", layout->name, index, path);
    return (Place){.array = g_strdup(layout->name),
                   .element = element,
                   .phrase = g_strdup(element),
                   .size = size_of(layout),
                   .offset = offset,
                   .bytes = layout->bytes};
}

static uint64_t word_at(const void *bytes, uint64_t offset)
{
    uint64_t word;
    memcpy(&word, (const char *)bytes + offset, sizeof word);
    return word;
}

static const KernelParameter *parameter_into(const Launch *launch, const Allocation *allocation)
{
    for (int i = 0; i < launch->kernel->parameter_count; i++) {
        const KernelParameter *parameter = &launch->kernel->parameters[i];
        if (parameter->size == sizeof(DevicePtr) &&
            (size_t)parameter->offset + sizeof(DevicePtr) <= launch->parameter_bytes &&
            word_at(launch->parameters, parameter->offset) - allocation->base <= allocation->bytes)
            return parameter;
    }
    return NULL;
}

const char *allocation_name(const GridPlan *plan, const Allocation *allocation, DevicePtr *origin)
{
    const KernelParameter *parameter =
        allocation->name ? NULL : parameter_into(plan->launch, allocation);
    *origin = parameter ? word_at(plan->launch->parameters, parameter->offset) : allocation->base;
    return (parameter ? parameter->name : allocation->name) ?: "buffer";
}

/* The commonest types need no twin. Gives 0 for any other. */
static uint64_t plain_target_bytes(const char *pointer_type)
{
    static const struct {
        const char *names;
        uint64_t bytes;
    } types[] = {{"char|bool", 1},
                 {"short|half|nv_bfloat16", 2},
                 {"float|int", 4},
                 {"double|long|long long", 8}};
    for (size_t i = 0; pointer_type && i < G_N_ELEMENTS(types); i++) {
        g_autofree char *pattern =
            g_strdup_printf("^(const |volatile |(un)?signed )*_*(%s) \\*$", types[i].names);
        if (g_regex_match_simple(pattern, pointer_type, 0, 0))
            return types[i].bytes;
    }
    return 0;
}

/* NULL unless the allocation is one of the module's variables. */
static const char *symbol_of(const Launch *launch, const Allocation *allocation)
{
    DeviceModule *module = launch->module->original ?: launch->module;
    GHashTableIter variables;
    g_hash_table_iter_init(&variables, module_instance(module, launch->gpu)->variables);
    for (void *symbol, *value; g_hash_table_iter_next(&variables, &symbol, &value);)
        if (value == allocation)
            return symbol;
    return NULL;
}

static Layout layout_of_allocation(Warp *warp, const Request *request, const Allocation *allocation,
                                   DevicePtr *origin)
{
    const Launch *launch = plan_of(warp)->launch;
    const char *name = allocation_name(plan_of(warp), allocation, origin);
    const char *symbol = symbol_of(launch, allocation);
    uint64_t bytes = allocation->base + allocation->bytes - *origin;
    if (symbol)
        return layout_of_variable(name, bytes, twin_variable_type(twin_for(warp), symbol, bytes),
                                  request);
    const KernelParameter *parameter = parameter_into(launch, allocation);
    uint64_t element_bytes = (uint64_t)allocation->element_bytes
                                 ?: plain_target_bytes(parameter ? parameter->type : NULL);
    /* The source gives no names for a kernel in a header or a macro. */
    bool lacks_name = parameter && !parameter->name && !allocation->name;
    const DwarfVariable *described = parameter && (lacks_name || !element_bytes)
                                         ? twin_parameter(twin_for(warp), launch->kernel, parameter)
                                         : NULL;
    const DwarfType *pointer = described ? described->type : NULL;
    name = described && lacks_name ? described->name : name;
    if (pointer && pointer->kind == DWARF_POINTER && pointer->target->bytes > 0)
        return (Layout){name, bytes, pointer->target->bytes, pointer->target, false};
    return (Layout){name, bytes, element_bytes ?: request->detail->element_bytes, NULL, false};
}

Place place_in_global(Warp *warp, const Request *request, const Allocation *allocation,
                      uint64_t address)
{
    DevicePtr origin;
    Layout layout = layout_of_allocation(warp, request, allocation, &origin);
    Place place = place_in(&layout, (int64_t)(address - origin), request->detail->width);
    Rows rows = allocation->rows;
    if (rows.pitch == 0 || address < allocation->base)
        return place;
    uint64_t row = (address - allocation->base) / rows.pitch;
    uint64_t within = (address - allocation->base) % rows.pitch;
    place.is_padding = within >= rows.bytes;
    g_free(place.phrase);
    place.phrase = g_strdup_printf("%s (row %" PRIu64 ", column %" PRIu64 ")", place.element, row,
                                   within / layout.element_bytes);
    if (origin == allocation->base && rows.bytes == rows.pitch) {
        g_autofree char *flat = place.size;
        place.size =
            g_strdup_printf("%s (%" PRIu64 " by %" PRIu64 ")", flat, allocation->bytes / rows.pitch,
                            rows.bytes / layout.element_bytes);
    }
    return place;
}

const SharedVariable *place_shared_variable(const Warp *warp, const Request *request,
                                            uint32_t address)
{
    const DecodedKernel *kernel = warp->runner->kernel;
    return request->detail->variable < 0
               ? shared_variable_near(kernel, address)
               : &g_array_index(kernel->shared, SharedVariable, request->detail->variable);
}

Place place_in_shared(Warp *warp, const Request *request, uint32_t address)
{
    const SharedVariable *variable = place_shared_variable(warp, request, address);
    uint8_t width = request->detail->width;
    if (!variable) {
        Layout layout = layout_of_variable("shared memory", 0, NULL, request);
        return place_in(&layout, (int32_t)address, width);
    }
    g_autofree char *name = variable_source_name(variable->ptx->name);
    const DwarfType *type =
        twin_variable_type(twin_for(warp), variable->ptx->name, variable->ptx->bytes);
    uint64_t bytes =
        variable->dynamic ? plan_of(warp)->launch->dynamic_shared_bytes : variable->ptx->bytes;
    Layout layout = layout_of_variable(name, bytes, type, request);
    Place place = place_in(&layout, (int32_t)(address - variable->address), width);
    /* Without its type, an index could be taken for the first of several. */
    if (!type && !variable->dynamic && !layout.is_scalar) {
        g_free(place.phrase);
        place.phrase = g_strdup_printf("element %" PRId64 " of %s",
                                       place.offset / (int64_t)layout.element_bytes, name);
    }
    return place;
}

Place place_of_access(const AccessEvent *event, uint32_t lane)
{
    uint64_t address = access_lane_address(event, lane);
    return event->space == PTX_SPACE_SHARED
               ? place_in_shared(event->warp, event->request, (uint32_t)address)
               : place_in_global(event->warp, event->request, event->touched->allocation, address);
}

void pointer_source_clear(PointerSource *source)
{
    g_free(source->name);
    g_free(source->holder);
}

typedef struct {
    uint64_t address, distance;
    const Allocation *allocation; /* NULL for the parameters */
    uint64_t offset;
} PointerSearch;

static void search_for_pointer(PointerSearch *search, const Allocation *allocation,
                               const void *data, uint64_t bytes)
{
    for (uint64_t at = 0; at + sizeof(DevicePtr) <= bytes; at += sizeof(DevicePtr)) {
        uint64_t pointer = word_at(data, at), distance = search->address - pointer;
        if (pointer > POINTER_REACH && distance < search->distance)
            *search = (PointerSearch){search->address, distance, allocation, at};
    }
}

static PointerSource pointer_in_parameters(Warp *warp, uint64_t offset)
{
    const KernelInfo *kernel = plan_of(warp)->launch->kernel;
    for (int i = 0; i < kernel->parameter_count; i++) {
        const KernelParameter *parameter = &kernel->parameters[i];
        uint64_t within = offset - (uint64_t)parameter->offset;
        if (within >= (uint64_t)parameter->size)
            continue;
        if (parameter->name && parameter->type && strchr(parameter->type, '*'))
            return (PointerSource){g_strdup(parameter->name), NULL};
        const DwarfVariable *described = twin_parameter(twin_for(warp), kernel, parameter);
        if (!described)
            break;
        g_autofree char *path = dwarf_path_to(described->type, within);
        return (PointerSource){g_strconcat(described->name, path, NULL),
                               *path ? g_strdup_printf("the struct %s", described->name) : NULL};
    }
    return (PointerSource){0};
}

PointerSource place_of_pointer(Warp *warp, uint64_t address)
{
    const GridPlan *plan = plan_of(warp);
    PointerSearch search = {.address = address, .distance = POINTER_REACH};
    /* A fault has the launch start again on one thread, where the list holds still. */
    if (warp->runner->grid->parallel)
        return (PointerSource){0};
    search_for_pointer(&search, NULL, plan->launch->parameters, plan->launch->parameter_bytes);
    for (guint i = 0; i < plan->touched->len; i++) {
        const Allocation *allocation = ((TouchedAllocation *)plan->touched->pdata[i])->allocation;
        search_for_pointer(&search, allocation, allocation->data,
                           MIN(allocation->bytes, POINTER_SEARCH_BYTES));
    }
    if (search.distance == POINTER_REACH)
        return (PointerSource){0};
    if (!search.allocation)
        return pointer_in_parameters(warp, search.offset);
    /* A narrow access, so that even a struct of one pointer is named down to it. */
    Request load = {.detail = &(MemoryDetail){.width = 1, .element_bytes = sizeof(DevicePtr)}};
    g_auto(Place) place =
        place_in_global(warp, &load, search.allocation, search.allocation->base + search.offset);
    bool is_member = strchr(place.element, '.');
    return (PointerSource){
        g_strdup(place.element),
        g_strdup_printf(is_member ? "a struct in %s" : "the array %s", place.array)};
}
