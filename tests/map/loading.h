/* Loads small inputs with the real program, and reads back what became of them. */
#pragma once

#include "job/target.h"
#include "support/harness.h"

#define HEADER_COLUMNS                                                                             \
    "_timestamp_load DateTime64(3) DEFAULT now64(3), _timestamp DateTime64(3, 'UTC'), "            \
    "_timestamp_received Nullable(DateTime64(3, 'UTC')), _uuid UUID DEFAULT generateUUIDv7(), "    \
    "_org_id LowCardinality(String), _source LowCardinality(String), _raw Nullable(String), "      \
    "_json Nullable(JSON), _tags Nullable(JSON)"

/* Makes or replaces the unsorted table `t`. */
void given_table(const char *columns);
/* Writes the file `in.log`. For legibility, each ' in `lines` stands for a ". */
void given_records(const char *lines);

/* Empties every table of the test's database, and runs `rowhaul COMMAND` afresh. */
th_result run_afresh(const char *command);
/* Loads `in.log` so; fails the test unless the run finishes. */
th_result load_routed(const char *options);
/* The same into `t`; gives these expressions of its rows, sorted. */
const char *stored(const char *options, const char *expressions);
#define EXPECT_STORED(options, expressions, expected)                                              \
    do {                                                                                           \
        const char *rows_ = stored(options, expressions);                                          \
        cr_assert_str_eq(rows_, expected, "with [%s]:\n%sand not\n%s", options, rows_, expected);  \
    } while (0)

/* Fails the test unless a load into `t` ends with this status and says these words. */
void expect_stop(const char *options, int status, const char *words);

/* Of the last run: a count or counter; "reason column" for each reject; "kind subject count" for
 * each finding but those of rejects, sorted. */
long reported(const char *name);
const char *rejects(void);
const char *findings(void);

/* The tables on th_url() as a load with these settings sees them. The caller closes both. */
void open_view(const rh_settings *settings, rh_server **server, rh_schema_view *view);
