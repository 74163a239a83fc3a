/* Syslog records, with the fields of the live receiver in its order. */
#include "parse/syslog.h"

#include "base/json_text.h"
#include "parse/json_records.h"
#include "parse/json_scan.h"
#include "parse/syslog_clock.h"
#include "parse/syslog_frame.h"
#include "parse/syslog_header.h"
#include "parse/syslog_params.h"

/* Structured data that needs more nodes than this stays in the message. */
enum { PARAM_NODES = 16384, OTHER_NODES = 10 };
/* Records are read together until they have this many nodes. */
enum { RUN_NODES = RH_MOST_RECORDS * 12 };
enum { UTF8_CHECK_BYTES = 4096 };

struct rh_syslog_parser {
    uint64_t max_record_bytes;
    const rh_zone *zone;
    rh_cursor clock;
    rh_syslog_frames frames;
    rh_buf joined, unescaped;
    const char *checked; /* for UTF-8, up to here */
    bool is_utf8;        /* all that was checked last */
    char *stamp_text;    /* where the next record's may go */
    rh_node *root;       /* likewise */
    char stamp_texts[RH_MOST_RECORDS * RH_TIME_TEXT_MAX + RH_PADDING];
    rh_node nodes[RUN_NODES + OTHER_NODES + PARAM_NODES];
};

#define PADDED(literal)                                                                            \
    __extension__({                                                                                \
        static const char padded_[sizeof(literal) + RH_PADDING] = literal;                         \
        (rh_str){padded_, sizeof(literal) - 1};                                                    \
    })

typedef struct {
    char text[15];
    uint8_t len;
} label;

#define LABEL(name)                                                                                \
    {                                                                                              \
#name, sizeof #name - 1                                                                    \
    }
enum { PADDING_LABELS = RH_PADDING / sizeof(label) };

static const label facilities[24 + PADDING_LABELS] = {
    LABEL(kern),   LABEL(user),   LABEL(mail),   LABEL(daemon), LABEL(auth),     LABEL(syslog),
    LABEL(lpr),    LABEL(news),   LABEL(uucp),   LABEL(cron),   LABEL(authpriv), LABEL(ftp),
    LABEL(ntp),    LABEL(audit),  LABEL(alert),  LABEL(clockd), LABEL(local0),   LABEL(local1),
    LABEL(local2), LABEL(local3), LABEL(local4), LABEL(local5), LABEL(local6),   LABEL(local7)};
static const label severities[8 + PADDING_LABELS] = {LABEL(emerg), LABEL(alert),   LABEL(crit),
                                                     LABEL(err),   LABEL(warning), LABEL(notice),
                                                     LABEL(info),  LABEL(debug)};

rh_syslog_parser *rh_syslog_parser_new(const rh_settings *settings)
{
    rh_syslog_parser *parser = rh_alloc(1, sizeof *parser);
    parser->max_record_bytes = settings->max_record_bytes;
    return parser;
}

void rh_syslog_parser_free(rh_syslog_parser *parser)
{
    if (!parser)
        return;
    rh_buf_free(&parser->joined);
    rh_buf_free(&parser->unescaped);
    free(parser);
}

void rh_syslog_begin(rh_syslog_parser *parser, const rh_cursor *start, const rh_zone *zone,
                     rh_str text)
{
    parser->zone = zone;
    parser->clock = *start;
    parser->checked = text.ptr;
    rh_syslog_frames_begin(&parser->frames, start->layout, text);
    parser->frames.line = start->line;
}

static inline rh_node *put(rh_node *node, rh_str key, rh_str text, uint8_t flags, uint16_t code)
{
    *node = rh_string_member(key, text);
    node->flags = flags;
    node->code = code;
    return node + 1;
}

static inline rh_node *put_label(rh_node *node, rh_str key, const label *labels, int code)
{
    return put(node, key, (rh_str){labels[code].text, labels[code].len}, RH_NODE_LABEL,
               (uint16_t)code);
}

/* An absent name is overwritten by the next field, which saves a branch that is hard to predict. */
static inline rh_node *put_name(rh_node *node, rh_str key, rh_str name)
{
    put(node, key, name, 0, 0);
    return node + (name.len != 0);
}

