#include "job/send/delivery.h"

#include "base/clock.h"
#include "base/error.h"
#include "clickhouse/doubt.h"
#include "clickhouse/drift.h"
#include "job/build/body.h"
#include "job/build/commit.h"
#include "job/send/rebuild.h"
#include "job/send/repair.h"
#include "wire/wire.h"

typedef enum {
    STEP_SEND,   /* nothing of it is stored */
    STEP_SETTLE, /* some of it may be */
    STEP_RESEND, /* some may be, and the server will drop that */
    STEP_DONE,
    STEP_GIVE_UP, /* the run is stopping */
} step;

typedef struct {
    rh_run *run;
    rh_shipment *shipment;
    rh_reply reply; /* to the last attempt */
    rh_backoff backoff;
    bool can_resend, refused; /* as in rh_doubt */
    bool token_may_lie;       /* as in rh_verdict */
    bool in_doubt;            /* and counted as such in the run */
} delivery;

static void set_in_doubt(delivery *d, bool in_doubt)
{
    if (d->in_doubt != in_doubt)
        d->run->doubts += in_doubt ? 1 : (unsigned)-1;
    d->in_doubt = in_doubt;
}

static void count_stored(rh_run *run, const rh_shipment *shipment, rh_str records, uint64_t rows)
{
    const rh_stretch *stretch = NULL;
    uint64_t run_of_rows = 0;
    for (rh_set_reader set = {.packed = records}; rh_set_next_run(&set);) {
        for (uint32_t at = set.start; at < set.end;) {
            if (!stretch || at - stretch->segment.first >= stretch->segment.count) {
                if (stretch)
                    rh_ledger_count_file(&run->ledger, stretch->file->number,
                                         (rh_counts){.inserted = run_of_rows},
                                         -(int64_t)run_of_rows);
                stretch = rh_batch_stretch_of(shipment->batch, at);
                run_of_rows = 0;
            }
            const uint32_t end = RH_MIN(set.end, stretch->segment.first + stretch->segment.count);
            run_of_rows += end - at;
            at = end;
        }
    }
    if (stretch)
        rh_ledger_count_file(&run->ledger, stretch->file->number,
                             (rh_counts){.inserted = run_of_rows}, -(int64_t)run_of_rows);
    char *table = rh_format("%s.%s", shipment->row.database, shipment->row.table);
    rh_ledger_count_table(&run->ledger, table, (rh_counts){.inserted = rows}, 1);
    rh_log(&run->settings.log, RH_LOG_INFO, "stored %lu rows in %s", rows, table);
    free(table);
}

/* While the job has other shipments, the next of them to be announced or the last to be stored
 * syncs for this one. Till then a power cut leaves it in doubt, as it does those in flight. */
static bool retire_stored(rh_run *run, const rh_shipment_row *row)
{
    rh_journal_begin(run->journal, RH_JOURNAL_WRITE);
    rh_journal_retire(run->journal, row, row->rows);
    const bool last = !rh_journal_has_batches(run->journal, row->job);
    if (!rh_run_end_transaction(run))
        return false;
    if (last) {
        rh_journal_begin(run->journal, RH_JOURNAL_READ);
        rh_journal_sync(run->journal);
        rh_run_end_transaction(run);
    }
    return true;
}

static step finish_stored(delivery *d)
{
    const rh_shipment *shipment = d->shipment;
    const rh_shipment_row *row = &shipment->row;
    /* If this cannot be written, the next run finds the shipment in doubt, and counts it. */
    if (!retire_stored(d->run, row))
        return STEP_DONE;
    count_stored(d->run, shipment, row->records, row->rows);
    d->run->schema_changes = 0;
    if (!shipment->batch->recovered)
        rh_view_count(d->run, shipment->batch->view, shipment->form->table,
                      (rh_stored){RH_MAX(row->partitions, 1), row->rows});
    return STEP_DONE;
}

/* False if the run must stop instead; `cause` is then its reason. */
static bool wait_to_retry(delivery *d, const rh_err *cause)
{
    rh_err err = *cause;
    if (rh_backoff_wait(&d->backoff, &d->reply, &err))
        return true;
    rh_run_fail(d->run, &err);
    return false;
}

static bool wait_for_rate(rh_run *run, uint64_t rows)
{
    if (!run->settings.rate)
        return true;
    const double now = rh_monotonic_seconds();
    pthread_mutex_lock(&run->lock);
    const double start = RH_MAX(run->next_send, now);
    run->next_send = start + (double)rows / (double)run->settings.rate;
    pthread_mutex_unlock(&run->lock);
    return start <= now || rh_run_pause(run, start - now);
}

