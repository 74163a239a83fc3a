/* The journal's database. Everything happens between rh_journal_begin and rh_journal_end, which
 * keep other threads out; the first failure in between turns the later steps into no-ops, and is
 * what rh_journal_end returns. */
#pragma once

#include "base/buf.h"
#include "config/settings.h"

#include <sqlite3.h>

typedef struct rh_journal rh_journal;

/* --state, else inside the embedded engine's folder, else the user's. To be freed. */
char *rh_state_folder(const rh_settings *settings);

/* Makes the folder and the journal if `create`; else *journal is NULL when there is none. */
RH_MUST_USE rh_status rh_journal_open(const char *folder, bool create, rh_journal **journal,
                                      rh_err *err);
void rh_journal_close(rh_journal *journal);
/* A real path. */
const char *rh_journal_folder(const rh_journal *journal);
/* Time spent in transactions so far. */
double rh_journal_seconds(rh_journal *journal);

typedef enum {
    RH_JOURNAL_READ,
    RH_JOURNAL_WRITE, /* on disk no later than the next RH_JOURNAL_SYNC */
    RH_JOURNAL_SYNC,  /* on disk when rh_journal_end returns */
} rh_journal_mode;

void rh_journal_begin(rh_journal *journal, rh_journal_mode mode);
RH_MUST_USE rh_status rh_journal_end(rh_journal *journal, rh_err *err);
/* Puts every earlier transaction on disk, another run's too. False if it could not. */
bool rh_journal_sync(rh_journal *journal);

typedef struct {
    int type; /* SQLITE_INTEGER, SQLITE_TEXT or SQLITE_BLOB; 0 ends a list */
    int64_t integer;
    rh_str bytes;
} rh_bound;

#define RH_INT(value) ((rh_bound){.type = SQLITE_INTEGER, .integer = (int64_t)(value)})
#define RH_TEXT(value) ((rh_bound){.type = SQLITE_TEXT, .bytes.ptr = (value)})
#define RH_BLOB(value) ((rh_bound){.type = SQLITE_BLOB, .bytes = (value)})

/* `sql` is a literal: its address finds the prepared statement. */
sqlite3_stmt *rh_journal_bind(rh_journal *journal, const char *sql, const rh_bound *values);
/* False after the last row. */
bool rh_journal_step(rh_journal *journal, sqlite3_stmt *rows);
/* Runs it to its end; gives the first column of its first row, else the id it last inserted. */
int64_t rh_journal_finish(rh_journal *journal, sqlite3_stmt *statement);

#define RH_JOURNAL_SELECT(journal, sql, ...)                                                       \
    rh_journal_bind(journal, sql, (const rh_bound[]){__VA_ARGS__, {0}})
#define RH_JOURNAL_RUN(journal, ...)                                                               \
    rh_journal_finish(journal, RH_JOURNAL_SELECT(journal, __VA_ARGS__))

static inline uint64_t rh_row_uint(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

/* NULL for NULL. This and the next last until the next step. */
static inline const char *rh_row_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static inline rh_str rh_row_blob(sqlite3_stmt *row, int column)
{
    const char *bytes = sqlite3_column_blob(row, column);
    return (rh_str){bytes ? bytes : "", (size_t)sqlite3_column_bytes(row, column)};
}
