/* When a batch may be sent again. Where that is refused, the test sends it all the same, to show
 * that the refusal was needed. */
#include "base/clock.h"
#include "batch.h"

#define PLAIN "CREATE TABLE t (n UInt32) ENGINE MergeTree ORDER BY n"
#define SPREAD(partitions) PLAIN " PARTITION BY n %% " #partitions
#define COUNT "SELECT count() FROM t"

static batch sent(uint32_t rows)
{
    const batch b = batch_of(OPEN(NULL), rows);
    batch_send(&b);
    return b;
}

static void resend(const batch *b)
{
    EXPECT_VERDICT(b, RH_VERDICT_RESEND);
    batch_send(b);
}

Test(window, without_one_the_token_is_ignored_and_the_remedy_works)
{
    th_sql(PLAIN);
    const batch b = sent(10);
    const char *alter = strstr(batch_remedy(&b), "ALTER TABLE");
    batch_send(&b);
    TH_EXPECT_SQL("20\n", COUNT);

    th_sql("%s", alter);
    const batch later = sent(10);
    resend(&later);
    TH_EXPECT_SQL("30\n", COUNT);
}

Test(window, one_set_or_widened_after_the_sending_does_not_help)
{
    th_sql(SPREAD(3));
    const batch first = sent(9);
    th_sql("ALTER TABLE t MODIFY SETTING non_replicated_deduplication_window = 2");
    TH_EXPECT_HAS(batch_remedy(&first), "only after");
    const batch second = sent(9);
    th_sql("ALTER TABLE t MODIFY SETTING non_replicated_deduplication_window = 1000");
    TH_EXPECT_HAS(batch_remedy(&second), "window of 2");
    batch_send(&second);
    TH_EXPECT_SQL("1\n", "SELECT count() > 18 FROM t");
}

Test(window, it_counts_parts_and_not_requests)
{
    th_sql(SPREAD(3) WINDOW_OF(3));
    const batch fits = sent(9);
    resend(&fits);
    TH_EXPECT_SQL("9\n", COUNT);

    th_sql("CREATE OR REPLACE TABLE t (n UInt32) ENGINE MergeTree ORDER BY n"
           " PARTITION BY n %% 3" WINDOW_OF(2));
    const batch too_wide = sent(9);
    TH_EXPECT_HAS(batch_remedy(&too_wide), "ALTER TABLE");
    batch_send(&too_wide);
    TH_EXPECT_SQL("18\n", COUNT);
}

Test(window, other_writers_use_it_up_even_once_their_parts_are_merged)
{
    th_sql(SPREAD(60) WINDOW);
    const batch b = sent(60);
    EXPECT_VERDICT(&b, RH_VERDICT_RESEND);
    sent(60);
    th_sql("OPTIMIZE TABLE t FINAL");
    TH_EXPECT_HAS(batch_remedy(&b), "window of 100");
    batch_send(&b);
    TH_EXPECT_SQL("180\n", COUNT);
}

Test(window, parts_from_before_the_sending_do_not_count)
{
    th_sql(SPREAD(8) WINDOW_OF(10));
    sent(8);
    batch b = sent(8);
    EXPECT_VERDICT(&b, RH_VERDICT_RESEND);

    /* With several URLs, only the parts' times tell. */
    rh_sleep(4);
    b = sent(8);
    b.doubt.last_block_before = UINT64_MAX;
    resend(&b);
    TH_EXPECT_SQL("24\n", COUNT);
}

Test(window, room_is_left_for_inserts_under_way)
{
    th_sql(SPREAD(8) WINDOW_OF(10));
    batch b = sent(8);
    b.doubt.own_parts_since = 8;
    TH_EXPECT_HAS(batch_remedy(&b), "window of 10");
}

Test(window, a_second_sending_adds_only_the_partitions_that_are_missing)
{
    th_sql(SPREAD(3) WINDOW);
    const batch b = batch_of(OPEN(NULL), 3);
    EXPECT_OUTCOME(send_insert(b.server, batch_insert(&b, 1)), RH_INSERT_STORED);
    resend(&b);
    TH_EXPECT_SQL("0\n1\n2\n", "SELECT n FROM t ORDER BY n");
}