/* As the live receiver writes it: a numeric offset, and 0, 3, 6 or 9 digits of fraction. */
static inline rh_str stamp_text(rh_syslog_parser *parser, const rh_syslog_header *header)
{
    const rh_civil *civil = &header->civil;
    const unsigned digits = 3U * (unsigned)((civil->nanos % 1000 != 0) +
                                            (civil->nanos % 1000000 != 0) + (civil->nanos != 0));
    const size_t offset_at = RH_STAMP_BYTES + digits + (digits != 0);
    const rh_str written = header->rfc3339;
    char *out = parser->stamp_text;
    /* What was written will do, unless it has fewer digits: then a zone or its sign lies where the
     * last two belong. */
    if (RH_LIKELY(written.len >= offset_at && written.ptr[10] == 'T' &&
                  written.ptr[RH_STAMP_BYTES] != ',' && rh_is_digit(written.ptr[offset_at - 1]) &&
                  rh_is_digit(written.ptr[offset_at - 2])))
        memcpy(out, written.ptr, 32);
    else
        rh_civil_write(civil, digits, out);
    return rh_between(out, rh_offset_write(civil->offset, out + offset_at));
}

/* Moves *rest from RFC 5424's structured data to the message, unless the data is malformed. */
static inline rh_node *put_params(rh_syslog_parser *parser, rh_node *node, rh_scan *rest, bool *odd)
{
    rh_scan ahead = *rest;
    size_t count = 0;
    if (rh_scan_byte(&ahead, '-')) {
        *odd = !rh_scan_done(&ahead) && *ahead.at != ' ' && *ahead.at != '\n';
    } else {
        count = rh_syslog_read_params(&ahead, node, PARAM_NODES, &parser->unescaped);
        *odd = count == 0;
        const rh_str key = PADDED("structured_data");
        node->key = key.ptr;
        node->key_len = (uint32_t)key.len;
    }
    if (*odd)
        return node;
    rh_scan_byte(&ahead, ' ');
    rh_scan_text(&ahead, RH_STR(RH_BOM));
    *rest = ahead;
    return node + count;
}

/* Gives the record's shape. */
static inline uint32_t put_fields(rh_syslog_parser *parser, rh_syslog_header *header,
                                  const char *end)
{
    rh_node *root = parser->root, *node = root + 2;
    if (header->priority != RH_NO_PRIORITY) {
        node = put_label(node, PADDED("facility"), facilities, header->priority >> 3);
        node = put_label(node, PADDED("severity"), severities, header->priority & 7);
    }
    if (header->stamp != RH_STAMP_NONE)
        node = put(node, PADDED("timestamp"), stamp_text(parser, header), RH_NODE_STAMP, 0);
    node = put_name(node, PADDED("hostname"), header->hostname);
    node = put_name(node, PADDED("appname"), header->appname);
    node = put_name(node, PADDED("procid"), header->procid);
    node = put_name(node, PADDED("msgid"), header->msgid);
    rh_node *after = node;
    rh_scan rest = {header->rest.at, end};
    if (header->form == RH_SYSLOG_RFC5424 && !header->odd)
        after = put_params(parser, node, &rest, &header->odd);
    const uint32_t fields = (uint32_t)(node - root) + (after != node);
    after = put(after, PADDED("_source"), PADDED("syslog"), 0, 0);
    put(root + 1, PADDED("message"), rh_scan_rest(&rest), 0, 0);
    *root = (rh_node){.len = fields, .span = (uint32_t)(after - root), .kind = RH_OBJECT};
    /* With the count of nodes, these tell which of the others there are. */
    return root->span << 6 |
           (uint32_t)((header->priority != RH_NO_PRIORITY) << 5 |
                      (header->stamp != RH_STAMP_NONE) << 4 | (header->hostname.len != 0) << 3 |
                      (header->appname.len != 0) << 2 | (header->procid.len != 0) << 1 |
                      (header->msgid.len != 0));
}

/* Many lines are checked at once; only where that fails is each checked by itself. */
static inline bool is_utf8(rh_syslog_parser *parser, rh_str raw)
{
    if (RH_UNLIKELY(raw.ptr + raw.len > parser->checked)) {
        size_t len = RH_MIN(raw.len + UTF8_CHECK_BYTES, (size_t)(parser->frames.end - raw.ptr));
        while (len > raw.len && (int8_t)raw.ptr[len - 1] < 0)
            len--;
        parser->checked = raw.ptr + len;
        parser->is_utf8 = rh_utf8_valid((rh_str){raw.ptr, len});
    }
    /* An octet count may end within a character. */
    return (RH_LIKELY(parser->is_utf8) && !parser->frames.counted) || rh_utf8_valid(raw);
}

