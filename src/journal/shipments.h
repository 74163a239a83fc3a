/* Batches, and the inserts that carry their rows. A shipment is in the journal from before it is
 * sent until its fate is known. Each call belongs inside a transaction. */
#pragma once

#include "journal/files.h"
#include "journal/record_set.h"

enum { RH_TOKEN_SIZE = 41 };

/* An attempt that may have reached the server. */
typedef struct {
    const char *endpoint;
    bool one_of_several; /* endpoints of its run */
    int64_t sent_ms;
    uint64_t last_block;                                 /* as in rh_doubt */
    uint64_t window_parts, window_seconds, window_views; /* likewise */
    uint64_t definition;                                 /* likewise */
    uint64_t parts_stored; /* this journal's count for the table at that time */
    int64_t other_rows;    /* the table's, less this journal's count; INT64_MIN if unknown */
} rh_sending;

/* Its text and bytes belong to whoever made it. */
typedef struct {
    int64_t id, batch, job;
    char token[RH_TOKEN_SIZE];
    const char *database, *table;
    uint64_t rows;
    uint64_t partitions; /* 0 if unknown */
    uint64_t body_hash;
    const char *row_id_column, *load_time_column; /* or NULL */
    rh_str sent_columns;                          /* each ends in a NUL */
    rh_str blocks;      /* of its body, in order: varints, a piece and then a block of that piece */
    rh_str records;     /* a packed set */
    rh_sending sending; /* `endpoint` is NULL unless it may have been sent */
} rh_shipment_row;

typedef struct {
    int64_t id;
    int64_t load_ms;
    uint32_t apart_first, apart_count; /* records that share no insert with the others */
    rh_str segments;                   /* packed, in the order of their numbers */
} rh_batch_row;

/* Sets batch->id. A batch that has no shipments only moves its job on. */
void rh_journal_add_batch(rh_journal *journal, int64_t job, rh_batch_row *batch, bool has_shipments,
                          uint64_t rejected);
/* Sets shipment->id. */
void rh_journal_add_shipment(rh_journal *journal, rh_shipment_row *shipment);

/* Stores shipment->sending, after setting its `parts_stored`. */
void rh_journal_mark_sent(rh_journal *journal, rh_shipment_row *shipment);
/* The attempt is known to have kept nothing. */
void rh_journal_mark_unsent(rh_journal *journal, rh_shipment_row *shipment);
/* The rows that this journal knows to be stored in the shipment's table. */
uint64_t rh_journal_rows_stored(rh_journal *journal, const rh_shipment_row *shipment);
/* Whether any shipment for the same table may have reached the server, with its fate unknown. */
bool rh_journal_has_sendings(rh_journal *journal, const rh_shipment_row *shipment);
/* The most parts that other shipments can have made since this one was sent. */
uint64_t rh_journal_parts_since(rh_journal *journal, const rh_shipment_row *shipment);
/* Its fate is known: `stored` of its rows are in the table, and the rest are accounted for
 * elsewhere in this transaction. */
void rh_journal_retire(rh_journal *journal, const rh_shipment_row *shipment, uint64_t stored);
/* Makes these records of a batch pending again. */
void rh_journal_return_records(rh_journal *journal, int64_t job, const rh_batch_row *batch,
                               rh_numbers records);

bool rh_journal_has_batches(rh_journal *journal, int64_t job);
/* The job's oldest batch, or false. Its bytes, and those of the next call's, are in `arena`. */
bool rh_journal_oldest_batch(rh_journal *journal, int64_t job, rh_arena *arena,
                             rh_batch_row *batch);
/* The array is to be freed. */
rh_shipment_row *rh_journal_shipments(rh_journal *journal, int64_t batch, rh_arena *arena,
                                      size_t *count);
/* Retires all of the job's shipments as not stored, and makes their records pending again. */
void rh_journal_return_batches(rh_journal *journal, int64_t job);
