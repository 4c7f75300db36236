/* A turn is a lock on a file, so it ends with its worker, however that ends. */
#include "engine/grade/worker/turns.h"

#include "engine/base/error.h"
#include "engine/choice/choice.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

enum { PAUSE_MS = 20 };

/* Takes a free one of GPUs `first` to `last`, and gives its number, or -1. */
static int take_one_of(Session *session, int first, int last, GError **error)
{
    for (int gpu = first;; gpu = gpu < last ? gpu + 1 : first) {
        g_autofree char *path = g_strdup_printf("%s/gpu-%d", session->request->common_folder, gpu);
        int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
            return gpu;
        if (errno != EWOULDBLOCK) {
            error_set(error, ERROR_UNAVAILABLE, "cannot lock %s: %s", path, g_strerror(errno));
            return -1;
        }
        close(lock);
        session_progress(session, "Waiting for a GPU");
        poll(NULL, 0, gpu == last ? PAUSE_MS : 0);
    }
}

/* `gpu` counts among those that are visible now. */
static void see_only(int gpu)
{
    g_auto(GStrv) visible = g_strsplit(g_getenv("CUDA_VISIBLE_DEVICES") ?: "", ",", -1);
    g_autofree char *number = g_strdup_printf("%d", gpu);
    g_setenv("CUDA_VISIBLE_DEVICES", gpu < (int)g_strv_length(visible) ? visible[gpu] : number,
             TRUE);
}

bool turns_take_gpus(Session *session, GError **error)
{
    GpuSurvey survey;
    if (!session->request->common_folder)
        return true;
    if (session->gpu_count > 1) {
        /* Always in the same order, so no two workers wait for each other. */
        for (int gpu = 0; gpu < session->gpu_count; gpu++)
            if (take_one_of(session, gpu, gpu, error) < 0)
                return false;
        return true;
    }
    int gpu = device_survey(&survey, error) ? take_one_of(session, 0, survey.count - 1, error) : -1;
    if (gpu >= 0)
        see_only(gpu);
    return gpu >= 0;
}
