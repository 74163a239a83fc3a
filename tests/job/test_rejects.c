/* What cannot be stored, and how it comes back. */
#include "fixtures.h"

#include <sys/stat.h>

#define CHECKED_TABLE                                                                              \
    "CREATE TABLE t (id UInt32, msg String, CONSTRAINT c CHECK id %% 1000 != 7) "                  \
    "ENGINE = MergeTree ORDER BY id"

Test(rejects, name_the_file_the_line_and_the_cause)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", th_format("%s{\"id\":-1}\n%s", records(0, 3000), records(3000, 4000)));
    const th_result result =
        load(3, "a.log --rejects bad --set rejects.last_mismatch=last " SMALL_BATCHES);
    TH_EXPECT_HAS(result.err, "a.log:3001");
    const char *entry = th_read(th_path("bad")).ptr;
    TH_EXPECT_HAS(entry, "\"line\":3001");
    TH_EXPECT_HAS(entry, "\"column\":\"id\"");
    cr_assert_str_eq(th_read(th_path("last")).ptr, entry);
    struct stat file;
    cr_assert_eq(stat(th_path("bad"), &file), 0);
    cr_assert_eq(file.st_mode & 0777, 0600);
    expect_each_once(4000);
}

Test(rejects, rows_that_the_server_refuses_cost_only_themselves)
{
    th_sql(CHECKED_TABLE);
    th_write("a.log", records(0, 5000));
    sh("gzip a.log");
    const th_result result = load(3, "a.log.gz --rejects bad " SMALL_BATCHES);
    cr_assert_eq(reported(result, "read"), 5000);
    cr_assert_eq(reported(result, "rejected"), 5);
    TH_EXPECT_HAS(th_read(th_path("bad")).ptr, "\"line\":4008");

    th_sql("ALTER TABLE t DROP CONSTRAINT c");
    cr_assert_eq(th_rowhaul("replay bad").status, 0);
    cr_assert_eq(th_rowhaul("replay bad").status, 0);
    load(0, "a.log.gz");
    expect_each_once(5000);
}

Test(rejects, the_search_for_them_takes_few_inserts)
{
    th_sql(CHECKED_TABLE);
    th_write("a.log", records(0, 16000));
    sh("tac a.log > b.log; mv b.log a.log");
    cr_assert_leq(reported(load(3, "a.log"), "inserts"), 32);
    TH_EXPECT_SQL("15984\t15984\n", "SELECT count(), uniqExact(id) FROM t");
}

static void expect_neighbours_are_found(const char *definition)
{
    th_sql("CREATE TABLE t (id UInt32, msg String, %s) ENGINE = MergeTree PARTITION BY id %% 3 "
           "ORDER BY id",
           definition);
    th_write("a.log", records(0, 200));
    cr_assert_eq(reported(load(3, "a.log --rejects bad"), "rejected"), 20);
    TH_EXPECT_SQL("180\t180\n", "SELECT count(), uniqExact(id) FROM t");
    cr_assert_str_eq(th_shell("grep -c 'record 1[01] of' bad").out, "2\n");
}

Test(rejects, refused_rows_may_be_neighbours_in_several_partitions)
{
    expect_neighbours_are_found("CONSTRAINT c CHECK id NOT BETWEEN 10 AND 29");
}

Test(rejects, the_server_need_not_say_which_row)
{
    expect_neighbours_are_found("x UInt8 MATERIALIZED throwIf(id BETWEEN 10 AND 29)");
}

Test(rejects, what_fails_again_goes_to_a_new_file)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", "{\"id\":\"x\"}\n{\"id\":\n");
    load(3, "a.log --rejects bad");
    cr_assert_eq(th_rowhaul("replay bad --rejects bad").status, 2);
    cr_assert_eq(th_rowhaul("replay bad --rejects worse --reason bad_value").status, 3);
    cr_assert_str_eq(th_shell("wc -l < worse").out, "1\n");
    cr_assert_eq(th_rowhaul("replay bad --rejects worse").status, 3);
    cr_assert_str_eq(th_shell("grep -c '\"attempts\":1' worse").out, "2\n");
}

Test(rejects, can_be_replayed_from_the_state_folder)
{
    th_sql("CREATE TABLE t (id UInt8, msg String) ENGINE = MergeTree ORDER BY tuple()");
    th_write("a.log", records(0, 300));
    load(3, "a.log --state s");
    th_sql("ALTER TABLE t MODIFY COLUMN id UInt32");
    cr_assert_eq(th_rowhaul("replay s/rejects --state s").status, 0);
    expect_each_once(300);
}

