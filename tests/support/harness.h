/* What tests share: a real ClickHouse on loopback, a scratch folder, and the built program.
 * Each call fails the test if it cannot do its job. Results last until the test ends. */
#pragma once

#include "support/server_process.h"

#include <criterion/criterion.h>
#include <rowhaul/config.h>

/* The shared server's address. */
const char *th_url(void);
/* A new, empty database of this test's own on that server. */
const char *th_database(void);
/* Runs SQL in that database and gives the result as TSV. */
const char *th_sql(const char *format, ...) RH_PRINTF(1, 2);
/* Fails the test, showing both, unless the query gives `expected`. */
#define TH_EXPECT_SQL(expected, ...)                                                               \
    do {                                                                                           \
        const char *got_ = th_sql(__VA_ARGS__);                                                    \
        const char *wanted_ = (expected);                                                          \
        cr_assert(strcmp(got_, wanted_) == 0, "got\n%.4000s\nbut expected\n%.4000s", got_,         \
                  wanted_);                                                                        \
    } while (0)
/* Fails the test, showing both, unless `text` holds `part`. */
#define TH_EXPECT_HAS(text, part)                                                                  \
    do {                                                                                           \
        const char *text_ = (text);                                                                \
        const char *part_ = (part);                                                                \
        cr_assert_not_null(strstr(text_, part_), "no \"%s\" in\n%.4000s", part_, text_);           \
    } while (0)

#define TH_PRIVATE_DATABASE "test"
/* Starts a server of this test's own, in a new folder, and uses it. */
server_process *th_private_server(server_process options);
/* From now on th_url, th_sql and th_rowhaul mean this server, and TH_PRIVATE_DATABASE on it. */
void th_use_server(const server_process *server);
/* Kills it if it runs, and starts it again. */
void th_restart(server_process *server);

const char *th_format(const char *format, ...) RH_PRINTF(1, 2);
/* A path in this test's own scratch folder. */
const char *th_path(const char *name);
/* Write a file there, and the folders above it; give its path. */
const char *th_write(const char *name, const char *text);
const char *th_write_bytes(const char *name, rh_str bytes);
/* NUL-terminated and padded. */
rh_str th_read(const char *path);
/* A path below $ROWHAUL_SHARED, the folder of public test files; skips the test without it. */
const char *th_shared(const char *name);

/* Defaults, then KEY=VALUE settings up to a NULL. Points at no server. */
const rh_config *th_config(const char *setting, ...);

typedef struct {
    int status;
    const char *out, *err;
} th_result;

/* Runs a bash command in the scratch folder, with the built `rowhaul` first on the PATH and
 * XDG_STATE_HOME inside that folder. */
th_result th_shell(const char *format, ...) RH_PRINTF(1, 2);
/* `rowhaul ARGS`, aimed at th_database() by --url, --database and routing.default_db. */
th_result th_rowhaul(const char *format, ...) RH_PRINTF(1, 2);

typedef struct {
    pid_t pid;
    const char *out_path, *err_path;
} th_process;

/* Starts what th_shell would run. Begin the command with `exec` to make `pid` its own; then it is
 * killed when the test ends. */
th_process th_spawn(const char *format, ...) RH_PRINTF(1, 2);
/* A signal's status is 128 plus its number. */
th_result th_wait(th_process process);
/* Waits until something listens on this port of loopback. */
void th_await_port(int port);

/* A user of this name, with the password "hunter2-secret" and these GRANT statements. */
#define USER_WITH(name, grants)                                                                    \
    "<" name "><password>hunter2-secret</password><grants>" grants "</grants></" name ">"
#define GRANT(what) "<query>GRANT " what "</query>"
