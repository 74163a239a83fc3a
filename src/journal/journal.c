#include "journal/journal.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/files.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

/* A change to the tables below, or to anything packed in them, needs the next number and a
 * migration from this one. */
#define FORMAT_VERSION 1

static const char tables[] =
    /* A target answers to several keys: each of its URLs, and its database's UUID. */
    "CREATE TABLE target_key(key TEXT PRIMARY KEY, target INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE job(id INTEGER PRIMARY KEY AUTOINCREMENT, target INTEGER NOT NULL,"
    " target_name TEXT NOT NULL, command INTEGER NOT NULL, forced INTEGER NOT NULL,"
    " marker INTEGER NOT NULL, started INTEGER NOT NULL, state INTEGER NOT NULL DEFAULT 0,"
    " last_load_ms INTEGER NOT NULL DEFAULT 0, rejected INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE job_table(job INTEGER, database TEXT, name TEXT, uuid TEXT NOT NULL,"
    " was_empty INTEGER NOT NULL, row_id_column TEXT, job_id_column TEXT,"
    " rows INTEGER NOT NULL DEFAULT 0, parts_sent INTEGER NOT NULL DEFAULT 0,"
    " parts_stored INTEGER NOT NULL DEFAULT 0, PRIMARY KEY(job, database, name)) WITHOUT ROWID;"
    /* Each record before a file's cursor is stored, rejected, in a shipment or pending. */
    "CREATE TABLE file(id INTEGER PRIMARY KEY AUTOINCREMENT, target INTEGER NOT NULL,"
    " job INTEGER NOT NULL, last_job INTEGER NOT NULL, last_batch INTEGER NOT NULL,"
    " replaced_by INTEGER NOT NULL DEFAULT 0, queued INTEGER NOT NULL, name TEXT NOT NULL,"
    " identity TEXT NOT NULL, member TEXT NOT NULL, version TEXT, head INTEGER NOT NULL,"
    " hash INTEGER NOT NULL, cursor BLOB NOT NULL, complete INTEGER NOT NULL,"
    " item_files INTEGER NOT NULL, length INTEGER NOT NULL);"
    "CREATE INDEX file_by_identity ON file(identity, member);"
    "CREATE INDEX file_by_content ON file(target, head, length, hash);"
    /* A file as it was before a later job went on with it, for undoing that job. */
    "CREATE TABLE visit(file INTEGER, job INTEGER, head INTEGER NOT NULL, hash INTEGER NOT NULL,"
    " cursor BLOB NOT NULL, length INTEGER NOT NULL, PRIMARY KEY(file, job)) WITHOUT ROWID;"
    "CREATE TABLE pending(id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL,"
    " job INTEGER NOT NULL, taken_by INTEGER NOT NULL DEFAULT 0, kind INTEGER NOT NULL,"
    " detail INTEGER NOT NULL, segment BLOB NOT NULL);"
    "CREATE INDEX pending_by_file ON pending(file);"
    "CREATE TABLE batch(id INTEGER PRIMARY KEY AUTOINCREMENT, job INTEGER NOT NULL,"
    " load_ms INTEGER NOT NULL, apart_first INTEGER NOT NULL, apart_count INTEGER NOT NULL,"
    " segments BLOB NOT NULL);"
    "CREATE TABLE shipment(id INTEGER PRIMARY KEY, batch INTEGER NOT NULL, token TEXT NOT NULL,"
    " database TEXT NOT NULL, name TEXT NOT NULL, rows INTEGER NOT NULL,"
    " partitions INTEGER NOT NULL, body_hash INTEGER NOT NULL, row_id_column TEXT,"
    " load_time_column TEXT, sent_columns BLOB NOT NULL, blocks BLOB NOT NULL,"
    " records BLOB NOT NULL);"
    "CREATE INDEX shipment_by_batch ON shipment(batch);"
    /* A shipment with a row here may have reached the server. */
    "CREATE TABLE sending(shipment INTEGER PRIMARY KEY, endpoint TEXT NOT NULL,"
    " one_of_several INTEGER NOT NULL,"
    " sent_ms INTEGER NOT NULL, last_block INTEGER NOT NULL, window_parts INTEGER NOT NULL,"
    " window_seconds INTEGER NOT NULL, window_views INTEGER NOT NULL, definition INTEGER NOT NULL,"
    " parts_stored INTEGER NOT NULL, other_rows INTEGER NOT NULL);"
    /* Bytes at the end of a rejects file whose batch is not committed yet. */
    "CREATE TABLE rejects_tail(path TEXT PRIMARY KEY, inode INTEGER NOT NULL,"
    " start INTEGER NOT NULL, length INTEGER NOT NULL) WITHOUT ROWID;";

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} prepared;