static void flag_bytes(rh_node *root)
{
    for (rh_node *node = root; node < root + root->span; node++) {
        if (node->kind == RH_STRING && !rh_utf8_valid(rh_node_text(node)))
            node->flags |= RH_NODE_BYTES;
    }
}

static inline rh_parsed settle_time(rh_syslog_parser *parser, rh_syslog_header *header,
                                    rh_record *record, rh_reject *reject)
{
    rh_civil *civil = &header->civil;
    bool second_pass = false;
    if (header->stamp == RH_STAMP_YEARLESS) {
        if (parser->clock.year == 0)
            return rh_refuse(reject, "no_year", "its stamp has no year; give one with --year");
        second_pass = rh_syslog_clock_step(&parser->clock, civil);
        record->year = civil->year = parser->clock.year;
    }
    if (RH_LIKELY(rh_civil_resolve(civil, parser->zone, second_pass, &record->stamp)))
        return RH_PARSED_RECORD;
    const bool leap_day =
        header->stamp == RH_STAMP_YEARLESS && civil->month == 2 && civil->day == 29;
    return rh_refuse(reject, "bad_time", "there is no such time as %04d-%02u-%02u %02u:%02u:%02u%s",
                     civil->year, civil->month, civil->day, civil->hour, civil->minute,
                     civil->second, leap_day ? "; is --year right?" : "");
}

static inline rh_parsed parse_frame(rh_syslog_parser *parser, const rh_syslog_frame *frame,
                                    rh_record *record, rh_reject *reject)
{
    if (RH_UNLIKELY(frame->cut_short))
        return rh_refuse(reject, "bad_syslog",
                         "the file ends before this record's octet count does");

    const rh_str text =
        frame->continued ? rh_syslog_frame_join(frame, &parser->joined) : frame->raw;
    rh_syslog_header header;
    if (RH_UNLIKELY(!rh_syslog_read_stamp((rh_str){text.ptr, frame->head_len}, &header)))
        return rh_refuse(reject, "bad_syslog",
                         "the line begins with no priority and no time, and is not indented to "
                         "continue another");
    if (header.stamp != RH_STAMP_NONE &&
        settle_time(parser, &header, record, reject) != RH_PARSED_RECORD)
        return RH_PARSED_REJECT;
    if (RH_UNLIKELY(frame->raw.len > parser->max_record_bytes))
        return rh_refuse(reject, "too_long",
                         "the record has %zu bytes, and limits.record_bytes allows %zu",
                         frame->raw.len, (size_t)parser->max_record_bytes);

    rh_syslog_read_names(&header);
    record->shape = put_fields(parser, &header, text.ptr + text.len);
    if (RH_UNLIKELY(!is_utf8(parser, frame->raw)))
        flag_bytes(parser->root);
    record->root = parser->root;
    parser->root += parser->root->span;
    parser->stamp_text += RH_TIME_TEXT_MAX;
    record->odd_header = header.odd;
    return RH_PARSED_RECORD;
}

static rh_parsed read_record(rh_syslog_parser *parser, rh_record *record, rh_reject *reject)
{
    rh_syslog_frame frame;
    if (!rh_syslog_frame_next(&parser->frames, &frame))
        return RH_PARSED_END;
    *record = (rh_record){.line = frame.line, .kind = RH_RECORD_SYSLOG, .year = parser->clock.year};
    const rh_parsed parsed = parse_frame(parser, &frame, record, reject);
    /* Copied last: one wide load of two fresh stores would stall. */
    record->raw = frame.raw;
    return parsed;
}

rh_parsed rh_syslog_next(rh_syslog_parser *parser, rh_record *record, rh_reject *reject)
{
    parser->root = parser->nodes;
    parser->stamp_text = parser->stamp_texts;
    parser->joined.len = parser->unescaped.len = 0;
    return read_record(parser, record, reject);
}

__attribute__((flatten)) size_t rh_syslog_more(rh_syslog_parser *parser, rh_record *records,
                                               size_t most)
{
    size_t count = 0;
    rh_reject reject;
    /* A record that has text in one of the buffers is the last, as the next may overwrite it. */
    for (; count < most && parser->root < parser->nodes + RUN_NODES &&
           !(parser->joined.len | parser->unescaped.len);
         count++) {
        const char *const at = parser->frames.at;
        const uint64_t line = parser->frames.line;
        const rh_cursor clock = parser->clock;
        if (RH_UNLIKELY(read_record(parser, &records[count], &reject) != RH_PARSED_RECORD)) {
            parser->frames.at = at;
            parser->frames.line = line;
            parser->clock = clock;
            break;
        }
    }
    return count;
}