Test(window, it_survives_a_kill_and_changes_to_the_table)
{
    server_process *server = th_private_server((server_process){0});
    th_sql(SPREAD(3) WINDOW);
    const batch b = sent(9);
    th_sql("OPTIMIZE TABLE t FINAL");
    th_sql("ALTER TABLE t ADD COLUMN m UInt8");
    th_restart(server);
    resend(&b);
    TH_EXPECT_SQL("9\n", COUNT);
}

Test(window, after_truncate_the_batch_is_stored_anew)
{
    th_sql(PLAIN WINDOW);
    const batch b = sent(9);
    th_sql("TRUNCATE TABLE t");
    resend(&b);
    TH_EXPECT_SQL("9\n", COUNT);
}

Test(window, other_bytes_never_go_under_the_old_token)
{
    th_sql(PLAIN WINDOW);
    batch b = sent(5);
    b.doubt.can_resend = false;
    TH_EXPECT_HAS(batch_remedy(&b), "same bytes");
    EXPECT_OUTCOME(send_insert(b.server, batch_insert(&b, 9)), RH_INSERT_STORED);
    TH_EXPECT_SQL("5\n", COUNT);
}

Test(window, a_partition_key_must_follow_from_what_was_sent)
{
    static const char *const unsteady[] = {
        "k UInt64 DEFAULT toUnixTimestamp64Nano(now64(9))",
        "k UInt64 MATERIALIZED toUnixTimestamp64Nano(now64(9))",
        "`a b` UUID DEFAULT generateUUIDv4(), k UInt64 MATERIALIZED cityHash64(`a b`)",
    };
    for (size_t i = 0; i < RH_COUNT_OF(unsteady); i++) {
        th_sql("CREATE OR REPLACE TABLE t (n UInt32, %s) ENGINE MergeTree PARTITION BY k"
               " ORDER BY n" WINDOW,
               unsteady[i]);
        const batch b = sent(1);
        TH_EXPECT_HAS(batch_remedy(&b), "partition key");
        batch_send(&b);
        TH_EXPECT_SQL("2\n", COUNT);
    }
    th_sql("CREATE OR REPLACE TABLE t (" MARKED ", at DateTime DEFAULT now(), k UInt8 MATERIALIZED"
           " n %% 2) ENGINE MergeTree PARTITION BY (_timestamp_load, k) ORDER BY at" WINDOW);
    /* A server in its first second counts as restarted, and then the rows would be counted. */
    th_sql("SELECT sleep(if(uptime() < 1, 1, 0))");
    const batch b = sent(4);
    resend(&b);
    TH_EXPECT_SQL("4\n", COUNT);
}

Test(window, so_must_one_that_the_statement_computes)
{
    th_sql("CREATE TABLE t (n UInt32, k UInt32) ENGINE MergeTree PARTITION BY k ORDER BY n" WINDOW);
    batch b = sent(1);
    b.doubt.statement = "INSERT INTO t (n, k) SELECT n, n + 1 FROM input('n UInt32')";
    EXPECT_VERDICT(&b, RH_VERDICT_RESEND);
    b.doubt.statement = "INSERT INTO t (n, k) SELECT n, rand() FROM input('n UInt32')";
    TH_EXPECT_HAS(batch_remedy(&b), "partition key");
}

Test(window, each_target_of_a_view_needs_one)
{
    th_sql(PLAIN WINDOW);
    th_sql("CREATE TABLE `odd.name` (n UInt32) ENGINE MergeTree ORDER BY n" WINDOW);
    th_sql("CREATE MATERIALIZED VIEW v TO `odd.name` AS SELECT * FROM t");
    th_sql("CREATE MATERIALIZED VIEW w ENGINE MergeTree ORDER BY n AS SELECT n FROM `odd.name`");
    const batch b = sent(10);
    const char *alter = strstr(batch_remedy(&b), "ALTER TABLE");
    TH_EXPECT_HAS(alter, ".inner_id.");
    batch_send(&b);
    TH_EXPECT_SQL("10\t20\n", "SELECT count(), (SELECT count() FROM w) FROM t");

    th_sql("%s", alter);
    const batch later = sent(10);
    resend(&later);
    TH_EXPECT_SQL("20\t30\n", "SELECT count(), (SELECT count() FROM w) FROM t");
}

