#include "fixture.h"

Test(catalog, describes_a_table_with_awkward_names)
{
    th_sql("CREATE TABLE `it's.a\\\\table` (`a\tb` DateTime DEFAULT now() COMMENT 'x\\ny',"
           " m UInt8 MATERIALIZED 1, l UInt8 ALIAS m, e Tuple(a UInt8, b String) EPHEMERAL)"
           " ENGINE MergeTree PARTITION BY m ORDER BY `a\tb` COMMENT '@skip'");
    const rh_table *table = describe(OPEN(NULL), "`it's.a\\table`");
    cr_assert_str_eq(table->full_name, th_format("%s.it's.a\\table", th_database()));
    cr_assert_eq(strlen(table->uuid), 36);
    cr_assert_str_eq(table->partition_key, "m");
    cr_assert_str_eq(table->comment, "@skip");
    cr_assert_eq(table->server_major, 26);
    cr_assert_eq(table->server_minor, 7);
    cr_assert_eq(table->column_count, 4);
    cr_assert_str_eq(table->columns[0].name, "a\tb");
    cr_assert_str_eq(table->columns[0].default_expression, "now()");
    cr_assert_str_eq(table->columns[0].comment, "x\ny");
    cr_assert_str_eq(table->columns[3].type, "Tuple(a UInt8, b String)");
    const rh_default_kind kinds[] = {RH_DEFAULT, RH_MATERIALIZED, RH_ALIAS, RH_EPHEMERAL};
    for (size_t i = 0; i < RH_COUNT_OF(kinds); i++)
        cr_assert_eq(table->columns[i].default_kind, kinds[i]);
}

Test(catalog, a_missing_table_or_database_is_no_error)
{
    rh_catalog *catalog = rh_catalog_new(OPEN_AT(th_url(), "clickhouse.database=nowhere", NULL));
    const char *database;
    const char *name;
    const char *id;
    const rh_table *table;
    EXPECT_OK(rh_catalog_resolve(catalog, "t", &database, &name, &table, &err));
    cr_assert_null(table);
    cr_assert_str_eq(database, "nowhere");
    cr_assert_str_eq(name, "t");
    EXPECT_OK(rh_catalog_database_id(catalog, "nowhere", &id, &err));
    cr_assert_null(id);
    EXPECT_OK(rh_catalog_database_id(catalog, th_database(), &id, &err));
    TH_EXPECT_SQL(th_format("%s\n", id),
                  "SELECT uuid FROM system.databases WHERE name = database()");
    rh_err err;
    cr_assert_eq(rh_catalog_resolve(catalog, "a.", &database, &name, &table, &err), RH_USAGE);
    rh_catalog_free(catalog);
}

Test(catalog, many_tables_and_many_wrong_names_take_few_queries)
{
    th_private_server((server_process){.query_log = true});
    for (int i = 0; i < 30; i++)
        th_sql("CREATE TABLE t%d (c%d UInt8) ENGINE MergeTree ORDER BY ()", i, i);
    rh_catalog *catalog = rh_catalog_new(OPEN(NULL));
    for (int i = 0; i < 60; i++) {
        const rh_table *table;
        EXPECT_OK(rh_catalog_find(catalog, th_database(), th_format("t%d", i), &table, &err));
        cr_assert_eq(table != NULL, i < 30);
        if (table)
            cr_assert_str_eq(table->columns[0].name, th_format("c%d", i));
    }
    rh_catalog_free(catalog);
    th_sql("SYSTEM FLUSH LOGS");
    TH_EXPECT_SQL("4\n", "SELECT count() FROM system.query_log"
                         " WHERE type = 'QueryStart' AND http_user_agent LIKE 'rowhaul/%%'");
}

