#include "journal/files.h"

#define SELECT_FILES                                                                               \
    "SELECT id, job, last_job, name, identity, member, version, cursor, hash, head, complete, "    \
    "item_files, queued, EXISTS (SELECT 1 FROM pending WHERE file = file.id AND NOT taken_by), "   \
    "EXISTS (SELECT 1 FROM batch WHERE batch.job = last_job AND batch.id <= last_batch) "          \
    "FROM file "

/* The id that the next batch will get. */
#define NEXT_BATCH "(SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'batch')"

static void read_files(rh_journal *journal, sqlite3_stmt *row, rh_file_rows *rows)
{
    while (rh_journal_step(journal, row)) {
        rh_str cursor = rh_row_blob(row, 7);
        *RH_PUSH(rows->items, rows->count) = (rh_file_row){
            .id = sqlite3_column_int64(row, 0),
            .job = sqlite3_column_int64(row, 1),
            .last_job = sqlite3_column_int64(row, 2),
            .name = rh_row_copy(row, 3, &rows->arena),
            .identity = rh_row_copy(row, 4, &rows->arena),
            .member = rh_row_copy(row, 5, &rows->arena),
            .version = rh_row_copy(row, 6, &rows->arena),
            .extent = {rh_cursor_take(&cursor), rh_row_uint(row, 8), rh_row_uint(row, 9),
                       rh_row_uint(row, 10), (uint32_t)rh_row_uint(row, 11)},
            .queued = rh_row_uint(row, 12),
            .has_pending = rh_row_uint(row, 13),
            .in_flight = rh_row_uint(row, 14),
        };
    }
}

void rh_file_rows_free(rh_file_rows *rows)
{
    free(rows->items);
    rh_arena_free(&rows->arena);
    *rows = (rh_file_rows){0};
}

int64_t rh_journal_last_file(rh_journal *journal, int64_t target)
{
    return RH_JOURNAL_RUN(
        journal,
        "SELECT (SELECT max(id) FROM file) FROM job WHERE target = ? AND last_load_ms LIMIT 1",
        RH_INT(target));
}

void rh_journal_file(rh_journal *journal, int64_t id, rh_file_rows *rows)
{
    read_files(journal, RH_JOURNAL_SELECT(journal, SELECT_FILES "WHERE id = ?", RH_INT(id)), rows);
}

static int compare_ids(const void *a, const void *b)
{
    const int64_t left = ((const rh_file_row *)a)->id, right = ((const rh_file_row *)b)->id;
    return (left > right) - (left < right);
}

void rh_journal_files_at(rh_journal *journal, int64_t target, const char *identity,
                         const char *version, rh_file_rows *rows)
{
    const size_t first = rows->count;
    read_files(journal,
               RH_JOURNAL_SELECT(
                   journal,
                   SELECT_FILES
                   "INDEXED BY file_by_identity WHERE identity = ? AND version = ? AND target = ? "
                   "AND NOT replaced_by AND NOT queued",
                   RH_TEXT(identity), RH_TEXT(version), RH_INT(target)),
               rows);
    /* ORDER BY would set up a sorter for every file, which is nearly always one row. */
    if (rows->count > first + 1)
        qsort(rows->items + first, rows->count - first, sizeof *rows->items, compare_ids);
}

uint64_t rh_journal_next_length(rh_journal *journal, int64_t target, uint64_t head, uint64_t after)
{
    return (uint64_t)RH_JOURNAL_RUN(
        journal, "SELECT min(length) FROM file WHERE target = ? AND head = ? AND length > ?",
        RH_INT(target), RH_INT(head), RH_INT(after));
}

#define WITH_CONTENT                                                                               \
    "WHERE target = ? AND head = ? AND length = ? AND hash = ? AND NOT replaced_by "
#define CONTENT(target, content)                                                                   \
    RH_INT(target), RH_INT((content).head), RH_INT((content).length), RH_INT((content).hash)

