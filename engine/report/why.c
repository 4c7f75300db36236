#include "engine/report/why.h"

static void part_clear(WhyPart *part)
{
    g_free(part->words);
    g_array_unref(part->boxes);
    g_ptr_array_unref(part->values);
}

static void input_free(void *pointer)
{
    WhyInput *input = pointer;
    g_free(input->name);
    part_clear(&input->yours);
    part_clear(&input->right);
    g_free(input);
}

void why_step_free(WhyStep *step)
{
    g_free(step->file);
    g_free(step->kernel);
    g_free(step->text);
    g_free(step);
}

static void element_free(void *pointer)
{
    WhyElement *element = pointer;
    g_free(element->name);
    g_free(element->message);
    g_free(element->summary);
    g_clear_pointer(&element->store, why_step_free);
    g_ptr_array_unref(element->inputs);
    g_free(element->route_title);
    g_ptr_array_unref(element->route);
    g_free(element);
}

static void case_clear(WhyCase *subject)
{
    g_free(subject->name);
    g_free(subject->choice);
    g_free(subject->options);
    g_free(subject->message);
}

Why *why_new(void)
{
    Why *why = g_new0(Why, 1);
    why->elements = g_ptr_array_new_with_free_func(element_free);
    return why;
}

void why_free(Why *why)
{
    if (!why)
        return;
    case_clear(&why->smallest);
    case_clear(&why->traced);
    g_free(why->remark);
    g_ptr_array_unref(why->elements);
    g_free(why);
}

WhyElement *why_add_element(Why *why)
{
    WhyElement *element = g_new0(WhyElement, 1);
    element->inputs = g_ptr_array_new_with_free_func(input_free);
    element->route = g_ptr_array_new_with_free_func((GDestroyNotify)why_step_free);
    g_ptr_array_add(why->elements, element);
    return element;
}

static WhyPart part_new(void)
{
    return (WhyPart){.boxes = g_array_new(FALSE, TRUE, sizeof(Box)),
                     .values = g_ptr_array_new_with_free_func(g_free)};
}

WhyInput *why_add_input(WhyElement *element)
{
    WhyInput *input = g_new(WhyInput, 1);
    *input = (WhyInput){.yours = part_new(), .right = part_new()};
    g_ptr_array_add(element->inputs, input);
    return input;
}

WhyStep *why_add_step(WhyElement *element)
{
    WhyStep *step = g_new0(WhyStep, 1);
    g_ptr_array_add(element->route, step);
    return step;
}

/* ---- JSON ---- */

static void code_part(Codec codec, WhyPart *part)
{
    code_u64(codec, "count", &part->count);
    code_string(codec, "words", &part->words);
    g_array_set_size(part->boxes, code_list(codec, "boxes", part->boxes->len));
    for (guint i = 0; i < part->boxes->len; i++) {
        Codec item = code_item(codec, "boxes", i);
        Box *box = &g_array_index(part->boxes, Box, i);
        code_u64(item, "row", &box->row);
        code_u64(item, "column", &box->column);
        code_u64(item, "rows", &box->rows);
        code_u64(item, "columns", &box->columns);
    }
    if (codec.complete)
        code_strings(codec, "values", part->values);
}

static void code_input(Codec codec, WhyInput *input, bool is_compared)
{
    code_string(codec, "name", &input->name);
    code_u64(codec, "rows", &input->rows);
    code_u64(codec, "columns", &input->columns);
    code_part(code_object(codec, "yours"), &input->yours);
    if (!is_compared)
        return;
    code_part(code_object(codec, "right"), &input->right);
    code_bool(codec, "differs", &input->differs);
}

static void code_step(Codec codec, WhyStep *step)
{
    code_string(codec, "file", &step->file);
    code_int(codec, "line", &step->line);
    if (code_has(codec, "called_from", step->called_from > 0))
        code_int(codec, "called_from", &step->called_from);
    code_string(codec, "kernel", &step->kernel);
    if (step->kernel) {
        code_dim3(codec, "block", &step->block);
        code_dim3(codec, "thread", &step->thread);
    }
    code_string(codec, "text", &step->text);
}

static void code_element(Codec codec, WhyElement *element, bool is_compared)
{
    code_string(codec, "name", &element->name);
    code_string(codec, "message", &element->message);
    code_string(codec, "summary", &element->summary);
    if (code_has(codec, "store", element->store)) {
        element->store = element->store ?: g_new0(WhyStep, 1);
        code_step(code_object(codec, "store"), element->store);
    }
    for (guint i = 0, count = code_list(codec, "inputs", element->inputs->len); i < count; i++)
        code_input(code_item(codec, "inputs", i),
                   codec.reading ? why_add_input(element) : element->inputs->pdata[i], is_compared);
    code_string(codec, "route_title", &element->route_title);
    for (guint i = 0, count = code_list(codec, "route", element->route->len); i < count; i++)
        code_step(code_item(codec, "route", i),
                  codec.reading ? why_add_step(element) : element->route->pdata[i]);
}

static void code_case(Codec codec, const char *key, WhyCase *subject)
{
    if (!code_has(codec, key, subject->name))
        return;
    codec = code_object(codec, key);
    code_string(codec, "name", &subject->name);
    code_string(codec, "case", &subject->choice);
    code_string(codec, "options", &subject->options);
    code_bool(codec, "whole_numbers", &subject->whole_numbers);
    code_string(codec, "message", &subject->message);
}

void why_code(Codec codec, Why **pointer)
{
    Why *why = *pointer = *pointer ?: why_new();
    code_case(codec, "smallest", &why->smallest);
    code_case(codec, "traced", &why->traced);
    code_bool(codec, "compared", &why->is_compared);
    code_string(codec, "remark", &why->remark);
    for (guint i = 0, count = code_list(codec, "elements", why->elements->len); i < count; i++)
        code_element(code_item(codec, "elements", i),
                     codec.reading ? why_add_element(why) : why->elements->pdata[i],
                     why->is_compared);
}
