#include "journal/shipments.h"

#include <stdio.h>

/* A table's count of parts, over every job. */
#define SUM_FOR_TABLE(column)                                                                      \
    "SELECT sum(" column ") FROM job_table WHERE database = ? AND name = ? AND uuid = "            \
    "(SELECT uuid FROM job_table WHERE database = ?1 AND name = ?2 AND job = ?)"

static uint64_t most_parts(const rh_shipment_row *shipment)
{
    return shipment->partitions ? shipment->partitions : shipment->rows;
}

static void tally(rh_journal *journal, const rh_shipment_row *shipment, uint64_t rows,
                  int64_t parts_sent, uint64_t parts_stored)
{
    RH_JOURNAL_RUN(journal,
                   "UPDATE job_table SET rows = rows + ?, parts_sent = parts_sent + ?, "
                   "parts_stored = parts_stored + ? WHERE job = ? AND database = ? AND name = ?",
                   RH_INT(rows), RH_INT(parts_sent), RH_INT(parts_stored), RH_INT(shipment->job),
                   RH_TEXT(shipment->database), RH_TEXT(shipment->table));
}

void rh_journal_add_batch(rh_journal *journal, int64_t job, rh_batch_row *batch, bool has_shipments,
                          uint64_t rejected)
{
    if (has_shipments)
        batch->id = RH_JOURNAL_RUN(journal,
                                   "INSERT INTO batch(job, load_ms, apart_first, apart_count, "
                                   "segments) VALUES (?, ?, ?, ?, ?)",
                                   RH_INT(job), RH_INT(batch->load_ms), RH_INT(batch->apart_first),
                                   RH_INT(batch->apart_count), RH_BLOB(batch->segments));
    RH_JOURNAL_RUN(journal,
                   "UPDATE job SET last_load_ms = max(last_load_ms, ?), rejected = rejected + ? "
                   "WHERE id = ?",
                   RH_INT(batch->load_ms), RH_INT(rejected), RH_INT(job));
}

void rh_journal_add_shipment(rh_journal *journal, rh_shipment_row *shipment)
{
    shipment->id = RH_JOURNAL_RUN(
        journal, "INSERT INTO shipment VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        RH_INT(shipment->batch), RH_TEXT(shipment->token), RH_TEXT(shipment->database),
        RH_TEXT(shipment->table), RH_INT(shipment->rows), RH_INT(shipment->partitions),
        RH_INT(shipment->body_hash), RH_TEXT(shipment->row_id_column),
        RH_TEXT(shipment->load_time_column), RH_BLOB(shipment->sent_columns),
        RH_BLOB(shipment->blocks), RH_BLOB(shipment->records));
}

void rh_journal_mark_sent(rh_journal *journal, rh_shipment_row *shipment)
{
    rh_sending *sending = &shipment->sending;
    sending->parts_stored = (uint64_t)RH_JOURNAL_RUN(
        journal, SUM_FOR_TABLE("parts_stored"), RH_TEXT(shipment->database),
        RH_TEXT(shipment->table), RH_INT(shipment->job));
    RH_JOURNAL_RUN(
        journal, "INSERT INTO sending VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        RH_INT(shipment->id), RH_TEXT(sending->endpoint), RH_INT(sending->one_of_several),
        RH_INT(sending->sent_ms), RH_INT(sending->last_block), RH_INT(sending->window_parts),
        RH_INT(sending->window_seconds), RH_INT(sending->window_views), RH_INT(sending->definition),
        RH_INT(sending->parts_stored), RH_INT(sending->other_rows));
    tally(journal, shipment, 0, (int64_t)most_parts(shipment), 0);
}

void rh_journal_mark_unsent(rh_journal *journal, rh_shipment_row *shipment)
{
    RH_JOURNAL_RUN(journal, "DELETE FROM sending WHERE shipment = ?", RH_INT(shipment->id));
    tally(journal, shipment, 0, -(int64_t)most_parts(shipment), 0);
    shipment->sending.endpoint = NULL;
}

uint64_t rh_journal_rows_stored(rh_journal *journal, const rh_shipment_row *shipment)
{
    return (uint64_t)RH_JOURNAL_RUN(journal, SUM_FOR_TABLE("rows"), RH_TEXT(shipment->database),
                                    RH_TEXT(shipment->table), RH_INT(shipment->job));
}

bool rh_journal_has_sendings(rh_journal *journal, const rh_shipment_row *shipment)
{
    return RH_JOURNAL_RUN(
        journal,
        "SELECT count(*) FROM sending JOIN shipment ON shipment.id = sending.shipment "
        "WHERE database = ? AND name = ?",
        RH_TEXT(shipment->database), RH_TEXT(shipment->table));
}

uint64_t rh_journal_parts_since(rh_journal *journal, const rh_shipment_row *shipment)
{
    const uint64_t sent =
        (uint64_t)RH_JOURNAL_RUN(journal, SUM_FOR_TABLE("parts_sent"), RH_TEXT(shipment->database),
                                 RH_TEXT(shipment->table), RH_INT(shipment->job));
    return sent - shipment->sending.parts_stored - most_parts(shipment);
}