struct rh_journal {
    sqlite3 *db;
    char *folder;
    pthread_mutex_t lock;
    prepared *statements;
    size_t statement_count;
    bool syncing;
    rh_err failure;
    double began, seconds;
};

char *rh_state_folder(const rh_settings *settings)
{
    if (settings->state)
        return rh_strdup(settings->state);
    const char *local = rh_settings_local_folder(settings);
    if (local)
        return rh_format("%s/rowhaul-state", local);
    const char *state_home = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state_home && *state_home)
        return rh_format("%s/rowhaul", state_home);
    return rh_format("%s/.local/state/rowhaul", home ? home : ".");
}

static bool check(rh_journal *journal, int code)
{
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !journal->failure.status)
        rh_err_set(&journal->failure, RH_IO,
                   "the journal in %s failed: %s. Check that folder's space and permissions, "
                   "then run the same command again",
                   journal->folder,
                   code == sqlite3_errcode(journal->db) ? sqlite3_errmsg(journal->db)
                                                        : sqlite3_errstr(code));
    return !journal->failure.status;
}

static void execute(rh_journal *journal, const char *sql)
{
    if (!journal->failure.status)
        check(journal, sqlite3_exec(journal->db, sql, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(rh_journal *journal, const char *sql)
{
    for (size_t i = 0; i < journal->statement_count; i++)
        if (journal->statements[i].sql == sql)
            return journal->statements[i].statement;
    sqlite3_stmt *statement = NULL;
    if (check(journal, sqlite3_prepare_v2(journal->db, sql, -1, &statement, NULL)))
        *RH_PUSH(journal->statements, journal->statement_count) = (prepared){sql, statement};
    return statement;
}

sqlite3_stmt *rh_journal_bind(rh_journal *journal, const char *sql, const rh_bound *values)
{
    sqlite3_stmt *statement = journal->failure.status ? NULL : prepare(journal, sql);
    for (int at = 1; statement && values && values->type; at++, values++) {
        const rh_str bytes = values->bytes;
        if (values->type == SQLITE_INTEGER)
            check(journal, sqlite3_bind_int64(statement, at, values->integer));
        else if (values->type == SQLITE_TEXT)
            check(journal, sqlite3_bind_text(statement, at, bytes.ptr, -1, SQLITE_STATIC));
        else
            check(journal, sqlite3_bind_blob64(statement, at, bytes.ptr, bytes.len, SQLITE_STATIC));
    }
    return statement;
}

bool rh_journal_step(rh_journal *journal, sqlite3_stmt *rows)
{
    if (!journal->failure.status) {
        const int code = sqlite3_step(rows);
        if (check(journal, code) && code == SQLITE_ROW)
            return true;
    }
    sqlite3_reset(rows);
    return false;
}

int64_t rh_journal_finish(rh_journal *journal, sqlite3_stmt *statement)
{
    if (!rh_journal_step(journal, statement))
        return sqlite3_column_count(statement) ? 0 : sqlite3_last_insert_rowid(journal->db);
    const int64_t first = sqlite3_column_int64(statement, 0);
    while (rh_journal_step(journal, statement)) {
    }
    return first;
}

static int64_t run_plain(rh_journal *journal, const char *sql)
{
    return rh_journal_finish(journal, rh_journal_bind(journal, sql, NULL));
}

void rh_journal_begin(rh_journal *journal, rh_journal_mode mode)
{
    pthread_mutex_lock(&journal->lock);
    journal->began = rh_monotonic_seconds();
    journal->failure.status = RH_OK;
    if (mode != RH_JOURNAL_READ && journal->syncing != (mode == RH_JOURNAL_SYNC)) {
        execute(journal,
                journal->syncing ? "PRAGMA synchronous=NORMAL" : "PRAGMA synchronous=FULL");
        journal->syncing ^= !journal->failure.status;
    }
    run_plain(journal, mode == RH_JOURNAL_READ ? "BEGIN" : "BEGIN IMMEDIATE");
}

rh_status rh_journal_end(rh_journal *journal, rh_err *err)
{
    run_plain(journal, "COMMIT");
    const rh_status status = journal->failure.status;
    if (status != RH_OK) {
        *err = journal->failure;
        sqlite3_exec(journal->db, "ROLLBACK", NULL, NULL, NULL);
    }
    journal->seconds += rh_monotonic_seconds() - journal->began;
    pthread_mutex_unlock(&journal->lock);
    return status;
}

bool rh_journal_sync(rh_journal *journal)
{
    sqlite3_file *log = NULL;
    return check(journal,
                 sqlite3_file_control(journal->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log)) &&
           check(journal, log->pMethods->xSync(log, SQLITE_SYNC_NORMAL));
}

static rh_status create_or_check_tables(rh_journal *journal, rh_err *err)
{
    rh_journal_begin(journal, RH_JOURNAL_WRITE);
    const int64_t version = run_plain(journal, "PRAGMA user_version");
    if (version == 0) {
        char *stamp = rh_format("PRAGMA user_version=%d", FORMAT_VERSION);
        execute(journal, tables);
        execute(journal, stamp);
        free(stamp);
    }
    RH_TRY(rh_journal_end(journal, err));
    if (version > FORMAT_VERSION)
        return rh_fail(err, RH_USAGE,
                       "the journal in %s has format %ld, and this rowhaul reads only up to %d: "
                       "upgrade rowhaul",
                       journal->folder, version, FORMAT_VERSION);
    return RH_OK;
}

static rh_status connect_database(rh_journal *journal, rh_err *err)
{
    /* SQLite does not wait for the lock that it needs to turn a new database into WAL mode. */
    char *path = rh_format("%s/journal.lock", journal->folder);
    int lock = -1;
    const rh_status locked = rh_lock_file(path, true, &lock, err);
    free(path);
    RH_TRY(locked);

    path = rh_format("%s/journal.sqlite", journal->folder);
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (check(journal, sqlite3_open_v2(path, &journal->db, flags, NULL)))
        sqlite3_busy_timeout(journal->db, 60 * 1000);
    free(path);
    execute(journal, "PRAGMA synchronous=NORMAL; PRAGMA journal_mode=WAL; PRAGMA secure_delete=0");
    *err = journal->failure;
    const rh_status status = err->status ? err->status : create_or_check_tables(journal, err);
    close(lock);
    return status;
}

rh_status rh_journal_open(const char *folder, bool create, rh_journal **journal, rh_err *err)
{
    *journal = NULL;
    char *path = rh_format("%s/journal.sqlite", folder);
    const bool exists = access(path, F_OK) == 0;
    free(path);
    if (!exists && !create)
        return RH_OK;
    RH_TRY(rh_make_folder(folder, err));
    char *real = realpath(folder, NULL);
    if (!real)
        return rh_fail(err, RH_IO, "cannot open %s: %s", folder, strerror(errno));

    rh_journal *opened = rh_alloc(1, sizeof *opened);
    opened->folder = real;
    pthread_mutex_init(&opened->lock, NULL);
    const rh_status status = connect_database(opened, err);
    if (status == RH_OK)
        *journal = opened;
    else
        rh_journal_close(opened);
    return status;
}

void rh_journal_close(rh_journal *journal)
{
    if (!journal)
        return;
    for (size_t i = 0; i < journal->statement_count; i++)
        sqlite3_finalize(journal->statements[i].statement);
    sqlite3_close(journal->db);
    pthread_mutex_destroy(&journal->lock);
    free(journal->statements);
    free(journal->folder);
    free(journal);
}

const char *rh_journal_folder(const rh_journal *journal)
{
    return journal->folder;
}

double rh_journal_seconds(rh_journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    const double seconds = journal->seconds;
    pthread_mutex_unlock(&journal->lock);
    return seconds;
}
