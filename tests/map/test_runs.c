/* Records that are mapped in runs against the same records mapped one by one. */
#include "map/loading.h"

#include "parse/parser.h"
#include "wire/wire.h"

enum { RECORDS = 4000 };

static unsigned seed = 1;

static unsigned below(unsigned limit)
{
    return (unsigned)rand_r(&seed) % limit;
}

/* The first text, but for one time in `rarity`. Texts are parted by bars. */
static void add_one_of(rh_buf *out, unsigned rarity, const char *texts)
{
    for (unsigned skipped = below(rarity) ? 0 : 1 + below(8); skipped && strchr(texts, '|');
         skipped--)
        texts = strchr(texts, '|') + 1;
    for (; *texts && *texts != '|'; texts++) {
        if (*texts == '#')
            rh_buf_printf(out, "%u", 1 + below(90));
        else
            rh_buf_add_byte(out, *texts == '\'' ? '"' : *texts);
    }
}

static void add_json(rh_buf *out, unsigned number)
{
    rh_buf_printf(out, "{\"timestamp\":\"2024-05-%02uT%02u", 1 + number / 500 + !below(150),
                  number % 500 / 21);
    add_one_of(out, 300, ":08:09.#Z'|'|:65:00Z'|'}");
    add_one_of(out, 60,
               below(3) ? ",'appname':'a'||,'appname':'t'|,'appname':'t'|,'appname':'app#'"
                        : ",'appname':'b'|,'_org_id':1,'_org_id':2");
    add_one_of(out, 4, ",'procid':#||,'procid':null|,'procid':''|,'procid':'#'");
    add_one_of(
        out, 100,
        ",'severity':#|,'severity':300|,'severity':-1|,'severity':'x'|,'severity':1,'severity':2|");
    add_one_of(out, 3,
               ",'hostname':'h#'||,'hostname':null|,'hostname':'a host of many letters "
               "#'|,'hostname':[1]|,'hostname':''");
    add_one_of(out, 5, ",'ratio':#.#||,'ratio':null|,'ratio':-1e#|,'ratio':'#'");
    add_one_of(out, 4, ",'flag':true||,'flag':null|,'flag':'no'|,'flag':false");
    add_one_of(out, 4,
               ",'http':{'status':#}||,'http':{'other':1}|,'http':{}|,'http.status':#|,'http':{'"
               "status':#,'x':[]}");
    add_one_of(out, 200, "|,'http':{'status':7}|,'tags':[{}],'ratio':[]");
    add_one_of(out, 2, ",'tags':['t#','u']||,'tags':[]|,'tags':null|,'tags':'t'");
    add_one_of(out, 3, "|,'extra#':1|,'structured_data':{'a':'#'}|,'more':null");
    add_one_of(out, 5, ",'message':'m #'}|}|,'message':'tab\\t#'}|,'message':{'a':#}}");
    add_one_of(out, 200, "\n|\n\n|\r\n|\n{'nothing':1}\n|\n[{'procid':1}]\n|\n{\n");
}

static void add_syslog(rh_buf *out, unsigned number)
{
    add_one_of(out, 20, "<#>1 |<1>1 |<191>1 ");
    rh_buf_printf(out, "2024-05-%02u", 1 + number / 500 + !below(150));
    add_one_of(out, 3, "T07:08:09.#Z|T07:08:09Z|T07:08:09.123456+02:00|T07:08:09.5-01:00");
    add_one_of(out, 5, " h#| -| a-host-of-many-letters-#");
    add_one_of(out, 60, below(3) ? " a| -| t| t| app#" : " b| t");
    add_one_of(out, 3, " #| -");
    add_one_of(out, 2, " -| id#");
    add_one_of(out, 3, " -| [a b='#']| [a b='\\]'][c]| [a| [z y='#' x='1']");
    add_one_of(out, 100,
               " m #\n| \xff\n| m\n  more\n|\nno syslog\n|\n<13>1 - h a x - - timeless\n|\n<13>1 "
               "2024-05-01T00:00:00Z h a x - - m\n");
}

static void write_block(void *context, const rh_filled_block *filled)
{
    rh_buf *out = context;
    for (size_t row = 0; row < filled->block->rows; row++) {
        cr_assert(!row || filled->records[row] > filled->records[row - 1]);
        rh_buf_printf(out, "%u in %s from %u, defaults %lx", filled->records[row],
                      filled->form->table->name, filled->records[0],
                      (unsigned long)filled->defaulted);
        for (size_t i = 0; i < filled->block->column_count; i++) {
            rh_buf_add_byte(out, '|');
            rh_column_show(filled->block->columns[i], row, out);
        }
        rh_buf_add_byte(out, '\n');
    }
}