Test(rejects, a_run_aimed_at_the_wrong_table_stops_and_loses_nothing)
{
    th_sql("CREATE TABLE t (id UInt32, msg UUID) ENGINE = MergeTree ORDER BY id");
    th_write("a.log", records(0, 30000));
    const th_result result = load(1, "a.log");
    TH_EXPECT_HAS(result.err, "--max-rejects 50%");
    TH_EXPECT_HAS(result.err, "One is a.log:");
    th_sql("ALTER TABLE t MODIFY COLUMN msg String");
    load(0, "a.log");
    expect_each_once(30000);
}

/* 40 are few among all that were read, but many among those that the server has seen by then. */
Test(rejects, the_limit_also_ends_a_long_search_for_refused_rows)
{
    th_sql("CREATE TABLE t (id UInt32, msg String, CONSTRAINT c CHECK id NOT BETWEEN 20000 AND "
           "20039) ENGINE = MergeTree ORDER BY id");
    th_write("a.log", records(0, 100000));
    TH_EXPECT_HAS(load(1, "a.log --rejects bad --max-rejects 0.05%").err, "the server refused");
    th_sql("ALTER TABLE t DROP CONSTRAINT c");
    load(3, "a.log --rejects bad");
    cr_assert_eq(th_rowhaul("replay bad").status, 0);
    expect_each_once(100000);
}

Test(rejects, the_limit_may_be_a_count)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", th_format("%sx\ny\n", records(0, 10)));
    load(1, "a.log --max-rejects 1");
    load(3, "a.log --max-rejects 2");
    expect_each_once(10);
}

Test(rejects, a_record_past_the_limit_costs_only_itself)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log",
             th_format("%s{\"msg\":\"%03000000d\"}\n%s", records(0, 5), 0, records(5, 10)));
    const char *arguments = "a.log --rejects bad --set limits.record_bytes=100KiB " SMALL_BATCHES;
    cr_assert_eq(reported(load(3, arguments), "rejected"), 1);
    const rh_str entry = th_read(th_path("bad"));
    TH_EXPECT_HAS(entry.ptr, "too_long");
    TH_EXPECT_HAS(entry.ptr, "\"truncated\":true");
    cr_assert_lt(entry.len, 10000);
    sh("touch -d yesterday a.log");
    load(0, arguments);
    expect_each_once(10);
}

Test(rejects, an_entry_never_joins_an_unfinished_line)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", th_format("%sx\n", records(0, 10)));
    th_write("bad", "{\"cut");
    load(3, "a.log --rejects bad");
    TH_EXPECT_HAS(th_read(th_path("bad")).ptr, "{\"cut\n{\"timestamp\"");
}

Test(rejects, a_file_that_cannot_be_written_stops_the_run)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", th_format("%sx\n", records(0, 10)));
    TH_EXPECT_HAS(load(1, "a.log --rejects a.log/bad").err, "a.log/bad");
    load(3, "a.log --rejects bad");
    expect_each_once(10);
}

#define FOR_LATE "{\"_source\":\"late\",\"id\":1}\n{\"_source\":\"t\",\"id\":2}\n"

static void expect_late_table_is_filled(const char *input)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", FOR_LATE);
    const th_process process =
        th_spawn("exec rowhaul load %s --set routing.missing_table=hold %s", input, target());
    await_sql("2\n", "SELECT id FROM t");
    th_sql("CREATE TABLE late AS t");
    const th_result result = th_wait(process);
    cr_assert_eq(result.status, 0, "%s", result.err);
    TH_EXPECT_SQL("1\n", "SELECT id FROM late");
    TH_EXPECT_SQL("2\n", "SELECT id FROM t");
}

Test(held, a_file_s_records_land_once_their_table_appears)
{
    expect_late_table_is_filled("a.log");
}

Test(held, so_do_those_of_standard_input)
{
    expect_late_table_is_filled("- < <(cat a.log)");
}

Test(held, they_are_rejected_when_their_time_is_up)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", FOR_LATE);
    const th_result result =
        th_rowhaul("load a.log --set schema.pending_max_age_secs=0.3 --rejects bad --report -");
    cr_assert_eq(result.status, 3, "%s", result.err);
    cr_assert_eq(reported(result, "read"), 2);
    TH_EXPECT_HAS(th_read(th_path("bad")).ptr, "no_table");
    TH_EXPECT_HAS(result.err, "a load waits");
    cr_assert_null(strstr(strstr(result.err, "a load waits") + 1, "a load waits"), "%s",
                   result.err);
}
