/* The order of the rows within an insert, and of the inserts. */
#include "fixtures.h"
#include "support/shards.h"

/* One batch of many pieces. */
#define MANY_BLOCKS "--set limits.memory=8MiB"

enum { RECORDS = 6000 };

/* Each field takes few values, in no order; the numbers and times fall on both sides of zero. */
static void write_shuffled(void)
{
    static const char *const names[] = {"b", "", "ab", "é", "a", "Z", "a\\u0000"};
    rh_buf lines = {0};
    unsigned seed = 1;
    for (unsigned id = 0; id < RECORDS; id++) {
        const char *name = names[(size_t)rand_r(&seed) % RH_COUNT_OF(names)];
        const int number = rand_r(&seed) % 9 * 30 - 120;
        const int year = 1960 + rand_r(&seed) % 5 * 16;
        rh_buf_printf(&lines,
                      "{\"id\":%u,\"name\":\"%s\",\"n\":%d,\"at\":\"%d-03-04T05:06:07.089Z\"}\n",
                      id, name, number, year);
    }
    th_write("a.log", rh_buf_text(&lines));
    rh_buf_free(&lines);
}

static unsigned long server_count(const char *event)
{
    return strtoul(th_sql("SELECT sum(value) FROM system.events WHERE event = '%s'", event), NULL,
                   10);
}

/* Loads one insert into a new table, and tells whether the server had no need to sort it. */
static bool arrives_sorted(const char *columns, const char *key, const char *options)
{
    th_sql("CREATE OR REPLACE TABLE t (id UInt32, %s) ENGINE = MergeTree ORDER BY (%s)", columns,
           key);
    const unsigned long blocks = server_count("MergeTreeDataWriterBlocks");
    const unsigned long sorted = server_count("MergeTreeDataWriterBlocksAlreadySorted");
    const th_result result = load(0, th_format("a.log --force " MANY_BLOCKS " %s", options));
    cr_assert_eq(reported(result, "inserted"), RECORDS);
    cr_assert_eq(server_count("MergeTreeDataWriterBlocks"), blocks + 1);
    return server_count("MergeTreeDataWriterBlocksAlreadySorted") > sorted;
}

Test(order, the_server_finds_native_inserts_sorted)
{
    static const struct {
        const char *columns, *key;
    } tables[] = {
        {"name String", "name"},  {"name LowCardinality(String)", "name"},
        {"n Int8", "n"},          {"n Int64", "n"},
        {"n Decimal(9, 2)", "n"}, {"at DateTime64(3)", "at"},
        {"at Date32", "at"},      {"at DateTime64(9), name String, n Int32", "name, n, at"},
    };
    th_private_server((server_process){0});
    write_shuffled();
    for (size_t i = 0; i < RH_COUNT_OF(tables); i++)
        cr_expect(arrives_sorted(tables[i].columns, tables[i].key, ""), "%s", tables[i].columns);
    cr_expect_not(arrives_sorted("n Int64", "n", "--insert-format RowBinary"));
}

Test(order, the_last_record_of_a_key_replaces_the_others)
{
    static const char columns[] = "id UInt32, name String, n Int16, at DateTime64(3)";
    write_shuffled();
    th_sql("CREATE TABLE t (%s) ENGINE = ReplacingMergeTree ORDER BY (name, n, at)", columns);
    th_sql("CREATE TABLE every (%s) ENGINE = MergeTree ORDER BY id", columns);
    cr_assert_eq(reported(load(0, "a.log " MANY_BLOCKS), "inserts"), 1);
    cr_assert_eq(th_rowhaul("load a.log --table every").status, 0);
    TH_EXPECT_SQL(th_sql("SELECT max(id) AS last FROM every GROUP BY name, n, at ORDER BY last"),
                  "SELECT id FROM t FINAL ORDER BY id");
    TH_EXPECT_SQL("315\n", "SELECT count() FROM t FINAL");
}