/* A view misses the rows of inserts that were settled after it was described, or sent under another
 * view. Too few other rows would hide rows that a crash dropped, so the most ever known count. */
static int64_t most_other_rows(rh_run *run, const rh_shipment_row *row, int64_t seen)
{
    rh_buf key = {0};
    rh_buf_printf(&key, "%ld %zu %s%s", row->job, strlen(row->database), row->database, row->table);
    pthread_mutex_lock(&run->lock);
    const uint32_t known = run->counted_tables.count;
    const uint32_t number = rh_dict_add(&run->counted_tables, rh_buf_str(&key));
    if (number == known) {
        run->other_rows = rh_grow(run->other_rows, known, sizeof *run->other_rows);
        run->other_rows[number] = INT64_MIN;
    }
    const int64_t most = run->other_rows[number] = RH_MAX(run->other_rows[number], seen);
    pthread_mutex_unlock(&run->lock);
    rh_buf_free(&key);
    return most;
}

/* In a transaction. The view may have seen rows that are in flight, which the journal does not
 * count yet; so beside those, what was known before is better. */
static int64_t other_rows_now(rh_run *run, const rh_shipment_row *row, uint64_t table_rows)
{
    const int64_t seen = (int64_t)(table_rows - rh_journal_rows_stored(run->journal, row));
    const int64_t known =
        most_other_rows(run, row, rh_journal_has_sendings(run->journal, row) ? INT64_MIN : seen);
    return known == INT64_MIN ? seen : known;
}

/* Puts the attempt on disk before it is made. None starts while another is in doubt: it would use
 * up the deduplication window that the other may need. */
static bool announce(delivery *d)
{
    rh_run *run = d->run;
    rh_shipment *shipment = d->shipment;
    const rh_table *table = shipment->form->table;
    const rh_table_facts facts = rh_catalog_facts(table);
    uint64_t last_block = facts.last_block;
    if (rh_server_endpoint_count(run->server) > 1)
        last_block = UINT64_MAX;
    const rh_stored since = rh_view_count(run, shipment->batch->view, table, (rh_stored){0});
    if (last_block != UINT64_MAX)
        last_block += since.parts;

    while (!run->stop_sending) {
        if (run->doubts) {
            rh_sleep(0.01);
            continue;
        }
        rh_journal_begin(run->journal, RH_JOURNAL_SYNC);
        const bool clear = !run->doubts;
        if (clear) {
            shipment->row.sending = (rh_sending){
                .endpoint =
                    rh_server_endpoint_name(run->server, rh_server_pick_endpoint(run->server)),
                .one_of_several = rh_server_endpoint_count(run->server) > 1,
                .sent_ms = rh_wall_milliseconds(),
                .last_block = last_block,
                .window_parts = facts.window.parts,
                .window_seconds = facts.window.seconds,
                .window_views = facts.window.views,
                .definition = facts.definition,
                .other_rows = facts.rows == UINT64_MAX
                                  ? INT64_MIN
                                  : other_rows_now(run, &shipment->row, facts.rows + since.rows)};
            rh_journal_mark_sent(run->journal, &shipment->row);
        }
        if (!rh_run_end_transaction(run))
            shipment->row.sending.endpoint = NULL;
        else if (clear)
            return true;
    }
    return false;
}

static bool retract(delivery *d)
{
    rh_journal_begin(d->run->journal, RH_JOURNAL_SYNC);
    rh_journal_mark_unsent(d->run->journal, &d->shipment->row);
    set_in_doubt(d, false);
    d->can_resend = true;
    d->refused = false;
    return rh_run_end_transaction(d->run);
}

/* RH_ANY_ENDPOINT if it is not among this run's. One that was alone, and is, may have changed
 * its address. */
static int endpoint_of(const delivery *d)
{
    const rh_server *server = d->run->server;
    const int count = rh_server_endpoint_count(server);
    for (int i = 0; i < count; i++)
        if (strcmp(rh_server_endpoint_name(server, i), d->shipment->row.sending.endpoint) == 0)
            return i;
    return count == 1 && !d->shipment->row.sending.one_of_several ? 0 : RH_ANY_ENDPOINT;
}

static rh_status find_drift(const delivery *d, const char **column, rh_err *err)
{
    const rh_insert_form *form = d->shipment->form;
    const rh_server_checks checks = form->selects || rh_format_is_text(form->format)
                                        ? RH_CHECKS_NOTHING
                                    : form->format == RH_FORMAT_NATIVE ? RH_CHECKS_ALL_BUT_ENUMS
                                                                       : RH_CHECKS_TYPES;
    return rh_find_drift(d->run->server, endpoint_of(d), form->table, checks, column, err);
}

