#include "parse/json_records.h"

#include "base/json_tree.h"
#include "parse/json_scan.h"
#include "parse/json_split.h"
#include "parse/json_wrapper.h"
#include "parse/lines.h"
#include "parse/otlp.h"
#include "simd/kernels.h"

#include <inttypes.h>

/* So much text and its tokens stay in the first-level cache while they become nodes. */
enum { RUN_BYTES = 16 * 1024, RUN_ITEMS = 64 };
/* Long lines get a longer run, since each column costs something to begin for it. */
enum { RUN_LINES = 16, LONGEST_RUN = 96 * 1024 };
/* For a caller that asks for more records than a run. */
enum { WIDE_RUN = 384 * 1024 };

struct rh_json_records {
    const rh_settings *settings;
    rh_json_parser *json;

    rh_cursor next; /* the layout, state and line at `at` */
    const char *at, *end;
    const char *run_end; /* of the lines whose tokens were found */
    /* The next run's size. A line that goes through the splitter wastes the rest of its run, so
     * runs start small after one. */
    size_t run_bytes;
    bool wide;

    /* What is not simply one object on a line goes through the splitter. */
    rh_json_splitter splitter;
    bool splitting;
    rh_json_item items[RUN_ITEMS];
    size_t item_count, items_taken;
    const char *counted; /* the byte whose line is `line` */
    uint64_t line;

    rh_otlp otlp;
    bool in_otlp;
    rh_lines lines;
};

rh_json_records *rh_json_records_new(const rh_settings *settings)
{
    rh_json_records *records = rh_alloc(1, sizeof *records);
    records->settings = settings;
    records->json = rh_json_parser_new(settings->max_nesting);
    return records;
}

void rh_json_records_free(rh_json_records *records)
{
    if (!records)
        return;
    rh_json_parser_free(records->json);
    rh_otlp_free(&records->otlp);
    free(records);
}

void rh_json_records_begin(rh_json_records *records, const rh_cursor *start, rh_str text)
{
    records->next = *start;
    records->at = records->run_end = text.ptr;
    records->end = text.ptr + text.len;
    rh_lines_begin(&records->lines, text);
    records->run_bytes = RUN_BYTES;
    records->splitting = records->in_otlp = records->wide = false;
}

static rh_parsed refuse_too_long(const rh_json_records *records, const rh_record *record,
                                 rh_reject *reject)
{
    return rh_refuse(reject, "too_long",
                     "the record has %zu bytes, and limits.record_bytes allows %" PRIu64,
                     record->raw.len, records->settings->max_record_bytes);
}

static rh_parsed accept_object(const rh_json_records *records, const rh_node *root,
                               rh_record *record, rh_reject *reject)
{
    if (!root)
        return rh_refuse(reject, "bad_json", "%s", rh_json_error(records->json));
    if (root->kind != RH_OBJECT)
        return rh_refuse(reject, "bad_json", "a record must be a JSON object");
    record->root = root;
    return RH_PARSED_RECORD;
}

rh_parsed rh_json_records_one(rh_json_records *records, rh_record *record, rh_reject *reject)
{
    if (record->raw.len > records->settings->max_record_bytes)
        return refuse_too_long(records, record, reject);
    return accept_object(records, rh_json_parse(records->json, record->raw), record, reject);
}

static bool is_otlp(const rh_json_records *records, const rh_node *root)
{
    const int format = records->settings->format;
    return format == RH_INPUT_OTLP || (format == RH_INPUT_AUTO && rh_otlp_is_request(root));
}

/* RH_PARSED_END if `root` is an OTLP request, whose records are now to be read. */
static rh_parsed unwrap_otlp(rh_json_records *records, const rh_node *root, rh_record *record,
                             rh_reject *reject)
{
    if (!is_otlp(records, root)) {
        record->root = root;
        return RH_PARSED_RECORD;
    }
    record->root = NULL;
    records->in_otlp = rh_otlp_begin(&records->otlp, root);
    if (records->in_otlp)
        return RH_PARSED_END;
    return rh_refuse(reject, "bad_otlp",
                     "OTLP logs are objects in arrays under resourceLogs, scopeLogs and "
                     "logRecords; --format ndjson loads other JSON as it is");
}

/* Splits off a run of items, and finds their tokens. */
static void split_run(rh_json_records *records)
{
    rh_json_item *const items = records->items;
    size_t count = 0;
    rh_str run = {0};
    while (count < RUN_ITEMS && run.len < RUN_BYTES &&
           rh_json_split_next(&records->splitter, &items[count])) {
        const rh_json_item *item = &items[count++];
        if (item->kind != RH_ITEM_VALUE || item->text.len > records->settings->max_record_bytes)
            break;
        run = rh_between(items[0].text.ptr, item->text.ptr + item->text.len);
    }
    records->item_count = count;
    records->items_taken = 0;
    records->splitting = count > 0;
    if (count)
        rh_json_begin_run(records->json, run);
}

