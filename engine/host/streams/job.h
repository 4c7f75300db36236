/* What a job does as it runs: it takes time, and it touches memory. */
#pragma once

#include "engine/host/memory/region.h"
#include "engine/host/streams/queue.h"

/* Puts work on the timeline, after all that the job has put there so far. */
void job_schedule(Job *job, Workload *work);
void job_schedule_migration(Job *job, Workload *moves, const char *name);

/* The job as a whole, for hazard.h. It borrows the job's past. */
Actor job_actor(const Job *job);

typedef struct {
    const Region *region; /* one with no area is passed over */
    bool writes;
} RegionUse;

/* Notes all that a job which takes one turn has touched. It comes after job_schedule. */
void job_note_regions(Job *job, const RegionUse *uses, size_t count);

/* Whether the job is only to keep its place in the order, since a kernel has faulted. */
static inline bool job_is_void(const Job *job)
{
    return job->queue->order->fault != cudaSuccess;
}

/* Issues a job that does nothing, or with an `error` one that fails for good. */
void job_submit_empty(Queue *queue, Stream *stream, const char *name, int error);