static void write_finding(void *context, rh_finding_kind kind, rh_str subject, const char *example,
                          uint64_t count)
{
    rh_buf_printf(context, "%d %.*s %s %lu\n", (int)kind, RH_STR_ARGS(subject),
                  example ? example : "", (unsigned long)count);
}

static void write_counts(rh_mapper *mapper, rh_buf *out)
{
    rh_counters counters = {0};
    rh_mapper_collect(mapper, &counters, write_finding, out);
#define WRITE_COUNTER(name, meaning)                                                               \
    rh_buf_printf(out, #name " %lu\n", (unsigned long)counters.name);
    RH_COUNTERS(WRITE_COUNTER)
#undef WRITE_COUNTER
}

/* Gives how many of them became rows in runs. */
static size_t map_records(rh_mapper *mapper, const rh_record *records, uint32_t count,
                          uint32_t first, bool in_runs, rh_buf *out)
{
    bool taken[RH_MOST_RECORDS] = {0};
    size_t run_rows = in_runs ? rh_mapper_add_routed(mapper, records, count, first, taken) : 0;
    for (uint32_t at = 0; at < count;) {
        const size_t rows =
            in_runs ? rh_mapper_add_usual(mapper, records + at, count - at, first + at) : 0;
        rh_reject reject;
        rh_err err;
        if (!rows && !taken[at] &&
            rh_mapper_add(mapper, records + at, "in", first + at, &reject, &err) != RH_MAPPED_ROW)
            rh_buf_printf(out, "%u %s: %s\n", first + at, reject.reason, reject.error);
        run_rows += rows;
        at += rows ? (uint32_t)rows : 1;
    }
    return run_rows;
}

/* Writes down all that comes of the text, and gives how many rows were made in runs. */
static size_t map_text(const rh_settings *settings, rh_mapper *mapper, rh_str text, bool in_runs,
                       rh_buf *out)
{
    rh_parser *parser = rh_parser_new(settings);
    const rh_cursor start = {
        .line = 1, .layout = *text.ptr == '{' ? RH_LAYOUT_JSON_LINES : RH_LAYOUT_SYSLOG_LINES};
    rh_parser_begin(parser, &start, text);
    rh_mapper_begin(mapper, (rh_batch_id){1800000000000, 1}, 1);
    static rh_record records[RH_MOST_RECORDS];
    rh_reject reject;
    size_t run_rows = 0;
    uint32_t number = 0;
    for (rh_parsed parsed; (parsed = rh_parser_next(parser, records, &reject)) != RH_PARSED_END;) {
        if (parsed != RH_PARSED_RECORD)
            continue;
        const size_t most = rh_mapper_wants_many(mapper) ? RH_MOST_RECORDS : RH_RUN_RECORDS;
        const uint32_t count =
            1 + (in_runs ? (uint32_t)rh_parser_more(parser, records + 1, most - 1) : 0);
        run_rows += map_records(mapper, records, count, number, in_runs, out);
        number += count;
    }
    rh_mapper_flush(mapper);
    write_counts(mapper, out);
    rh_parser_free(parser);
    return run_rows;
}

static void write_bytes(void *context, const rh_filled_block *filled)
{
    rh_wire_write_block(filled->block, context);
}

/* A later run rebuilds an insert on a mapper with another past, and must get the same bytes. */
static void expect_no_trace_of_earlier_pieces(const rh_settings *settings, rh_router *router,
                                              rh_str text)
{
    rh_buf bytes = {0}, notes = {0};
    rh_mapper *mapper = rh_mapper_new(router, write_bytes, &bytes);
    const size_t run_rows = map_text(settings, mapper, text, true, &notes);
    const size_t fresh = bytes.len;
    /* The piece before ends in the partition that this one begins with. */
    const char *end = memchr(text.ptr + text.len / 10, '\n', text.len / 2);
    map_text(settings, mapper, (rh_str){text.ptr, (size_t)(end - text.ptr)}, true, &notes);
    bytes.len = fresh;
    cr_assert_eq(map_text(settings, mapper, text, true, &notes), run_rows);
    cr_assert(bytes.len == 2 * fresh && memcmp(bytes.data, bytes.data + fresh, fresh) == 0);
    rh_mapper_free(mapper);
    rh_buf_free(&bytes);
    rh_buf_free(&notes);
}

static size_t map_afresh(const rh_settings *settings, rh_router *router, rh_str text, bool in_runs,
                         rh_buf *out)
{
    rh_mapper *mapper = rh_mapper_new(router, write_block, out);
    const size_t run_rows = map_text(settings, mapper, text, in_runs, out);
    rh_mapper_free(mapper);
    return run_rows;
}

static void expect_same(rh_str text, bool routed, const char *setting)
{
    const rh_settings *settings = rh_config_settings(th_config(
        th_format("clickhouse.url=%s", th_url()),
        th_format(routed ? "routing.default_db=%s" : "clickhouse.table=%s.t", th_database()),
        "routing.table_fields=[appname]", "routing.default_table=t", setting, NULL));
    rh_server *server;
    rh_schema_view view;
    open_view(settings, &server, &view);
    rh_buf single = {0}, runs = {0};
    map_afresh(settings, view.router, text, false, &single);
    const size_t run_rows = map_afresh(settings, view.router, text, true, &runs);
    const char *context = th_format("%s%s%s", th_sql("SHOW CREATE t"), routed ? "routed " : "",
                                    setting ? setting : "");
    cr_assert_gt(run_rows, RECORDS / 5, "%zu rows in runs for %s", run_rows, context);
    const th_result difference = th_shell(
        "set -o pipefail; export LC_ALL=C; diff -a <(sort %s) <(sort %s) | head",
        th_write_bytes("single", rh_buf_str(&single)), th_write_bytes("runs", rh_buf_str(&runs)));
    cr_assert_eq(difference.status, 0, "%s\n%s", context, difference.out);
    if (!setting)
        expect_no_trace_of_earlier_pieces(settings, view.router, text);
    rh_buf_free(&single);
    rh_buf_free(&runs);
    rh_schema_view_close(&view);
    rh_server_close(server);
}

static void expect_same_in_every_table(void (*add_record)(rh_buf *out, unsigned number))
{
    static const char *const tables[] = {
        "(timestamp DateTime64(3), severity UInt8, hostname LowCardinality(String), procid UInt32, "
        "ratio Float64, flag Bool, `http.status` UInt16, tags Array(LowCardinality(String)), "
        "structured_data Map(String, String), message String) "
        "ENGINE MergeTree PARTITION BY toDate(timestamp) ORDER BY (hostname, timestamp)",

        "(timestamp Nullable(DateTime), severity Nullable(Int8), procid Nullable(Int64), "
        "hostname LowCardinality(Nullable(String)), ratio Nullable(Float32), flag Nullable(Bool), "
        "message Nullable(String), http JSON, msgid Dynamic) ENGINE MergeTree ORDER BY ()",

        "(_uuid UUID, _timestamp_load DateTime64(3), timestamp DateTime, procid UInt32 DEFAULT 7, "
        "hostname String DEFAULT 'none', kind String COMMENT '@default: log', "
        "level String COMMENT '@source: first(severity/ratio) | \"none\"', "
        "id String COMMENT '@source: structured_data[0].id') "
        "ENGINE MergeTree ORDER BY timestamp TTL timestamp + INTERVAL 985 DAY",

        "(procid String, timestamp Dynamic, times Array(DateTime64(6)) COMMENT '@source: "
        "timestamp', message "
        "String) "
        "ENGINE MergeTree ORDER BY ()",
    };
    static const char *const settings[] = {NULL,
                                           "insert.batch_rows=100",
                                           "json.infer_dates=true",
                                           "insert.batch_bytes=64KiB",
                                           "insert.format=RowBinary",
                                           "mapping.columns.procid=procid"};
    rh_buf text = {0};
    for (unsigned number = 0; number < RECORDS; number++)
        add_record(&text, number);
    for (size_t i = 0; i < RH_COUNT_OF(tables); i++) {
        th_sql("CREATE OR REPLACE TABLE t %s", tables[i]);
        th_sql("CREATE OR REPLACE TABLE a AS t");
        th_sql("CREATE OR REPLACE TABLE b %s", tables[(i + 1) % RH_COUNT_OF(tables)]);
        for (size_t setting = 0; setting < RH_COUNT_OF(settings); setting++) {
            expect_same(rh_buf_str(&text), false, settings[setting]);
            expect_same(rh_buf_str(&text), true, settings[setting]);
        }
    }
    rh_buf_free(&text);
}

Test(runs, of_json_give_the_same_blocks_rejects_and_counts)
{
    expect_same_in_every_table(add_json);
}

Test(runs, of_syslog_give_the_same_blocks_rejects_and_counts)
{
    expect_same_in_every_table(add_syslog);
}