static rh_parsed read_item(rh_json_records *records, const rh_json_item *item, rh_record *record,
                           rh_reject *reject)
{
    if (records->next.layout == RH_LAYOUT_JSON_VALUES) {
        records->line += rh_kernel.count_newlines(rh_between(records->counted, item->text.ptr));
        records->counted = item->text.ptr;
    }
    *record = (rh_record){.raw = item->text, .line = records->line};
    if (item->kind == RH_ITEM_UNCLOSED)
        return rh_refuse(reject, "bad_json",
                         "the array of records is never closed; its end may be missing");
    if (item->text.len > records->settings->max_record_bytes)
        return refuse_too_long(records, record, reject);
    const rh_node *root = rh_json_parse_in_run(records->json, item->text);
    if (accept_object(records, root, record, reject) == RH_PARSED_REJECT)
        return RH_PARSED_REJECT;
    if (item->kind == RH_ITEM_NO_RECORDS) {
        record->root = NULL;
        return rh_refuse(reject, "no_records", "the object has no array at --records %s",
                         records->settings->records);
    }
    return unwrap_otlp(records, root, record, reject);
}

static void begin_splitting(rh_json_records *records, rh_str text)
{
    records->splitter = rh_json_split(records->settings, &records->next, text, true);
    records->next.state = 0;
    records->counted = text.ptr;
    records->run_end = text.ptr;
    records->run_bytes = 0;
    split_run(records);
}

static bool may_be_plain(const rh_json_records *records, rh_str line)
{
    return line.len && *line.ptr == '{' && line.len < RUN_BYTES - 1 &&
           line.len <= records->settings->max_record_bytes;
}

static bool may_wrap(const rh_node *root)
{
    return root->len && rh_str_equal(rh_node_key(root + 1), RH_STR(RH_CLOUDTRAIL_KEY));
}

/* The line that begins at records->at, without white space at its end; *next is the one after. */
static rh_str look_at_line(rh_json_records *records, const char **next)
{
    const char *const start = records->at, *const end = rh_lines_end(&records->lines, start);
    *next = end + (end < records->end);
    return rh_json_trim_end(start, end);
}

/* The line's object, if it holds just one and that is no wrapper. */
static const rh_node *parse_plain_line(rh_json_records *records, rh_str line)
{
    if (records->next.state || records->settings->records || !may_be_plain(records, line))
        return NULL;
    if (line.ptr >= records->run_end) {
        const size_t left = (size_t)(records->end - line.ptr);
        const size_t size = RH_MAX(records->run_bytes, line.len);
        const char *last = left > size ? memrchr(line.ptr, '\n', size) : records->end;
        const size_t usual = RH_MIN(RH_MAX(line.len * RUN_LINES, RUN_BYTES), LONGEST_RUN);
        records->run_bytes =
            RH_MIN(size * (records->wide ? 8 : 2), records->wide ? WIDE_RUN : usual);
        records->run_end = last ? last : line.ptr + line.len;
        rh_json_begin_run(records->json, rh_between(line.ptr, records->run_end));
    }
    const rh_node *root = rh_json_parse_in_run(records->json, line);
    return root && may_wrap(root) ? NULL : root;
}

/* RH_PARSED_END if the line's records are now to be read from the splitter or from OTLP. */
static rh_parsed read_line(rh_json_records *records, rh_record *record, rh_reject *reject)
{
    const char *const start = records->at;
    const rh_str line = look_at_line(records, &records->at);
    records->line = records->next.line++;
    const rh_node *root = parse_plain_line(records, line);
    if (RH_LIKELY(root)) {
        *record = (rh_record){.raw = line, .line = records->line};
        return unwrap_otlp(records, root, record, reject);
    }
    if (line.len || records->next.state)
        begin_splitting(records, rh_between(start, records->at));
    return RH_PARSED_END;
}

rh_parsed rh_json_records_next(rh_json_records *records, rh_record *record, rh_reject *reject)
{
    rh_parsed parsed = RH_PARSED_END;
    while (parsed == RH_PARSED_END) {
        if (records->in_otlp) {
            *record = (rh_record){.root = rh_otlp_next(&records->otlp),
                                  .raw = {records->end, 0},
                                  .line = records->line,
                                  .kind = RH_RECORD_OTLP};
            records->in_otlp = record->root;
            parsed = record->root ? RH_PARSED_RECORD : RH_PARSED_END;
        } else if (records->splitting && records->items_taken == records->item_count) {
            split_run(records);
        } else if (records->splitting) {
            parsed = read_item(records, &records->items[records->items_taken++], record, reject);
        } else if (records->at == records->end) {
            break;
        } else if (records->next.layout == RH_LAYOUT_JSON_LINES) {
            parsed = read_line(records, record, reject);
        } else {
            records->line = records->next.line;
            begin_splitting(records, rh_between(records->at, records->end));
            records->at = records->end;
        }
    }
    return parsed;
}

size_t rh_json_records_more(rh_json_records *records, rh_record *more, size_t most)
{
    size_t count = 0;
    records->wide = most > RH_RUN_RECORDS;
    if (records->splitting || records->in_otlp)
        return 0;
    while (count < most && records->at < records->run_end) {
        const char *next;
        const rh_str line = look_at_line(records, &next);
        const rh_node *root =
            may_be_plain(records, line) ? rh_json_parse_beside(records->json, line) : NULL;
        if (RH_UNLIKELY(!root || may_wrap(root) || is_otlp(records, root)))
            break;
        records->at = next;
        more[count++] = (rh_record){.root = root, .raw = line, .line = records->next.line++};
    }
    return count;
}
