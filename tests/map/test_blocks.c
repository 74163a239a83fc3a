/* The mapper's claims about partitions and order, held against what ClickHouse computes. */
#include "map/loading.h"

#include "base/json_tree.h"

enum { RECORDS = 600 };

typedef struct {
    rh_buf labels[RECORDS]; /* each record's partition, in hex */
    size_t blocks, most_rows;
} outcome;

static void take_block(void *context, const rh_filled_block *filled)
{
    outcome *out = context;
    out->blocks++;
    out->most_rows = RH_MAX(out->most_rows, filled->block->rows);
    for (size_t row = 0; row < filled->block->rows; row++) {
        for (size_t i = 0; i < filled->partition.len; i++)
            rh_buf_printf(&out->labels[filled->records[row]], "%02x",
                          (unsigned char)filled->partition.ptr[i]);
    }
}

static const char *record_text(uint32_t id, long step)
{
    return th_format("{\"id\":%u,\"at\":%ld,\"org\":\"o%u\"}", id, 1703800000 + id * step, id % 3);
}

/* Gives a SQL array of the records' partitions. */
static const char *map_records(long step, const char *setting, outcome *out)
{
    const rh_settings *settings = rh_config_settings(
        th_config(th_format("clickhouse.url=%s", th_url()),
                  th_format("clickhouse.table=%s.t", th_database()), setting, NULL));
    rh_server *server;
    rh_schema_view view;
    open_view(settings, &server, &view);
    rh_mapper *mapper = rh_mapper_new(view.router, take_block, out);
    rh_json_parser *parser = rh_json_parser_new(4);
    rh_buf text = {0};
    rh_mapper_begin(mapper, (rh_batch_id){1800000000000, 1}, 1);
    for (uint32_t id = 0; id < RECORDS; id++) {
        text.len = 0;
        rh_buf_add_text(&text, record_text(id, step));
        const rh_record record = {.root = rh_json_parse(parser, rh_buf_str(&text)),
                                  .raw = rh_buf_str(&text)};
        rh_reject reject;
        rh_err err;
        cr_assert_eq(rh_mapper_add(mapper, &record, "in", id, &reject, &err), RH_MAPPED_ROW);
    }
    rh_mapper_flush(mapper);
    text.len = 0;
    for (size_t id = 0; id < RECORDS; id++) {
        rh_buf_printf(&text, "%s'%s'", id ? "," : "", rh_buf_text(&out->labels[id]));
        rh_buf_free(&out->labels[id]);
    }
    const char *labels = th_format("[%s]", rh_buf_text(&text));
    rh_buf_free(&text);
    rh_json_parser_free(parser);
    rh_mapper_free(mapper);
    rh_schema_view_close(&view);
    rh_server_close(server);
    return labels;
}

static void given_partitions(const char *key)
{
    th_sql("CREATE OR REPLACE TABLE t (id UInt32, at DateTime('Asia/Kolkata'), org String) "
           "ENGINE MergeTree PARTITION BY %s ORDER BY id",
           key);
}

Test(blocks, hold_exactly_the_servers_partitions)
{
    static const struct {
        const char *key;
        long step;
    } cases[] = {
        {"toStartOfHour(at)", 60},
        {"toDate(at)", 1800},
        {"toStartOfWeek(at)", 9000},
        {"toMonday(at)", 9000},
        {"(toYYYYMM(at), org)", 9000},
        {"toStartOfQuarter(at)", 90000},
        {"toYear(at)", 600},
        {"org", 1},
        {"tuple()", 1},
    };
    for (size_t i = 0; i < RH_COUNT_OF(cases); i++) {
        given_partitions(cases[i].key);
        const char *labels = map_records(cases[i].step, NULL, &(outcome){0});
        const char *agree =
            th_sql("SELECT uniqExact(ours) = uniqExact(ours, theirs) AND uniqExact(theirs) = "
                   "uniqExact(ours) AND min(ours) != '' FROM (SELECT %s[number + 1] AS ours, "
                   "toDateTime(1703800000 + number * %ld, 'Asia/Kolkata') AS at, number %% 3 AS "
                   "org, toString(%s) AS theirs FROM numbers(%d))",
                   labels, cases[i].step, cases[i].key, RECORDS);
        cr_assert_str_eq(agree, "1\n", "%s", cases[i].key);
    }
}

Test(blocks, are_left_to_the_server_for_a_complex_key_or_very_many_partitions)
{
    given_partitions("id % 7");
    TH_EXPECT_SQL("['']\n", "SELECT arrayDistinct(%s)", map_records(1, NULL, &(outcome){0}));
    given_partitions("toDate(at)");
    outcome out = {0};
    TH_EXPECT_SQL("\n", "SELECT %s[-1]", map_records(86400, NULL, &out));
    cr_assert_lt(out.blocks, RECORDS / 2);
}

Test(blocks, keep_to_the_batch_limits)
{
    given_partitions("tuple()");
    outcome by_rows = {0}, by_bytes = {0};
    map_records(1, "insert.batch_rows=250", &by_rows);
    cr_assert(by_rows.blocks == 3 && by_rows.most_rows == 250);
    map_records(1, "insert.batch_bytes=2048", &by_bytes);
    /* A row is two UInt32 and a string of three bytes. */
    cr_assert_leq(by_bytes.most_rows * 11, 2048);
}

Test(blocks, header_rows_arrive_in_the_servers_own_uuid_order)
{
    th_sql("CREATE TABLE t (" HEADER_COLUMNS ") ENGINE MergeTree PARTITION BY "
           "(toYYYYMM(_timestamp_load), _org_id) ORDER BY (_org_id, _timestamp_load, _uuid)");
    th_shell("seq 70000 | sed -E 's/.*(.)/{\"id\":&,\"_org_id\":\"o\\1\"}/' > in.log");
    load_routed("--table t");
    TH_EXPECT_SQL("10\t1\n",
                  "SELECT count(), min(ids = arraySort(ids)) FROM (SELECT groupArray(id) AS ids "
                  "FROM (SELECT _org_id, _json.id::UInt32 AS id FROM t ORDER BY _org_id, "
                  "_timestamp_load, _uuid) GROUP BY _org_id)");
}