Test(window, a_target_partitioned_by_the_clock_would_be_doubled)
{
    static const char *const selects[] = {"n", "n, now64(9) AS at"};
    for (size_t i = 0; i < RH_COUNT_OF(selects); i++) {
        th_sql("DROP VIEW IF EXISTS v");
        th_sql("CREATE OR REPLACE TABLE t (n UInt32) ENGINE Null");
        th_sql("CREATE OR REPLACE TABLE sink (n UInt32, at DateTime64(9) %s) ENGINE MergeTree"
               " PARTITION BY at ORDER BY n" WINDOW,
               i ? "" : "DEFAULT now64(9)");
        th_sql("CREATE MATERIALIZED VIEW v TO sink AS SELECT %s FROM t", selects[i]);
        const batch b = sent(1);
        TH_EXPECT_HAS(batch_remedy(&b), ".sink depends");
        batch_send(&b);
        TH_EXPECT_SQL("2\n", "SELECT count() FROM sink");
    }
}

Test(window, a_view_that_threw_is_filled_by_the_second_sending)
{
    th_sql(PLAIN WINDOW);
    th_sql("CREATE TABLE sink (n UInt32, CONSTRAINT c CHECK n != 2) ENGINE MergeTree"
           " PARTITION BY n %% 2 ORDER BY n" WINDOW);
    th_sql("CREATE MATERIALIZED VIEW v TO sink AS SELECT n FROM t");
    const batch b = batch_of(OPEN(NULL), 4);
    EXPECT_OUTCOME(send_insert(b.server, batch_insert(&b, 4)), RH_INSERT_IN_DOUBT);
    th_sql("ALTER TABLE sink DROP CONSTRAINT c");
    resend(&b);
    TH_EXPECT_SQL("4\t4\n", "SELECT count(), (SELECT count() FROM sink) FROM t");
}

Test(window, a_view_of_another_name_does_not_know_the_token)
{
    static const char view[] = "CREATE MATERIALIZED VIEW %s TO sink AS SELECT n FROM t";
    th_sql(PLAIN WINDOW);
    th_sql("CREATE TABLE sink AS t");
    th_sql(view, "v");
    const batch b = sent(4);
    th_sql("DROP VIEW v");
    th_sql(view, "v");
    resend(&b);
    TH_EXPECT_SQL("4\n", "SELECT count() FROM sink");
    th_sql("DROP VIEW v");
    th_sql(view, "w");
    TH_EXPECT_HAS(batch_remedy(&b), "views have changed");
    batch_send(&b);
    TH_EXPECT_SQL("8\n", "SELECT count() FROM sink");
}

Test(window, an_engine_without_one_is_named)
{
    th_sql("CREATE TABLE t (n UInt32) ENGINE Memory");
    const batch b = sent(1);
    TH_EXPECT_HAS(batch_remedy(&b), "Memory table");
}

Test(window, asynchronous_inserts_are_not_sent_twice)
{
    th_sql(PLAIN WINDOW);
    batch b = batch_of(OPEN("insert.async=true", NULL), 1);
    batch_send(&b);
    TH_EXPECT_HAS(batch_remedy(&b), "insert.async");
    b.server = OPEN(NULL);
    TH_EXPECT_HAS(batch_remedy(&b), "only after");
}

Test(window, a_user_who_cannot_see_parts_resends_only_for_a_while)
{
    th_private_server((server_process){.users = USER_WITH("loader", GRANT("INSERT ON test.t"))});
    th_sql(PLAIN WINDOW_OF(10000));
    rh_server *server = OPEN("clickhouse.user=loader", "clickhouse.password=hunter2-secret", NULL);
    batch b = batch_of(server, 5);
    batch_send(&b);
    resend(&b);
    TH_EXPECT_SQL("5\n", COUNT);
    b.doubt.first_sent_ms -= 3600000;
    TH_EXPECT_HAS(batch_remedy(&b), "system.parts");

    th_sql("CREATE MATERIALIZED VIEW v ENGINE MergeTree ORDER BY n" WINDOW " AS SELECT n FROM t");
    b = batch_of(server, 5);
    TH_EXPECT_HAS(batch_remedy(&b), "test.v, which this user cannot see");
}
