#include <rowhaul/load.h>

#include "base/error.h"
#include "base/sql.h"
#include "clickhouse/doubt.h"
#include "journal/claims.h"
#include "journal/shipments.h"

#include <unistd.h>

typedef struct {
    const rh_settings *settings;
    rh_journal *journal;
    rh_server *server;
    rh_catalog *catalog;
    rh_job job;
    rh_arena arena;
    rh_job_table *tables;
    size_t table_count;
    rh_undo_step *steps;
    size_t step_count;
} undo;

static rh_status read_job(undo *u, int64_t id, rh_err *err)
{
    rh_journal_begin(u->journal, RH_JOURNAL_READ);
    rh_journal_job(u->journal, id, &u->job);
    const int64_t successor = rh_journal_successor(u->journal, id);
    free(u->tables);
    u->tables = rh_journal_job_tables(u->journal, id, &u->arena, &u->table_count);
    RH_TRY(rh_journal_end(u->journal, err));
    if (!u->job.id)
        return rh_fail(err, RH_USAGE, "the journal in %s has no job %ld: see `rowhaul status`",
                       rh_journal_folder(u->journal), id);
    if (u->job.state == RH_JOB_UNDONE)
        return rh_fail(err, RH_USAGE, "job %ld is already undone", id);
    if (rh_job_is_running(u->journal, id))
        return rh_fail(err, RH_STOPPED, "job %ld is still running: stop it first", id);
    if (successor)
        return rh_fail(err, RH_STOPPED,
                       "job %ld went on with files of job %ld: undo that one first", successor, id);
    return RH_OK;
}

static rh_status query_number(undo *u, rh_buf *sql, uint64_t *number, rh_err *err)
{
    rh_buf reply = {0};
    const rh_status status =
        rh_server_query(u->server, RH_ANY_ENDPOINT, rh_buf_text(sql), "TSV", &reply, err);
    *number = strtoull(rh_buf_text(&reply), NULL, 10);
    rh_buf_free(&reply);
    rh_buf_free(sql);
    return status;
}

static rh_status count_rows(undo *u, const rh_table *table, const char *condition, uint64_t *rows,
                            rh_err *err)
{
    rh_buf sql = {0};
    rh_buf_add_text(&sql, "SELECT count() FROM ");
    rh_sql_add_table(&sql, table->database, table->name);
    rh_buf_printf(&sql, " WHERE %s", condition);
    return query_number(u, &sql, rows, err);
}

static rh_status check_table(const undo *u, const rh_job_table *then, const rh_table *now,
                             rh_err *err)
{
    if (!now || strcmp(now->uuid, then->uuid) != 0)
        return rh_fail(err, RH_STOPPED,
                       "%s.%s here is not the table that job %ld wrote to: it was dropped, or "
                       "--url names another server",
                       then->database, then->name, u->job.id);
    if (!then->row_id_column && !then->job_id_column)
        return rh_fail(err, RH_STOPPED,
                       "the rows of job %ld cannot be told from others in %s. That takes a `_uuid` "
                       "column, or one filled by --map COLUMN=job_id()",
                       u->job.id, now->full_name);
    const rh_str engine = rh_str_of(now->engine);
    if (!rh_str_equal(engine, RH_STR("MergeTree")) &&
        !rh_str_equal(engine, RH_STR("ReplicatedMergeTree")) &&
        !rh_str_equal(engine, RH_STR("SharedMergeTree")))
        return rh_fail(
            err, RH_STOPPED,
            "%s is a %s table, where a DELETE cannot take back exactly what was inserted",
            now->full_name, now->engine);
    return RH_OK;
}

