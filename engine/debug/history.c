#include "engine/debug/history.h"

static void past_launch_free(void *pointer)
{
    PastLaunch *launch = pointer;
    image_free(launch->image);
    survey_clear(&launch->survey);
    g_free(launch);
}

History history_new(Feed feed)
{
    return (History){.feed = feed,
                     .said = g_string_new(NULL),
                     .launches = g_ptr_array_new_with_free_func(past_launch_free),
                     .replays = g_ptr_array_new_with_free_func((GDestroyNotify)replay_free)};
}

void history_clear(History *history)
{
    g_ptr_array_unref(history->replays);
    g_ptr_array_unref(history->launches);
    g_string_free(history->said, TRUE);
}

bool history_reach(History *history, guint index, Patience patience, GError **error)
{
    while (index >= history->launches->len && !history->has_ended && patience_holds(patience)) {
        PastLaunch launch = {0};
        FeedState state = history->feed.next(history->feed.context, &launch, history->said, error);
        history->has_ended = state == FEED_ENDED;
        if (state != FEED_LAUNCH)
            continue;
        launch.survey = survey_new();
        history->kept_bytes += launch.image->own_bytes;
        g_ptr_array_add(history->launches, g_memdup2(&launch, sizeof launch));
    }
    return index < history->launches->len;
}

Replay *history_replay(History *history, const ImageBuild *build, bool is_checked, GError **error)
{
    for (guint i = 0; i < history->replays->len; i++) {
        Replay *replay = history->replays->pdata[i];
        if (replay->build == build && replay->is_checked == is_checked)
            return replay;
    }
    Replay *replay = replay_new(build, is_checked, error);
    if (replay)
        g_ptr_array_add(history->replays, replay);
    return replay;
}

bool history_survey(History *history, guint index, uint64_t tick, Patience patience, GError **error)
{
    PastLaunch *launch = history_launch(history, index);
    Replay *scout = history_replay(history, launch->image->build, true, error);
    return scout && survey_extend(&launch->survey, scout, launch->image, tick, patience, error);
}

void history_trim(History *history, guint needed)
{
    for (; history->kept_bytes > IMAGE_MAX_BYTES && history->first_kept < needed;
         history->first_kept++) {
        PastLaunch *oldest = history_launch(history, history->first_kept);
        for (guint i = 0; i < history->replays->len; i++)
            if (((Replay *)history->replays->pdata[i])->image == oldest->image)
                replay_unload(history->replays->pdata[i]);
        history->kept_bytes -= oldest->image->own_bytes;
        g_clear_pointer(&oldest->image, image_free);
    }
}