void rh_journal_copies_at(rh_journal *journal, int64_t target, rh_content content,
                          const char *identity, const char *member, rh_file_rows *rows)
{
    read_files(journal,
               RH_JOURNAL_SELECT(journal,
                                 SELECT_FILES "INDEXED BY file_by_identity " WITH_CONTENT
                                              "AND identity = ? AND member = ? ORDER BY id",
                                 CONTENT(target, content), RH_TEXT(identity), RH_TEXT(member)),
               rows);
}

void rh_journal_next_copy(rh_journal *journal, int64_t target, rh_content content, int64_t after,
                          rh_file_rows *rows)
{
    read_files(journal,
               RH_JOURNAL_SELECT(journal,
                                 SELECT_FILES WITH_CONTENT "AND id > ? ORDER BY id LIMIT 1",
                                 CONTENT(target, content), RH_INT(after)),
               rows);
}

void rh_journal_longer_files(rh_journal *journal, int64_t target, uint64_t head, uint64_t length,
                             rh_file_rows *rows)
{
    read_files(journal,
               RH_JOURNAL_SELECT(
                   journal, SELECT_FILES "WHERE target = ? AND head = ? AND length > ? ORDER BY id",
                   RH_INT(target), RH_INT(head), RH_INT(length)),
               rows);
}

bool rh_journal_job_has_length(rh_journal *journal, const rh_job *job, rh_content content)
{
    return RH_JOURNAL_RUN(
        journal,
        "SELECT 1 FROM file WHERE target = ? AND head = ? AND length = ? AND job = ? LIMIT 1",
        RH_INT(job->target), RH_INT(content.head), RH_INT(content.length), RH_INT(job->id));
}

void rh_journal_queued_files(rh_journal *journal, int64_t target, rh_file_rows *rows)
{
    /* Queue files have no head, which lets its index find them. */
    read_files(journal,
               RH_JOURNAL_SELECT(
                   journal, SELECT_FILES "WHERE head = 0 AND queued AND target = ? ORDER BY id",
                   RH_INT(target)),
               rows);
}

static void add_file(rh_journal *journal, const rh_job *job, rh_file_row *file, rh_str cursor)
{
    if (job->forced)
        RH_JOURNAL_RUN(journal,
                       "UPDATE file INDEXED BY file_by_identity SET replaced_by = ?1 WHERE "
                       "identity = ?2 AND member = ?3 AND "
                       "target = ?4 AND head = ?5 AND job != ?1 AND NOT replaced_by",
                       RH_INT(job->id), RH_TEXT(file->identity), RH_TEXT(file->member),
                       RH_INT(job->target), RH_INT(file->extent.head));
    file->id = RH_JOURNAL_RUN(
        journal,
        "INSERT INTO file(target, job, last_job, last_batch, queued, name, identity, member, "
        "version, head, hash, cursor, complete, item_files, length) "
        "VALUES (?1, ?2, ?2, " NEXT_BATCH ", ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)",
        RH_INT(job->target), RH_INT(job->id), RH_INT(file->queued), RH_TEXT(file->name),
        RH_TEXT(file->identity), RH_TEXT(file->member), RH_TEXT(file->version),
        RH_INT(file->extent.head), RH_INT(file->extent.hash), RH_BLOB(cursor),
        RH_INT(file->extent.complete), RH_INT(file->extent.item_files),
        RH_INT(file->extent.cursor.offset));
}

void rh_journal_save_file(rh_journal *journal, const rh_job *job, rh_file_row *file)
{
    rh_buf cursor = {0};
    rh_cursor_pack(&cursor, &file->extent.cursor);
    if (!file->id)
        add_file(journal, job, file, rh_buf_str(&cursor));
    else
        RH_JOURNAL_RUN(
            journal,
            "UPDATE file SET name = ?, identity = ?, member = ?, version = ?, head = ?, "
            "hash = ?, cursor = ?, complete = ?, item_files = ?, length = ? WHERE id = ?",
            RH_TEXT(file->name), RH_TEXT(file->identity), RH_TEXT(file->member),
            RH_TEXT(file->version), RH_INT(file->extent.head), RH_INT(file->extent.hash),
            RH_BLOB(rh_buf_str(&cursor)), RH_INT(file->extent.complete),
            RH_INT(file->extent.item_files), RH_INT(file->extent.cursor.offset), RH_INT(file->id));
    rh_buf_free(&cursor);
}

