#include "engine/report/picture_names.h"

#include <glib.h>

#define AS_STRING(name) #name,
const char *const picture_names[] = {PICTURES(AS_STRING) NULL};

int picture_find(const char *name)
{
    for (int i = 0; picture_names[i]; i++)
        if (g_ascii_strcasecmp(name, picture_names[i]) == 0)
            return i;
    return -1;
}