/* Else the reply says why it was not sent. */
static bool types_still_fit(delivery *d)
{
    const char *column;
    d->reply = (rh_reply){.outcome = RH_INSERT_RETRY};
    if (find_drift(d, &column, &d->reply.error) != RH_OK)
        return false;
    if (column) {
        d->reply.outcome = RH_INSERT_SCHEMA_CHANGED;
        rh_err_set(&d->reply.error, RH_SERVER, "the type of %s in %s has changed", column,
                   d->shipment->form->table->full_name);
    }
    return !column;
}

/* To be freed. */
static char *describe_rows(const rh_shipment *shipment)
{
    const rh_shipment_row *row = &shipment->row;
    rh_set_reader set = {.packed = row->records};
    rh_set_next_run(&set);
    const rh_stretch *first = rh_batch_stretch_of(shipment->batch, set.start);
    return rh_format("%lu rows for %s.%s, from %s:%lu on", row->rows, row->database, row->table,
                     first->file->row.name, first->segment.start.line);
}

/* An ALTER may have come in the moment between the look before the insert and its start. */
static void warn_of_drift(const delivery *d)
{
    const char *column;
    rh_err err;
    if (find_drift(d, &column, &err) != RH_OK || !column)
        return;
    char *rows = describe_rows(d->shipment);
    rh_log(&d->run->settings.log, RH_LOG_WARN,
           "the type of %s changed while an insert was on its way: check that column in its %s",
           column, rows);
    free(rows);
}

static void attempt(delivery *d)
{
    if (!types_still_fit(d))
        return;
    rh_run *run = d->run;
    rh_shipment *shipment = d->shipment;
    rh_shipment_merge(run, shipment);
    const rh_wire_dialect dialect =
        rh_wire_dialect_of(shipment->form->format, rh_server_version_of(shipment->form->table));
    const rh_insert insert = {
        .endpoint = endpoint_of(d),
        .statement = shipment->form->statement,
        .format = dialect.name,
        .format_settings = dialect.settings,
        .token = shipment->row.token,
        .body = shipment->body.slices,
        .body_count = shipment->body.count,
        .maker = rh_shipment_slice_maker(shipment),
        .compressed = run->compress,
        .rows = shipment->row.rows,
        .partitions = shipment->row.partitions,
        .atomic = rh_catalog_facts(shipment->form->table).atomic,
    };
    rh_server_insert(run->server, &insert, &d->reply);
    if (d->reply.outcome == RH_INSERT_STORED)
        warn_of_drift(d);
    rh_counters counters = {.retries = d->backoff.failures != 0};
    for (size_t i = 0; i < insert.body_count; i++)
        counters.bytes_sent += insert.body[i].len;
    rh_ledger_add_counters(&run->ledger, &counters);
}

static step stop_in_doubt(delivery *d, const char *cause)
{
    char *rows = describe_rows(d->shipment);
    rh_err err;
    rh_err_set(&err, RH_STOPPED, "batch %s of job %ld is in doubt: %s. %s", d->shipment->row.token,
               d->shipment->row.job, rows, cause);
    rh_run_fail(d->run, &err);
    free(rows);
    return STEP_GIVE_UP;
}

static step after_lost_reply(delivery *d)
{
    set_in_doubt(d, true);
    if (d->reply.lasting)
        return stop_in_doubt(d, d->reply.error.message);
    return wait_to_retry(d, &d->reply.error) ? STEP_SETTLE : STEP_GIVE_UP;
}

static step send_afresh(delivery *d)
{
    if (!wait_for_rate(d->run, d->shipment->row.rows) || !announce(d))
        return STEP_GIVE_UP;
    attempt(d);
    const rh_insert_outcome outcome = d->reply.outcome;
    if (outcome == RH_INSERT_STORED)
        return finish_stored(d);
    if (outcome == RH_INSERT_IN_DOUBT)
        return after_lost_reply(d);
    if (!retract(d))
        return STEP_GIVE_UP;
    if (outcome == RH_INSERT_RETRY)
        return wait_to_retry(d, &d->reply.error) ? STEP_SEND : STEP_GIVE_UP;
    rh_backoff_end(&d->backoff);
    if (outcome == RH_INSERT_FAILED) {
        rh_run_fail(d->run, &d->reply.error);
        return STEP_GIVE_UP;
    }
    return rh_repair(d->run, d->shipment, &d->reply) ? STEP_DONE : STEP_GIVE_UP;
}

static void count_settled(const delivery *d)
{
    rh_ledger_add_counters(&d->run->ledger, &(rh_counters){.doubts_settled = 1});
}