void rh_journal_touch_file(rh_journal *journal, const rh_job *job, int64_t file)
{
    RH_JOURNAL_RUN(
        journal,
        "INSERT OR IGNORE INTO visit SELECT id, ?2, head, hash, cursor, length FROM file "
        "WHERE id = ?1 AND job != ?2",
        RH_INT(file), RH_INT(job->id));
    RH_JOURNAL_RUN(journal,
                   "UPDATE file SET last_job = ?, last_batch = " NEXT_BATCH " WHERE id = ?",
                   RH_INT(job->id), RH_INT(file));
}

void rh_journal_forget_file(rh_journal *journal, int64_t file)
{
    RH_JOURNAL_RUN(journal, "DELETE FROM pending WHERE file = ?", RH_INT(file));
    RH_JOURNAL_RUN(journal, "DELETE FROM visit WHERE file = ?", RH_INT(file));
    RH_JOURNAL_RUN(journal, "DELETE FROM file WHERE id = ?", RH_INT(file));
}

void rh_journal_add_pending(rh_journal *journal, int64_t job, const rh_pending *pending)
{
    rh_buf segment = {0};
    rh_segment_pack(&segment, &pending->segment);
    RH_JOURNAL_RUN(journal,
                   "INSERT INTO pending(file, job, kind, detail, segment) VALUES (?, ?, ?, ?, ?)",
                   RH_INT(pending->segment.file), RH_INT(job), RH_INT(pending->kind),
                   RH_INT(pending->detail), RH_BLOB(rh_buf_str(&segment)));
    rh_buf_free(&segment);
}

static int compare_places(const void *a, const void *b)
{
    const uint64_t left = ((const rh_pending *)a)->segment.start.offset;
    const uint64_t right = ((const rh_pending *)b)->segment.start.offset;
    return (left > right) - (left < right);
}

rh_pending *rh_journal_pendings(rh_journal *journal, int64_t file, size_t *count)
{
    rh_pending *pendings = NULL;
    *count = 0;
    sqlite3_stmt *row = RH_JOURNAL_SELECT(
        journal, "SELECT id, kind, detail, segment FROM pending WHERE file = ? AND NOT taken_by",
        RH_INT(file));
    while (rh_journal_step(journal, row)) {
        rh_str segment = rh_row_blob(row, 3);
        *RH_PUSH(pendings, *count) = (rh_pending){
            .id = sqlite3_column_int64(row, 0),
            .kind = (rh_pending_kind)rh_row_uint(row, 1),
            .detail = rh_row_uint(row, 2),
            .segment = rh_segment_take(&segment),
        };
    }
    if (pendings)
        qsort(pendings, *count, sizeof *pendings, compare_places);
    return pendings;
}

bool rh_journal_has_due(rh_journal *journal, int64_t file, uint64_t filters)
{
    return RH_JOURNAL_RUN(journal,
                          "SELECT 1 FROM pending WHERE file = ? AND NOT taken_by AND "
                          "NOT (kind = ? AND detail = ?) LIMIT 1",
                          RH_INT(file), RH_INT(RH_PENDING_FILTERED), RH_INT(filters));
}

void rh_journal_take_pending(rh_journal *journal, int64_t job, int64_t pending)
{
    /* Another job's is kept, so that undoing this job can give it back. */
    RH_JOURNAL_RUN(journal, "DELETE FROM pending WHERE id = ? AND job = ?", RH_INT(pending),
                   RH_INT(job));
    RH_JOURNAL_RUN(journal, "UPDATE pending SET taken_by = ? WHERE id = ?", RH_INT(job),
                   RH_INT(pending));
}
