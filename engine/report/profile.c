#include "engine/report/profile.h"

static void line_clear(void *pointer)
{
    LineProfile *line = pointer;
    g_free(line->file);
    g_free(line->ptx);
}

Profile *profile_new(void)
{
    Profile *profile = g_new0(Profile, 1);
    profile->lines = g_array_new(FALSE, TRUE, sizeof(LineProfile));
    g_array_set_clear_func(profile->lines, line_clear);
    profile->trace = g_array_new(FALSE, TRUE, sizeof(TraceEvent));
    profile->buffers = g_array_new(FALSE, TRUE, sizeof(BufferUse));
    return profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    g_free(profile->kernel);
    g_array_unref(profile->lines);
    g_array_unref(profile->trace);
    g_array_unref(profile->buffers);
    cycle_profile_free(profile->cycles);
    g_free(profile);
}
