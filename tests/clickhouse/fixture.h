/* The loader's client, aimed at the test's server. */
#pragma once

#include "clickhouse/catalog.h"
#include "support/harness.h"

#define WINDOW_OF(parts) " SETTINGS non_replicated_deduplication_window = " #parts
#define WINDOW WINDOW_OF(100)

#define EXPECT_OK(call)                                                                            \
    do {                                                                                           \
        rh_err err;                                                                                \
        cr_assert_eq((call), RH_OK, "%s", err.message);                                            \
    } while (0)

/* Closed when the test ends. */
rh_server *open_config(const rh_config *config);
/* The `.fini` of a suite that starts the embedded engine, which at exit would be half torn down
 * before it is closed. */
void close_all(void);
/* With more KEY=VALUE settings. */
#define OPEN_AT(url, ...) open_config(th_config(th_format("clickhouse.url=%s", url), __VA_ARGS__))
#define OPEN(...) OPEN_AT(th_url(), th_format("clickhouse.database=%s", th_database()), __VA_ARGS__)
#define OPEN_EMBEDDED(...) open_config(th_config(th_format("local=%s", th_path("db")), __VA_ARGS__))

/* As TSV. */
const char *query(rh_server *server, const char *sql);
/* The message of a query that must fail. */
const char *query_error(rh_server *server, const char *sql);
/* Fails the test if there is none. */
const rh_table *describe(rh_server *server, const char *spelling);

/* An insert of TSV lines, with a new token, into a table taken to be atomic. */
rh_insert insert_of(const char *into, const char *lines);
rh_reply send_insert(rh_server *server, rh_insert insert);
#define EXPECT_OUTCOME(reply, expected)                                                            \
    do {                                                                                           \
        const rh_reply reply_ = (reply);                                                           \
        cr_assert_eq(reply_.outcome, expected, "outcome %d: %s", reply_.outcome,                   \
                     reply_.error.message);                                                        \
    } while (0)
