/* Loading files, and looking after the jobs that did it. */
#pragma once

#include <rowhaul/config.h>
#include <rowhaul/error.h>
#include <rowhaul/report.h>

typedef struct {
    uint64_t bytes_done, bytes_total; /* as stored; the total is 0 if unknown */
    uint64_t inserted, rejected;
    double seconds;
} rh_progress;

typedef struct {
    void *context;
    /* Called about ten times a second on the caller's thread. Return false to stop the run once
     * the inserts in flight have ended. May be NULL. */
    bool (*progress)(void *context, const rh_progress *progress);
} rh_observer;

/* Loads files, folders, URLs and "-". `observer` may be NULL. *report is the caller's to free; it
 * is set even on failure, unless the run could not start (then NULL). RH_OK says that the run
 * reached its end: the report tells of rejects and of refused or damaged files. */
RH_MUST_USE rh_status rh_load(const rh_config *config, const char *const *paths, size_t path_count,
                              const rh_observer *observer, rh_report **report, rh_err *err);

/* The same for the records held in dead-letter files. */
RH_MUST_USE rh_status rh_replay(const rh_config *config, const char *const *paths,
                                size_t path_count, const rh_observer *observer, rh_report **report,
                                rh_err *err);

/* One file of one job. The strings last for the callback. */
typedef struct {
    uint64_t job;
    int64_t job_started;   /* seconds since 1970 */
    const char *job_state; /* "done", "partial", "in doubt" or "undone" */
    const char *target;
    uint64_t job_inserted, job_rejected;
    const char *file;       /* NULL for a job with no files */
    const char *file_state; /* "done", "partial", "filtered" or "in doubt" */
    uint64_t file_bytes;
} rh_job_entry;

/* Visits the journal, oldest job first. */
RH_MUST_USE rh_status rh_list_jobs(const rh_config *config,
                                   void (*visit)(void *context, const rh_job_entry *entry),
                                   void *context, rh_err *err);

typedef struct {
    const char *table;
    uint64_t rows;
    const char *statement;
} rh_undo_step;

/* Visits the DELETE that takes a job's rows back from each table. If `confirmed`, runs each right
 * after its visit, and waits for it. */
RH_MUST_USE rh_status rh_undo(const rh_config *config, uint64_t job, bool confirmed,
                              void (*visit)(void *context, const rh_undo_step *step), void *context,
                              rh_err *err);