Test(catalog, tells_what_delivery_needs)
{
    th_sql("CREATE TABLE t (d Date, INDEX i lower(toString(d)) TYPE set(3)) ENGINE MergeTree"
           " PARTITION BY d ORDER BY toStartOfMonth(d)");
    th_sql("CREATE TABLE aging (d Date) ENGINE MergeTree ORDER BY d TTL d + INTERVAL 1 DAY");
    rh_server *server = OPEN(NULL);
    rh_table_facts facts = rh_catalog_facts(describe(server, "t"));
    cr_assert(facts.atomic && facts.known_empty && facts.last_block == 0);
    cr_assert_not(rh_catalog_facts(describe(server, "aging")).known_empty);

    th_sql("INSERT INTO t VALUES ('2024-01-01'), ('2024-01-02'), ('2024-01-03')");
    th_sql("CREATE MATERIALIZED VIEW v ENGINE Memory AS SELECT d FROM t");
    facts = rh_catalog_facts(describe(server, "t"));
    cr_assert(!facts.atomic && !facts.known_empty && facts.last_block == 3);
}

Test(catalog, a_user_who_may_only_insert_can_describe_and_load)
{
    th_private_server((server_process){.users = USER_WITH("loader", GRANT("INSERT ON test.t"))});
    th_sql("CREATE TABLE t ENGINE MergeTree ORDER BY n AS SELECT 1 AS n");
    th_sql("CREATE TABLE other (n UInt8) ENGINE Memory");
    rh_server *server = OPEN("clickhouse.user=loader", "clickhouse.password=hunter2-secret", NULL);
    const rh_table *table = describe(server, "t");
    cr_assert_eq(table->column_count, 1);
    cr_assert_eq(rh_catalog_facts(table).last_block, UINT64_MAX);
    EXPECT_OUTCOME(send_insert(server, insert_of("t", "2\n")), RH_INSERT_STORED);
    EXPECT_OUTCOME(send_insert(server, insert_of("other", "2\n")), RH_INSERT_FAILED);
    TH_EXPECT_SQL("3\n", "SELECT sum(n) FROM t");
}

Test(catalog, tells_where_the_order_of_rows_matters)
{
    static const struct {
        const char *value, *engine;
        bool matters;
    } tables[] = {
        {"Int8", "MergeTree ORDER BY k", false},
        {"Int8", "VersionedCollapsingMergeTree(v, k) ORDER BY k", false},
        {"Int8", "SummingMergeTree ORDER BY k", false},
        {"SimpleAggregateFunction(max, Int8)", "AggregatingMergeTree ORDER BY k", false},
        {"Int8", "Memory", false},
        {"Int8", "Null", false},
        {"Int8", "ReplacingMergeTree ORDER BY k", true},
        {"Int8", "CollapsingMergeTree(v) ORDER BY k", true},
        {"Int8", "CoalescingMergeTree ORDER BY k", true},
        {"SimpleAggregateFunction(anyLast, Int8)", "AggregatingMergeTree ORDER BY k", true},
        {"Int8", "Join(ANY, LEFT, k)", true},
    };
    rh_server *server = OPEN(NULL);
    for (size_t i = 0; i < RH_COUNT_OF(tables); i++) {
        th_sql("CREATE TABLE t%zu (k UInt8, v %s) ENGINE %s", i, tables[i].value, tables[i].engine);
        th_sql("CREATE TABLE front%zu (k UInt8, v Int8) ENGINE MergeTree ORDER BY v", i);
        th_sql("CREATE MATERIALIZED VIEW v%zu TO t%zu AS SELECT * FROM front%zu", i, i, i);
        cr_expect_eq(describe(server, th_format("t%zu", i))->order_need,
                     tables[i].matters ? RH_ORDER_BY_KEY : RH_ORDER_FREE, "%s", tables[i].engine);
        cr_expect_eq(describe(server, th_format("front%zu", i))->order_need,
                     tables[i].matters ? RH_ORDER_OF_INPUT : RH_ORDER_FREE, "%s", tables[i].engine);
    }
}