static rh_status plan_step(undo *u, const rh_job_table *then, rh_err *err)
{
    const rh_table *table = NULL;
    RH_TRY(rh_catalog_find(u->catalog, then->database, then->name, &table, err));
    RH_TRY(check_table(u, then, table, err));
    rh_buf sql = {0};
    rh_buf_add_text(&sql, "DELETE FROM ");
    rh_sql_add_table(&sql, table->database, table->name);
    rh_buf_add_text(&sql, " WHERE ");
    const size_t condition = sql.len;
    if (then->row_id_column) {
        rh_sql_add_job_condition(&sql, then->row_id_column, u->job.marker);
    } else {
        rh_sql_add_identifier(&sql, then->job_id_column);
        rh_buf_printf(&sql, " = '%ld'", u->job.id);
    }
    const char *statement = rh_arena_copy(&u->arena, rh_buf_str(&sql)).ptr;
    rh_buf_free(&sql);

    uint64_t rows = 0;
    RH_TRY(count_rows(u, table, statement + condition, &rows, err));
    /* Every journal numbers its jobs from 1. */
    if (!then->row_id_column && rows > then->rows)
        return rh_fail(err, RH_STOPPED,
                       "%s has %lu rows marked as job %ld, which stored only %lu: some may be "
                       "another machine's",
                       table->full_name, rows, u->job.id, then->rows);
    *RH_PUSH(u->steps, u->step_count) = (rh_undo_step){table->full_name, rows, statement};
    if (!rh_catalog_facts(table).atomic)
        rh_log(&u->settings->log, RH_LOG_WARN,
               "%s feeds materialized views; what they made of these rows stays", table->full_name);
    return RH_OK;
}

static rh_status plan(undo *u, rh_err *err)
{
    RH_TRY(rh_server_open(u->settings, &u->server, err));
    if (rh_server_endpoint_count(u->server) > 1)
        return rh_fail(err, RH_USAGE, "undo takes one --url: that of a replica with all the rows");
    u->catalog = rh_catalog_new(u->server);
    for (const rh_job_table *table = u->tables; table && table < u->tables + u->table_count;
         table++)
        if (!table->row_id_column || *table->row_id_column)
            RH_TRY(plan_step(u, table, err));
    return RH_OK;
}

static rh_status forget_job(undo *u, rh_err *err)
{
    rh_journal_begin(u->journal, RH_JOURNAL_SYNC);
    rh_journal_return_batches(u->journal, u->job.id);
    rh_journal_undo(u->journal, u->job.id);
    return rh_journal_end(u->journal, err);
}

rh_status rh_undo(const rh_config *config, uint64_t job, bool confirmed,
                  void (*visit)(void *context, const rh_undo_step *step), void *context,
                  rh_err *err)
{
    undo u = {.settings = rh_config_settings(config)};
    RH_TRY(rh_settings_check(u.settings, err));
    char *folder = rh_state_folder(u.settings);
    rh_status status = rh_journal_open(folder, false, &u.journal, err);
    if (status == RH_OK && !u.journal)
        status = rh_fail(
            err, RH_USAGE,
            "there is no journal in %s: give the --url, --local or --state of the load", folder);
    free(folder);

    /* Once to learn the target, and again when no run can start on it. */
    int turn = -1;
    if (status == RH_OK)
        status = read_job(&u, (int64_t)job, err);
    if (status == RH_OK)
        status = rh_claim_start(u.journal, u.job.target, &turn, err);
    if (status == RH_OK)
        status = read_job(&u, (int64_t)job, err);
    if (status == RH_OK)
        status = plan(&u, err);
    for (size_t i = 0; status == RH_OK && i < u.step_count; i++) {
        visit(context, &u.steps[i]);
        if (confirmed)
            status =
                rh_server_query(u.server, RH_ANY_ENDPOINT, u.steps[i].statement, "TSV", NULL, err);
    }
    if (status == RH_OK && confirmed)
        status = forget_job(&u, err);

    if (turn >= 0)
        close(turn);
    if (u.catalog)
        rh_catalog_free(u.catalog);
    if (u.server)
        rh_server_close(u.server);
    rh_journal_close(u.journal);
    rh_arena_free(&u.arena);
    free(u.tables);
    free(u.steps);
    return status;
}
