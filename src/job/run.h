/* What the threads of one load share. */
#pragma once

#include "input/listing.h"
#include "job/build/slabs.h"
#include "job/ledger.h"
#include "job/repeats.h"
#include "job/target.h"
#include "journal/files.h"
#include "journal/rejects.h"

#include <stdatomic.h>

typedef struct {
    uint64_t parts, rows;
} rh_stored;

/* A view of the schema, kept while any batch or mapper uses it. */
typedef struct {
    rh_schema_view schema;
    atomic_uint users;
    /* By table: the least that this run has stored since it was described. */
    rh_dict tables;
    rh_stored *stored;
} rh_view;

/* One source, as this run knows it. */
typedef struct rh_tracked {
    rh_file_row row;  /* its id and extent are those of the last commit */
    rh_extent read;   /* how far it has been read */
    uint32_t number;  /* in the ledger */
    size_t item;      /* in the listing */
    uint32_t ordinal; /* among the item's sources */
    bool listed;      /* it is a source of the listing, and so has the last two */
    bool once;
    atomic_bool revisit; /* this run has left some of its records pending */
} rh_tracked;

typedef struct rh_queue rh_queue;

typedef struct {
    rh_settings settings;
    rh_settings view_settings; /* the same, but that their log goes through `repeats` */
    rh_repeats repeats;
    bool dead_letters;
    bool compress;
    size_t most_batches; /* that may wait for the server while another is filled */
    rh_reject_limit reject_limit;
    uint64_t filters;        /* a hash of --since, --until and --reason */
    size_t piece_bytes;      /* at most */
    char *chosen_table;      /* database.table, or NULL */
    const char *stream_name; /* of the input being read that comes only once */
    bool read_all;           /* the reader came to its end */

    /* The reader's, for watching the server's tables. */
    double last_look;
    uint64_t tables_digest;
    bool tables_are_new; /* to any held records */

    rh_server *server;
    rh_listing *listing;
    rh_journal *journal;
    rh_job job;
    rh_rejects rejects;
    rh_queue *queue;
    rh_ledger ledger;
    rh_slab_pool slabs;

    atomic_bool stop_reading; /* what has been read is still sent */
    atomic_bool stop_sending; /* `failure` says why */
    /* Keep each batch's text until it is stored, so that it can be mapped again. */
    atomic_bool retain;
    atomic_uint doubts, failing; /* shipments in doubt; requests waiting to be tried again */
    atomic_uint schema_changes;  /* since an insert last succeeded */
    atomic_bool unsent;          /* records became pending, and can be loaded at once */
    _Atomic int64_t held_since;  /* of the longest held records that are pending, or 0 */
    _Atomic uint64_t records_seen, records_rejected, records_refused;
    _Atomic uint64_t bytes_total, bytes_done;

    pthread_mutex_t counting; /* held while a table's rows are compared with the journal's */
    pthread_mutex_t lock;     /* for what follows, the views' counts and job.last_load_ms */
    rh_err failure;
    rh_view *view;
    rh_arena arena;
    rh_tracked **files;
    size_t file_count;
    rh_dict counted_tables; /* each a job, a database and a table */
    int64_t *other_rows;    /* the most that each was known to have, as in rh_sending */
    double next_send;       /* under --rate */
} rh_run;

/* Stops the run. The first failure is the one reported. */
void rh_run_fail(rh_run *run, const rh_err *err);
/* Fails the run unless `status` is RH_OK, and says whether it was. */
bool rh_run_check(rh_run *run, rh_status status, const rh_err *err);
/* Ends a transaction likewise. */
bool rh_run_end_transaction(rh_run *run);
/* False if it had to stop the run. */
bool rh_run_start_thread(rh_run *run, pthread_t *thread, void *(*work)(void *), void *context);
/* False, and at once, if the run is stopping. */
bool rh_run_pause(rh_run *run, double seconds);

rh_patience rh_run_patience(rh_run *run);

/* The newest view, to be released. */
rh_view *rh_run_view(rh_run *run);
void rh_view_release(rh_view *view);
/* Describes the tables again, unless that was done since `stale`, which may be NULL. */
RH_MUST_USE rh_status rh_run_refresh_view(rh_run *run, const rh_view *stale, rh_err *err);
/* Adds to the view's count for this table, and gives the sum. */
rh_stored rh_view_count(rh_run *run, rh_view *view, const rh_table *table, rh_stored more);

/* The present, or just after the job's last load time. */
int64_t rh_run_next_load_time(rh_run *run);

/* Copies the row's text. The result lasts as long as the run. */
rh_tracked *rh_run_track(rh_run *run, const rh_file_row *row);
