/* Runs that are stopped, and runs beside each other. The fault harness does the rest. */
#include "fixtures.h"

#include <signal.h>

enum { RECORDS = 20000 };

static th_process start_slow_load(const char *arguments)
{
    th_write("a.log", records(0, RECORDS));
    const th_process process =
        th_spawn("exec rowhaul load %s a.log --table t --rate 400 " SMALL_BATCHES " %s", arguments,
                 target());
    await_sql("1\n", "SELECT count() > 0 FROM t");
    return process;
}

Test(interruptions, sigterm_ends_in_order_and_the_same_command_goes_on)
{
    th_sql(PLAIN_TABLE);
    const th_process first = start_slow_load("--report -");
    kill(first.pid, SIGTERM);
    const th_result stopped = th_wait(first);
    cr_assert_eq(stopped.status, 1);
    TH_EXPECT_HAS(stopped.err, "same command");
    TH_EXPECT_SQL(th_format("%lu\n", reported(stopped, "inserted")), "SELECT count() FROM t");
    TH_EXPECT_HAS(th_rowhaul("status").out, "partial");

    const th_result resumed = load(0, "a.log");
    cr_assert_eq(reported(resumed, "job"), reported(stopped, "job"));
    cr_assert_eq(reported(resumed, "inserted") + reported(stopped, "inserted"), RECORDS);
    expect_each_once(RECORDS);
}

Test(interruptions, the_last_run_tells_of_the_rejects_of_the_first)
{
    th_sql(PLAIN_TABLE);
    th_write("0.log", "{\"id\":-1}\n");
    const th_process first = start_slow_load("0.log");
    await_shell("test -s state/rowhaul/rejects/job-1.ndjson");
    kill(first.pid, SIGTERM);
    th_wait(first);
    const th_result last = load(3, "0.log a.log");
    cr_assert_eq(reported(last, "rejected"), 0);
    TH_EXPECT_HAS(last.err, "Earlier runs of this job rejected 1 record");
    TH_EXPECT_HAS(last.err, "job-1.ndjson");
    load(0, "0.log a.log");
}

Test(interruptions, an_emptied_table_stops_only_a_run_with_the_same_files)
{
    th_sql(PLAIN_TABLE);
    const th_process first = start_slow_load("");
    kill(first.pid, SIGTERM);
    th_wait(first);
    th_sql("TRUNCATE TABLE t");
    TH_EXPECT_HAS(load(1, "a.log").err, "--force");
    th_write("b.log", records(0, 10));
    load(0, "b.log");
    expect_each_once(10);
}

Test(interruptions, a_killed_run_goes_on_after_its_file_was_rotated)
{
    th_sql(PLAIN_TABLE WINDOW);
    const th_process first = start_slow_load("");
    kill(first.pid, SIGKILL);
    th_wait(first);
    sh("mv a.log a.log.1; gzip a.log.1");
    load(0, "a.log.1.gz");
    expect_each_once(RECORDS);
}

Test(interruptions, an_interrupted_forced_run_goes_on_rather_than_starting_again)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", records(0, RECORDS));
    load(0, "a.log");
    th_sql("TRUNCATE TABLE t");
    const th_process first = start_slow_load("--force");
    kill(first.pid, SIGINT);
    cr_assert_eq(th_wait(first).status, 1);
    load(0, "a.log --force");
    expect_each_once(RECORDS);
}

Test(interruptions, two_runs_never_load_one_file_at_once)
{
    th_sql(PLAIN_TABLE);
    const th_process first = start_slow_load("");
    TH_EXPECT_HAS(load(1, "a.log").err, "still running");
    th_write("b.log", records(RECORDS, RECORDS + 10));
    load(0, "b.log");
    kill(first.pid, SIGTERM);
    th_wait(first);
    load(0, "a.log b.log");
    expect_each_once(RECORDS + 10);
}

Test(interruptions, a_server_that_stays_down_stops_the_run_and_loses_nothing)
{
    server_process *server = th_private_server((server_process){0});
    th_sql(HEADER_TABLE);
    const th_process first = start_slow_load("--set retry.max_elapsed=0.3");
    server_kill(server);
    const th_result stopped = th_wait(first);
    cr_assert_eq(stopped.status, 1);
    TH_EXPECT_HAS(stopped.err, "retry.max_elapsed");
    th_restart(server);
    load(0, "a.log");
    expect_each_once(RECORDS);
}

#define THROWING_VIEW                                                                              \
    "CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY id AS SELECT id, throwIf(id = 7) AS "  \
    "x "                                                                                           \
    "FROM t"