static step follow_the_user(delivery *d, const char *remedy);

/* How many rows the table lacks for this shipment and all before it to be stored. */
static rh_status count_missing(const delivery *d, int64_t *missing, rh_err *err)
{
    rh_run *run = d->run;
    const rh_shipment_row *row = &d->shipment->row;
    *missing = 0;
    if (!d->token_may_lie || row->sending.other_rows == INT64_MIN)
        return RH_OK;
    rh_journal_begin(run->journal, RH_JOURNAL_READ);
    const uint64_t own = rh_journal_rows_stored(run->journal, row) + row->rows;
    RH_TRY(rh_journal_end(run->journal, err));
    rh_catalog *catalog = rh_catalog_new_at(run->server, endpoint_of(d));
    const rh_table *table = NULL;
    const rh_status status = rh_catalog_find(catalog, row->database, row->table, &table, err);
    if (table && rh_catalog_facts(table).rows != UINT64_MAX)
        *missing = row->sending.other_rows + (int64_t)(own - rh_catalog_facts(table).rows);
    rh_catalog_free(catalog);
    return status;
}

/* One at a time, so that the last of those in doubt at a crash counts with all the others. */
static step finish_resent(delivery *d)
{
    int64_t missing;
    rh_err err;
    pthread_mutex_lock(&d->run->counting);
    const rh_status status = count_missing(d, &missing, &err);
    const bool stored = status == RH_OK && missing <= 0;
    if (stored) {
        count_settled(d);
        finish_stored(d);
    }
    pthread_mutex_unlock(&d->run->counting);
    if (stored)
        return STEP_DONE;
    if (status != RH_OK)
        return wait_to_retry(d, &err) ? STEP_SETTLE : STEP_GIVE_UP;
    char *remedy = rh_format(
        "After a restart of the server, the table has %ld rows fewer than were acknowledged. "
        "Unless they were deleted, a crash made it drop rows of this batch, or of one sent "
        "beside it, as duplicates. A `_uuid` column prevents this.",
        missing);
    const step next = follow_the_user(d, remedy);
    free(remedy);
    return next;
}

/* Whatever this attempt keeps or not, the first one's fate is still unknown. */
static step send_again(delivery *d)
{
    attempt(d);
    switch (d->reply.outcome) {
    case RH_INSERT_STORED:
        return finish_resent(d);
    case RH_INSERT_IN_DOUBT:
    case RH_INSERT_RETRY:
        return after_lost_reply(d);
    case RH_INSERT_FAILED:
        return stop_in_doubt(d, d->reply.error.message);
    default:
        d->can_resend = false;
        d->refused = d->reply.outcome == RH_INSERT_ROWS_REFUSED;
        return STEP_SETTLE;
    }
}

/* `present` are the records of the batch that are stored. */
static step load_the_rest(delivery *d, rh_numbers present)
{
    rh_shipment *shipment = d->shipment;
    rh_numbers missing = rh_set_unpack(shipment->row.records);
    rh_numbers_remove(&missing, present);
    step next = STEP_DONE;
    if (!missing.count) {
        next = finish_stored(d);
    } else if (missing.count == shipment->row.rows && !shipment->batch->recovered &&
               !d->token_may_lie) {
        next = retract(d) ? STEP_SEND : STEP_GIVE_UP;
    } else {
        rh_numbers stored = rh_set_unpack(shipment->row.records);
        rh_numbers_remove(&stored, missing);
        set_in_doubt(d, false);
        rh_buf packed = rh_numbers_pack(stored, 0);
        if (!rh_load_again(d->run, shipment, missing))
            next = STEP_GIVE_UP;
        else if (stored.count)
            count_stored(d->run, shipment, rh_buf_str(&packed), stored.count);
        rh_buf_free(&packed);
        free(stored.items);
    }
    free(missing.items);
    return next;
}

static step follow_the_user(delivery *d, const char *remedy)
{
    const rh_shipment_row *row = &d->shipment->row;
    const int choice = d->run->settings.in_doubt;
    if (choice == RH_DOUBT_STOP) {
        char *cause = rh_format("%s Look in the table, then run again with --in-doubt resend or "
                                "--in-doubt skip",
                                remedy);
        stop_in_doubt(d, cause);
        free(cause);
        return STEP_GIVE_UP;
    }
    rh_log(&d->run->settings.log, RH_LOG_WARN,
           "batch %s (%lu rows for %s.%s) is in doubt, and is %s", row->token, row->rows,
           row->database, row->table,
           choice == RH_DOUBT_SKIP ? "skipped: its rows may be missing"
                                   : "sent again: its rows may be doubled");
    if (choice == RH_DOUBT_RESEND)
        return load_the_rest(d, (rh_numbers){0});
    rh_commit_retirement(d->run, &(rh_retirement){.shipment = d->shipment});
    return STEP_DONE;
}