Test(order, a_key_left_to_its_default_keeps_its_place_among_equals)
{
    th_sql("CREATE TABLE t (id UInt32, n Int32 DEFAULT id * 0 + 5) "
           "ENGINE = ReplacingMergeTree ORDER BY n");
    th_write("a.log", "{\"id\":1,\"n\":5}\n{\"id\":2}\n");
    load(0, "a.log");
    TH_EXPECT_SQL("2\t5\n", "SELECT id, n FROM t FINAL");
}

#define KEYED "(id UInt32, key UInt32) ENGINE = "
#define LATEST KEYED "ReplacingMergeTree ORDER BY key"

/* Loads t with 40 keys, of four inserts each. */
static void expect_last_records(const char *query, const char *options)
{
    sh("seq 0 39999 | awk '{print \"{\\\"id\\\":\" $1 \",\\\"key\\\":\" int($1 / 1000) "
       "\"}\"}' > a.log");
    const th_result result = load(0, th_format("a.log --batch-rows 250 %s", options));
    cr_assert_geq(reported(result, "inserts"), 160);
    TH_EXPECT_SQL("40\t999\n", "SELECT count(), min(id %% 1000) FROM %s", query);
}

Test(order, the_last_record_of_a_key_wins_across_inserts)
{
    th_sql("CREATE TABLE t " LATEST);
    expect_last_records("t FINAL", "");
}

Test(order, and_behind_a_chain_of_views)
{
    th_sql("CREATE TABLE t " KEYED "MergeTree ORDER BY id");
    th_sql("CREATE TABLE passage " KEYED "Null");
    th_sql("CREATE MATERIALIZED VIEW first TO passage AS SELECT * FROM t");
    th_sql("CREATE MATERIALIZED VIEW latest " LATEST " AS SELECT * FROM passage");
    expect_last_records("latest FINAL", "");
}

Test(order, and_behind_an_engine_that_is_not_followed)
{
    th_sql("CREATE TABLE latest " LATEST);
    th_sql("CREATE TABLE t " KEYED "Buffer(%s, latest, 1, 0, 0, 0, 0, 0, 0)", th_database());
    expect_last_records("latest FINAL", "");
}

Test(order, and_in_tables_that_the_user_cannot_see)
{
    th_private_server((server_process){.users = USER_WITH("loader", GRANT("INSERT ON test.t"))});
    th_sql("CREATE TABLE t " KEYED "Null");
    th_sql("CREATE TABLE latest " LATEST);
    th_sql("CREATE MATERIALIZED VIEW v TO latest DEFINER = default SQL SECURITY DEFINER "
           "AS SELECT * FROM t");
    expect_last_records("latest FINAL",
                        "--set clickhouse.user=loader --set clickhouse.password=hunter2-secret");
}

Test(order, and_on_shards)
{
    th_sql_on_shards(th_start_shards(NULL), "CREATE TABLE latest " LATEST);
    th_sql("CREATE TABLE t AS latest ENGINE = Distributed(pair, test, latest, key)");
    expect_last_records("t FINAL", "");
}

Test(order, a_view_gets_the_rows_neither_sorted_nor_parted)
{
    static const char *const layouts[] = {"ORDER BY name", "PARTITION BY name ORDER BY ()"};
    th_write("a.log", "{\"id\":1,\"name\":\"m\"}\n{\"id\":2,\"name\":\"z\"}\n"
                      "{\"id\":3,\"name\":\"a\"}\n{\"id\":4,\"name\":\"m\"}\n");
    for (size_t i = 0; i < RH_COUNT_OF(layouts); i++) {
        th_sql("CREATE TABLE t (id UInt32, name String) ENGINE = MergeTree %s", layouts[i]);
        th_sql("CREATE MATERIALIZED VIEW latest " LATEST " AS SELECT id, 1 AS key FROM t");
        load(0, "a.log");
        TH_EXPECT_SQL("4\n", "SELECT id FROM latest FINAL");
        th_sql("DROP TABLE latest, t");
    }
}
