/* The rejects file, kept in step with the journal: a batch's entries are on disk before the batch
 * is committed, and are taken off again if it never is. Runs that share a journal may share one. */
#pragma once

#include "journal/journal.h"

#include <pthread.h>

typedef struct {
    rh_journal *journal;
    char *path; /* absolute */
    int fd;     /* -1 until there is something to write */
    pthread_mutex_t lock;
} rh_rejects;

/* Writes nothing yet. */
void rh_rejects_init(rh_rejects *rejects, rh_journal *journal, const char *path);
void rh_rejects_close(rh_rejects *rejects);

/* Takes the uncommitted ends, which a killed run leaves, off all of the journal's rejects files. */
RH_MUST_USE rh_status rh_rejects_recover(rh_journal *journal, rh_err *err);

/* Appends the entries, and calls `commit` inside the transaction that makes them count. That is
 * synced only if there are any. */
RH_MUST_USE rh_status rh_rejects_commit(rh_rejects *rejects, const rh_str *entries, size_t count,
                                        void (*commit)(void *context), void *context, rh_err *err);
