#include "map/loading.h"

#include <sys/wait.h>

static void given_tables(const char *database, const char *first, const char *second)
{
    th_sql("CREATE DATABASE IF NOT EXISTS %s", database);
    for (int i = 0; i < 2; i++)
        th_sql("CREATE TABLE %s.`%s` (id UInt8, _org_id String, _source String) ENGINE MergeTree "
               "ORDER BY id",
               database, i ? second : first);
}

static const char *placed(const char *database)
{
    return th_sql(
        "SELECT _table, groupArraySorted(99)(id) FROM merge('%s', '') GROUP BY 1 ORDER BY 1",
        database);
}

#define EXPECT_ROUTED(options, expected)                                                           \
    do {                                                                                           \
        load_routed(options);                                                                      \
        const char *rows_ = placed(th_database());                                                 \
        cr_assert_str_eq(rows_, expected, "with [%s]:\n%s", options, rows_);                       \
    } while (0)

Test(routing, by_source_and_else_to_the_landing_table)
{
    given_tables(th_database(), "main", "fw-edge");
    given_tables(th_database(), "auth", "lobby");
    given_records("{'id':1,'_source':'auth'}\n{'id':2,'_source':'fw-edge','e':{'kind':'auth'}}\n"
                  "{'id':3,'_source':'sshd'}\n{'id':4,'_source':7}\n");
    EXPECT_ROUTED("", "auth\t[1]\nfw-edge\t[2]\nmain\t[3,4]\n");
    cr_assert(strstr(findings(), "unrouted sshd 1\n"), "%s", findings());
    EXPECT_ROUTED("--source auth", "auth\t[1,4]\nfw-edge\t[2]\nmain\t[3]\n");
    EXPECT_ROUTED("--set 'routing.table_fields=[e.kind, _source]'", "auth\t[1,2]\nmain\t[3,4]\n");
    EXPECT_ROUTED("--set routing.source_to_table.sshd=auth",
                  "auth\t[1,3]\nfw-edge\t[2]\nmain\t[4]\n");
    EXPECT_ROUTED("--set routing.allowed_tables=auth", "auth\t[1]\nmain\t[2,3,4]\n");
    EXPECT_ROUTED("--set routing.default_table=lobby", "auth\t[1]\nfw-edge\t[2]\nlobby\t[3,4]\n");
    EXPECT_ROUTED("--set routing.missing_table=hold --set schema.pending_max_age_secs=0",
                  "auth\t[1]\nfw-edge\t[2]\nmain\t[4]\n");
    cr_assert_str_eq(rejects(), "no_table\n");
}

/* Past the first few tables of a piece, LowCardinality text takes another way. */
Test(routing, many_like_tables_get_their_own_values)
{
    enum { TABLES = 12, RECORDS = 9000 };
    for (int i = 0; i < TABLES; i++)
        th_sql("CREATE TABLE t%d (id UInt32, a LowCardinality(String), b "
               "LowCardinality(Nullable(String)), "
               "c LowCardinality(String) DEFAULT 'none', d Array(LowCardinality(String))) "
               "ENGINE MergeTree ORDER BY (a, id)",
               i);
    rh_buf lines = {0};
    for (int id = 0; id < RECORDS; id++) {
        rh_buf_printf(&lines, "{'id':%d,'_source':'t%d','a':'a%d','d':['%d','one of many letters']",
                      id, id * 5 % TABLES, id % 701, id % 5);
        rh_buf_printf(&lines, id % 7 ? ",'b':'b%1$d','c':'c%1$d'}\n" : ",'stray':%d}\n", id % 11);
    }
    given_records(rh_buf_text(&lines));
    rh_buf_free(&lines);
    const th_result result = load_routed("--set limits.memory=8MiB");
    TH_EXPECT_SQL("9000\t9000\n",
                  "SELECT uniqExact(id), countIf(_table = 't' || toString(id * 5 %% 12) AND a = "
                  "'a' || toString(id %% 701) "
                  "AND d = [toString(id %% 5), 'one of many letters'] AND "
                  "if(id %% 7, b = 'b' || toString(id %% 11) AND c = 'c' || toString(id %% 11), "
                  "b IS NULL AND c = 'none')) FROM merge('^t')");
    cr_assert_eq(reported("fields_unstored"), (RECORDS + 6) / 7, "%s", result.out);
}

Test(routing, a_held_record_lands_if_its_table_appears_in_time)
{
    given_records("{'id':1,'_source':'late'}\n");
    const th_process load =
        th_spawn("exec rowhaul load in.log --url %s --set routing.default_db=%s "
                 "--set schema.pending_max_age_secs=40",
                 th_url(), th_database());
    while (!strstr(th_shell("sleep 0.05; cat %s", load.err_path).out, ".late: a load waits 40 s"))
        cr_assert_eq(waitpid(load.pid, NULL, WNOHANG), 0, "%s", th_read(load.err_path).ptr);
    given_tables(th_database(), "late", "other");
    cr_assert_eq(th_wait(load).status, 0);
    cr_assert_str_eq(placed(th_database()), "late\t[1]\n");
}