void rh_journal_retire(rh_journal *journal, const rh_shipment_row *shipment, uint64_t stored)
{
    tally(journal, shipment, stored, 0, shipment->sending.endpoint ? most_parts(shipment) : 0);
    RH_JOURNAL_RUN(journal, "DELETE FROM sending WHERE shipment = ?", RH_INT(shipment->id));
    RH_JOURNAL_RUN(journal, "DELETE FROM shipment WHERE id = ?", RH_INT(shipment->id));
    RH_JOURNAL_RUN(journal,
                   "DELETE FROM batch WHERE id = ?1 AND "
                   "NOT EXISTS (SELECT 1 FROM shipment WHERE batch = ?1)",
                   RH_INT(shipment->batch));
}

void rh_journal_return_records(rh_journal *journal, int64_t job, const rh_batch_row *batch,
                               rh_numbers records)
{
    for (rh_str packed = batch->segments; packed.len;) {
        rh_pending pending = {.kind = RH_PENDING_UNSENT, .segment = rh_segment_take(&packed)};
        rh_segment *segment = &pending.segment;
        const rh_numbers own =
            rh_numbers_between(records, segment->first, (uint64_t)segment->first + segment->count);
        rh_buf_free(&segment->only);
        if (!own.count || !segment->file)
            continue;
        segment->only = rh_numbers_pack(own, segment->first);
        rh_journal_add_pending(journal, job, &pending);
        rh_buf_free(&segment->only);
    }
}

bool rh_journal_has_batches(rh_journal *journal, int64_t job)
{
    return RH_JOURNAL_RUN(journal, "SELECT 1 FROM batch WHERE job = ? LIMIT 1", RH_INT(job));
}

bool rh_journal_oldest_batch(rh_journal *journal, int64_t job, rh_arena *arena, rh_batch_row *batch)
{
    *batch = (rh_batch_row){0};
    sqlite3_stmt *row = RH_JOURNAL_SELECT(journal,
                                          "SELECT id, load_ms, apart_first, apart_count, segments "
                                          "FROM batch WHERE job = ? ORDER BY id LIMIT 1",
                                          RH_INT(job));
    while (rh_journal_step(journal, row))
        *batch = (rh_batch_row){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                (uint32_t)rh_row_uint(row, 2), (uint32_t)rh_row_uint(row, 3),
                                rh_arena_copy(arena, rh_row_blob(row, 4))};
    return batch->id != 0;
}

rh_shipment_row *rh_journal_shipments(rh_journal *journal, int64_t batch, rh_arena *arena,
                                      size_t *count)
{
    rh_shipment_row *shipments = NULL;
    *count = 0;
    sqlite3_stmt *row = RH_JOURNAL_SELECT(
        journal,
        "SELECT id, (SELECT job FROM batch WHERE batch.id = ?1), token, database, name, rows, "
        "partitions, body_hash, row_id_column, load_time_column, sent_columns, blocks, records, "
        "endpoint, one_of_several, sent_ms, last_block, window_parts, window_seconds, "
        "window_views, definition, "
        "parts_stored, other_rows "
        "FROM shipment LEFT JOIN sending ON shipment = id WHERE batch = ?1 ORDER BY id",
        RH_INT(batch));
    while (rh_journal_step(journal, row)) {
        rh_shipment_row *shipment = RH_PUSH(shipments, *count);
        *shipment = (rh_shipment_row){
            .id = sqlite3_column_int64(row, 0),
            .batch = batch,
            .job = sqlite3_column_int64(row, 1),
            .database = rh_row_copy(row, 3, arena),
            .table = rh_row_copy(row, 4, arena),
            .rows = rh_row_uint(row, 5),
            .partitions = rh_row_uint(row, 6),
            .body_hash = rh_row_uint(row, 7),
            .row_id_column = rh_row_copy(row, 8, arena),
            .load_time_column = rh_row_copy(row, 9, arena),
            .sent_columns = rh_arena_copy(arena, rh_row_blob(row, 10)),
            .blocks = rh_arena_copy(arena, rh_row_blob(row, 11)),
            .records = rh_arena_copy(arena, rh_row_blob(row, 12)),
            .sending = {rh_row_copy(row, 13, arena), rh_row_uint(row, 14),
                        sqlite3_column_int64(row, 15), rh_row_uint(row, 16), rh_row_uint(row, 17),
                        rh_row_uint(row, 18), rh_row_uint(row, 19), rh_row_uint(row, 20),
                        rh_row_uint(row, 21), sqlite3_column_int64(row, 22)},
        };
        snprintf(shipment->token, sizeof shipment->token, "%s", rh_row_text(row, 2));
    }
    return shipments;
}

void rh_journal_return_batches(rh_journal *journal, int64_t job)
{
    rh_arena arena = {0};
    for (rh_batch_row batch; rh_journal_oldest_batch(journal, job, &arena, &batch);) {
        size_t count = 0;
        rh_shipment_row *shipments = rh_journal_shipments(journal, batch.id, &arena, &count);
        for (size_t i = 0; i < count; i++) {
            const rh_numbers records = rh_set_unpack(shipments[i].records);
            rh_journal_return_records(journal, job, &batch, records);
            rh_journal_retire(journal, &shipments[i], 0);
            free(records.items);
        }
        free(shipments);
    }
    rh_arena_free(&arena);
}
