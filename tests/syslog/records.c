#include "syslog/records.h"

#include "base/arena.h"
#include "base/json_text.h"
#include "support/harness.h"

static rh_arena kept;

rh_str padded(rh_str text)
{
    char *copy = rh_arena_alloc(&kept, text.len + RH_PADDING);
    memcpy(copy, text.ptr, text.len);
    for (size_t i = 0; i < RH_PADDING; i++)
        copy[text.len + i] = " 1:\"]\n"[(text.len + i) % 6];
    return (rh_str){copy, text.len};
}

static void check_nodes(const rh_record *record)
{
    uint32_t fields = 0;
    RH_EACH_CHILD (field, record->root)
        fields++;
    cr_assert_eq(fields, record->root->len);
    for (const rh_node *node = record->root; node < record->root + record->root->span; node++) {
        if (node->kind == RH_STRING &&
            !(node->flags & RH_NODE_BYTES) != rh_utf8_valid(rh_node_text(node)))
            cr_assert_fail("line %lu has a string wrongly flagged", (unsigned long)record->line);
    }
    const rh_node *stamp = rh_node_member(record->root, RH_STR("timestamp"));
    rh_time time;
    cr_assert(!stamp ||
              (rh_time_parse(rh_node_text(stamp), NULL, &time) == RH_TIME_OK &&
               time.seconds == record->stamp.seconds && time.nanos == record->stamp.nanos));
}

static void describe(rh_buf *out, const rh_record *record)
{
    const char *const keys[] = {"timestamp", "hostname", "appname", "procid", "message"};
    rh_buf_printf(out, "%lu", (unsigned long)record->line);
    for (size_t i = 0; i < RH_COUNT_OF(keys); i++) {
        const rh_node *node = rh_node_member(record->root, rh_str_of(keys[i]));
        rh_buf_printf(out, "|%.*s", RH_STR_ARGS(node ? rh_node_text(node) : RH_STR("")));
    }
    rh_buf_add_text(out, record->odd_header ? "|odd" : "");
}

static void drain(rh_syslog_parser *parser, bool as_json, bool in_runs, rh_buf *out)
{
    rh_record records[RH_RUN_RECORDS];
    rh_reject reject;
    for (rh_parsed got; (got = rh_syslog_next(parser, records, &reject)) != RH_PARSED_END;) {
        if (got == RH_PARSED_REJECT) {
            rh_buf_printf(out, "%lu|%s\n", (unsigned long)records->line, reject.reason);
            continue;
        }
        const size_t count =
            1 + (in_runs ? rh_syslog_more(parser, records + 1, RH_RUN_RECORDS - 1) : 0);
        for (const rh_record *record = records; record < records + count; record++) {
            check_nodes(record);
            if (as_json)
                rh_json_write_node(out, record->root);
            else
                describe(out, record);
            rh_buf_add_byte(out, '\n');
        }
    }
}

const char *records_of(rh_str text, reading how)
{
    const rh_settings settings = {.max_record_bytes = 4096};
    const rh_zone *zone = NULL;
    cr_assert(!how.zone || rh_zone_find(how.zone, &zone));
    rh_cursor cursor = {.line = 1, .year = how.year};
    rh_syslog_detect(padded(text), &cursor.layout);
    rh_syslog_parser *parser = rh_syslog_parser_new(&settings);
    const bool in_stretches = how.seed != 0;
    rh_buf out = {0};
    for (size_t arrived = 0; cursor.offset < text.len;) {
        arrived += in_stretches ? (size_t)rand_r(&how.seed) % 90 : text.len;
        arrived = RH_MIN(arrived, text.len);
        const rh_cursor start = cursor;
        const rh_str held = padded((rh_str){text.ptr + start.offset, arrived - start.offset});
        const size_t len = rh_framing_cut(&settings, &cursor, held, arrived == text.len);
        rh_syslog_begin(parser, &start, zone, padded((rh_str){held.ptr, len}));
        drain(parser, how.as_json, !in_stretches, &out);
    }
    rh_syslog_parser_free(parser);
    const char *result = rh_arena_copy(&kept, rh_buf_str(&out)).ptr;
    rh_buf_free(&out);
    return result;
}