Test(routing, an_org_has_its_own_database_and_no_record_can_pick_one)
{
    const char *own = th_format("%s_acme", th_database());
    given_tables(th_database(), "main", "auth");
    given_tables(own, "main", "auth");
    given_records(
        th_format("{'id':1,'_org_id':'acme','_source':'auth'}\n{'id':2,'_org_id':'acme'}\n"
                  "{'id':3,'_org_id':'%s','_source':'auth'}\n{'id':4,'_source':'%s.auth'}\n"
                  "{'id':5,'_source':'auth` (id) SELECT 9 --'}\n"
                  "{'id':6,'_source':'auth\\u0000x'}\n{'id':7,'_source':'../auth\\\\'}\n"
                  "{'id':8,'_org_id':'x','_org_id':'acme'}\n",
                  own, own));
    EXPECT_ROUTED(th_format("--set routing.org_routes.acme=%s", own),
                  "auth\t[3]\nmain\t[4,5,6,7]\n");
    cr_assert_str_eq(placed(own), "auth\t[1]\nmain\t[2]\n");
    cr_assert_str_eq(rejects(), "duplicate_org _org_id\n");

    th_sql("TRUNCATE ALL TABLES FROM %s", own);
    given_records("{'id':9}\n");
    EXPECT_ROUTED(th_format("--set routing.default_db=%s", own), "");
    cr_assert_str_eq(placed(own), "main\t[9]\n");
}

Test(routing, odd_names_of_real_tables_and_columns_stay_names)
{
    th_sql("CREATE TABLE `a\\`b'; c` (`x\\`) y` UInt8) ENGINE MergeTree ORDER BY ()");
    th_write("in.log", "{\"_source\":\"a`b'; c\",\"x`) y\":5}\n");
    load_routed("");
    TH_EXPECT_SQL("5\n", "SELECT * FROM `a\\`b'; c`");
}

Test(routing, a_mapping_applies_where_it_can_but_must_fit_some_table)
{
    given_tables(th_database(), "main", "auth");
    th_sql("ALTER TABLE auth ADD COLUMN user String");
    given_records("{'id':1,'_source':'auth','who':'ana'}\n{'id':2,'who':'bo'}\n");
    for (int dry = 0; dry < 2; dry++) {
        const char *command = dry ? "check" : "load";
        const th_result typo = run_afresh(th_format("%s in.log --map usr=who", command));
        cr_assert_eq(typo.status, 2);
        TH_EXPECT_HAS(typo.err, "did you mean user?");
        cr_assert_eq(run_afresh(th_format("%s in.log --exclude password", command)).status, 2);
        cr_assert_str_eq(placed(th_database()), "");
    }
    EXPECT_ROUTED("--map user=who", "auth\t[1]\nmain\t[2]\n");
    TH_EXPECT_SQL("ana\n", "SELECT user FROM auth");
}

static const char *letter(const char *rest)
{
    return th_format("{'timestamp':1,'service':'loader','attempts':0,%s}\n", rest);
}

Test(replay, a_dead_letter_is_routed_by_its_topic)
{
    given_tables(th_database(), "main", "vpn");
    given_records(letter("'reason':'x','source':{'topic':'vpn_land'},'_json':{'id':1}"));
    cr_assert_eq(run_afresh("replay in.log").status, 0);
    TH_EXPECT_SQL("1\tvpn\n", "SELECT id, _source FROM vpn");
    cr_assert_eq(run_afresh("replay in.log --set routing.topic_suffixes=_in").status, 0);
    TH_EXPECT_SQL("1\tvpn_land\n", "SELECT id, _source FROM main");
}

Test(replay, a_reject_returns_to_its_runs_table_but_never_to_another_orgs)
{
    const char *own = th_format("%s_acme", th_database());
    given_tables(own, "t", "other");
    given_tables(th_database(), "main", "auth");
    given_records("{'id':300,'_org_id':'acme'}\n{'id':301,'_org_id':'rival'}\n");
    load_routed(th_format("--table %s.t --source app", own));
    th_shell("mv rejects.ndjson first.ndjson");
    th_sql("CREATE OR REPLACE TABLE %s.t (id UInt16, _source String) ENGINE MergeTree ORDER BY id",
           own);
    cr_assert_eq(
        run_afresh(th_format("replay first.ndjson --set routing.org_routes.acme=%s", own)).status,
        3);
    TH_EXPECT_SQL("300\tapp\n", "SELECT * FROM %s.t", own);
    cr_assert_str_eq(rejects(), "wrong_org\n");
}

Test(replay, a_promoted_row_maps_by_column_name)
{
    given_table("_timestamp DateTime64(3, 'Asia/Tokyo'), _org_id String, _raw Nullable(String), "
                "_json Nullable(JSON), who String COMMENT '@source: user.name'");
    th_sql("ALTER TABLE t MODIFY COMMENT '@capture_mode: raw_only'");
    given_records(letter(th_format(
        "'reason':'clickhouse_permanent_reject table=%s.t: no','_json':{'_org_id':'acme',"
        "'_timestamp':'2024-05-06 07:08:09.000','_source':'s','_raw':'as sent','who':'ana'}",
        th_database())));
    const th_result result = run_afresh("replay in.log");
    cr_assert_eq(result.status, 0, "%s", result.err);
    TH_EXPECT_SQL("2024-05-06 16:08:09.000\tacme\tas sent\t\\N\tana\n", "SELECT * FROM t");
}