static rh_status ask_the_server(delivery *d, rh_verdict *verdict, rh_err *err)
{
    rh_run *run = d->run;
    const rh_shipment_row *row = &d->shipment->row;
    const rh_batch *batch = d->shipment->batch;
    rh_doubt doubt = {
        .endpoint = endpoint_of(d),
        .database = row->database,
        .table = row->table,
        .token = row->token,
        .batch = {batch->row.load_ms, batch->job->marker},
        .first_sent_ms = row->sending.sent_ms,
        .rows = row->rows,
        .partitions = row->partitions,
        .last_block_before = row->sending.last_block,
        .window_before = {row->sending.window_parts, row->sending.window_seconds,
                          row->sending.window_views},
        .statement = d->shipment->form ? d->shipment->form->statement : NULL,
        .row_id_column = row->row_id_column,
        .load_time_column = row->load_time_column,
        .can_resend = d->can_resend,
        .refused = d->refused,
        .definition_before = row->sending.definition,
    };
    if (doubt.endpoint == RH_ANY_ENDPOINT)
        return rh_fail(err, RH_USAGE, "batch %s is in doubt at %s: add that --url to settle it",
                       row->token, row->sending.endpoint);
    rh_journal_begin(run->journal, RH_JOURNAL_READ);
    doubt.own_parts_since = rh_journal_parts_since(run->journal, row);
    if (rh_journal_end(run->journal, err) != RH_OK)
        return RH_IO;
    const rh_str columns = row->sent_columns;
    for (const char *name = columns.ptr; name < columns.ptr + columns.len; name += strlen(name) + 1)
        *RH_PUSH(doubt.sent_columns.items, doubt.sent_columns.count) = name;
    const rh_numbers records = rh_set_unpack(row->records);
    doubt.records = records.items;
    const rh_status status = rh_doubt_settle(run->server, &doubt, verdict, err);
    free(records.items);
    free(doubt.sent_columns.items);
    return status;
}

static step act_on(delivery *d, const rh_verdict *verdict)
{
    d->token_may_lie |= verdict->token_may_lie;
    if (verdict->kind == RH_VERDICT_UNKNOWN)
        return follow_the_user(d, verdict->remedy);
    if (verdict->kind == RH_VERDICT_RESEND && !d->shipment->form) {
        /* Rebuilding takes time, in which the window moves on: ask again. */
        d->can_resend = rh_rebuild_shipment(d->run, d->shipment);
        return d->run->stop_sending ? STEP_GIVE_UP : STEP_SETTLE;
    }
    if (verdict->kind == RH_VERDICT_RESEND)
        return STEP_RESEND;
    count_settled(d);
    if (verdict->kind == RH_VERDICT_STORED)
        return finish_stored(d);
    const rh_numbers present = {(uint32_t *)(void *)verdict->present.data,
                                verdict->present.len / sizeof(uint32_t)};
    return load_the_rest(d, verdict->kind == RH_VERDICT_COUNTED ? present : (rh_numbers){0});
}

static step settle(delivery *d)
{
    set_in_doubt(d, true);
    rh_verdict verdict = {0};
    rh_err err;
    const rh_status status = ask_the_server(d, &verdict, &err);
    step next = STEP_GIVE_UP;
    if (status == RH_OK)
        next = act_on(d, &verdict);
    else if (status != RH_UNREACHABLE && status != RH_SERVER)
        rh_run_fail(d->run, &err);
    else if (wait_to_retry(d, &err))
        next = STEP_SETTLE;
    rh_buf_free(&verdict.present);
    return next;
}

void rh_deliver(rh_run *run, rh_shipment *shipment)
{
    delivery d = {.run = run,
                  .shipment = shipment,
                  .backoff = {.server = run->server, .patience = rh_run_patience(run)},
                  .can_resend = true};
    step next = shipment->row.sending.endpoint ? STEP_SETTLE : STEP_SEND;
    if (next == STEP_SETTLE)
        most_other_rows(run, &shipment->row, shipment->row.sending.other_rows);
    while (next != STEP_DONE && next != STEP_GIVE_UP)
        next = next == STEP_SEND     ? send_afresh(&d)
               : next == STEP_SETTLE ? settle(&d)
                                     : send_again(&d);
    if (next == STEP_GIVE_UP)
        rh_abandon_shipment(run, shipment);
    set_in_doubt(&d, false);
    rh_backoff_end(&d.backoff);
}
