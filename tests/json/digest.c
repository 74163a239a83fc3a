#include "digest.h"

#include "base/json_text.h"
#include "parse/parser.h"
#include "parse/reject_entry.h"

#include <inttypes.h>

char *th_padded(rh_str text)
{
    static const char lures[] = "}]\"1,\\:{\n";
    char *copy = rh_alloc(text.len + RH_PADDING, 1);
    memcpy(copy, text.ptr, text.len);
    memset(copy + text.len, lures[text.len % (sizeof lures - 1)], RH_PADDING);
    return copy;
}

static void write_answer(const rh_settings *settings, rh_parsed parsed, const rh_record *record,
                         const rh_reject *reject, rh_buf *digest, rh_buf *rejects)
{
    static const rh_reject stand_in = {.reason = "bad_value", .column = "n", .error = "no number"};
    const bool read_before = record->letter && record->letter->file.len;
    rh_buf_printf(digest, "%" PRIu64 " ", read_before ? record->letter->line : record->line);
    if (parsed == RH_PARSED_RECORD) {
        rh_json_write_node(digest, record->root);
        reject = &stand_in;
    } else if (parsed == RH_PARSED_REJECT) {
        rh_buf_printf(digest, "!%s", reject->reason);
    } else {
        rh_buf_add_text(digest, "filtered");
    }
    rh_buf_add_byte(digest, '\n');
    if (rejects && parsed != RH_PARSED_FILTERED)
        rh_reject_entry_write(rejects, settings,
                              &(rh_reject_entry){record, reject, "in.log", settings->table, 1, 0});
}

static void read_piece(const th_reading *reading, rh_parser *parser, rh_buf *digest,
                       rh_buf *rejects)
{
    rh_record records[RH_RUN_RECORDS];
    rh_reject reject;
    for (rh_parsed parsed; (parsed = rh_parser_next(parser, records, &reject)) != RH_PARSED_END;) {
        const bool in_runs = parsed == RH_PARSED_RECORD && !reading->most_bytes;
        const size_t count =
            1 + (in_runs ? rh_parser_more(parser, records + 1, RH_RUN_RECORDS - 1) : 0);
        for (size_t i = 0; i < count; i++)
            write_answer(reading->settings, parsed, &records[i], &reject, digest, rejects);
    }
}

static rh_cursor detect(th_reading reading, rh_str text)
{
    const size_t len = RH_MIN(text.len, RH_HEAD_BYTES);
    char *head = th_padded((rh_str){text.ptr, len});
    rh_cursor start;
    rh_framing_detect(reading.settings, reading.dead_letters, (rh_str){head, len}, len == text.len,
                      &start);
    free(head);
    return start;
}

void th_digest(th_reading reading, rh_str text, rh_buf *digest, rh_buf *rejects)
{
    const rh_settings *settings = reading.settings;
    rh_parser *parser = rh_parser_new(settings);
    rh_cursor cursor = detect(reading, text);
    rh_skip skip = {.done = true};
    for (size_t arrived = 0; cursor.offset < text.len;) {
        arrived +=
            reading.most_bytes ? 1 + (size_t)rand_r(&reading.seed) % reading.most_bytes : text.len;
        arrived = RH_MIN(arrived, text.len);
        const rh_cursor start = cursor;
        const rh_str held = {text.ptr + start.offset, arrived - start.offset};
        char *copy = th_padded(held);
        if (!skip.done) {
            rh_framing_skip(&cursor, &skip, (rh_str){copy, held.len});
        } else {
            const size_t len =
                rh_framing_cut(settings, &cursor, (rh_str){copy, held.len}, arrived == text.len);
            rh_parser_begin(parser, &start, (rh_str){copy, len});
            read_piece(&reading, parser, digest, rejects);
            if (len == 0 && held.len > settings->max_record_bytes) {
                rh_buf_add_text(digest, "skipped\n");
                skip = (rh_skip){0};
            }
        }
        free(copy);
    }
    rh_parser_free(parser);
}