/* The view fails after the table has taken the rows, and nothing marks them. */
static void leave_in_doubt(void)
{
    th_sql(PLAIN_TABLE);
    th_sql(THROWING_VIEW);
    th_write("a.log", records(0, 10));
    TH_EXPECT_HAS(load(1, "a.log").err, "in doubt");
    th_sql("DROP VIEW v");
    TH_EXPECT_HAS(th_rowhaul("status").out, "in doubt");
    const th_result stopped = load(1, "a.log");
    TH_EXPECT_HAS(stopped.err, "from a.log:1 on");
    TH_EXPECT_HAS(stopped.err, "ALTER TABLE");
    expect_each_once(10);
}

/* As after a crash between logging a token and committing its part: the token is known, and the
 * rows are not there. A view that throws leaves the batch in doubt. */
static void leave_a_token_without_rows(const char *table)
{
    server_process *server = th_private_server((server_process){0});
    th_sql("%s", table);
    th_sql("INSERT INTO t (id) VALUES (99)");
    th_sql("CREATE TABLE sink (id UInt32, CONSTRAINT c CHECK id != 7) ENGINE = MergeTree "
           "ORDER BY id" WINDOW);
    th_sql("CREATE MATERIALIZED VIEW v TO sink AS SELECT id FROM t");
    th_write("a.log", records(0, 10));
    TH_EXPECT_HAS(load(1, "a.log").err, "in doubt");
    th_sql("DROP VIEW v");
    th_sql("ALTER TABLE t DELETE WHERE id != 99 SETTINGS mutations_sync = 1");
    th_restart(server);
}

Test(interruptions, after_a_crash_row_ids_are_trusted_over_the_token)
{
    leave_a_token_without_rows(HEADER_TABLE WINDOW);
    load(0, "a.log");
    TH_EXPECT_SQL("11\n", "SELECT count() FROM t");
}

Test(interruptions, without_them_the_missing_rows_stop_the_run)
{
    leave_a_token_without_rows(PLAIN_TABLE WINDOW);
    TH_EXPECT_HAS(load(1, "a.log").err, "10 rows fewer");
    load(0, "a.log --in-doubt resend");
    TH_EXPECT_SQL("11\n", "SELECT count() FROM t");
}

/* The run that settles one insert described the table before that insert's rows were in it. */
Test(interruptions, rows_that_were_sent_again_do_not_hide_a_later_gap)
{
    static const char command[] = "a.log --batch-rows 10 --concurrency 1";
    server_process *server = th_private_server((server_process){0});
    th_sql(PLAIN_TABLE WINDOW);
    th_sql("SYSTEM STOP MERGES t");
    th_sql("INSERT INTO t (id) VALUES (99)");
    th_sql("CREATE TABLE sink (id UInt32, CONSTRAINT c CHECK id != 7, CONSTRAINT d CHECK id != 17) "
           "ENGINE = MergeTree ORDER BY id" WINDOW);
    th_sql("CREATE MATERIALIZED VIEW v TO sink AS SELECT id FROM t");
    th_write("a.log", records(0, 20));
    TH_EXPECT_HAS(load(1, command).err, "from a.log:1 on");
    /* This takes the token too, as if the insert had never arrived. */
    th_sql("ALTER TABLE t DROP PART 'all_2_2_0'");
    th_sql("ALTER TABLE sink DROP CONSTRAINT c");
    TH_EXPECT_HAS(load(1, command).err, "in doubt");
    TH_EXPECT_SQL("21\n", "SELECT count() FROM t");

    th_sql("DROP VIEW v");
    th_sql("SYSTEM START MERGES t");
    th_sql("ALTER TABLE t DELETE WHERE id BETWEEN 10 AND 19 SETTINGS mutations_sync = 1");
    th_restart(server);
    TH_EXPECT_HAS(load(1, command).err, "10 rows fewer");
}

Test(interruptions, doubt_is_skipped_only_when_asked)
{
    leave_in_doubt();
    load(0, "a.log --in-doubt skip");
    load(0, "a.log");
    expect_each_once(10);
}

Test(interruptions, doubt_is_resent_only_when_asked)
{
    leave_in_doubt();
    load(0, "a.log --in-doubt resend");
    TH_EXPECT_SQL("20\n", "SELECT count() FROM t");
}

Test(interruptions, a_rebuilt_batch_with_other_bytes_never_takes_the_old_token)
{
    th_sql(PLAIN_TABLE WINDOW);
    th_sql("CREATE TABLE sink (id UInt32, CONSTRAINT c CHECK id != 7) ENGINE = MergeTree "
           "ORDER BY id" WINDOW);
    th_sql("CREATE MATERIALIZED VIEW v TO sink AS SELECT id FROM t");
    th_write("a.log", records(0, 10));
    load(1, "a.log");
    th_sql("ALTER TABLE sink DROP CONSTRAINT c");
    TH_EXPECT_HAS(load(1, "a.log --map msg=id").err, "in doubt");
    sh("mv a.log b.log; gzip b.log");
    cr_assert_eq(reported(load(0, "b.log.gz"), "doubts_settled"), 1);
    expect_each_once(10);
    TH_EXPECT_SQL("10\n", "SELECT count() FROM sink");
}
