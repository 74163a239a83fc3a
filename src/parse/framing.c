#include "parse/framing.h"

#include "base/buf.h"
#include "base/memory.h"
#include "parse/envelope.h"
#include "parse/json_layout.h"
#include "parse/json_scan.h"
#include "parse/json_split.h"
#include "parse/syslog.h"
#include "parse/syslog_frame.h"
#include "simd/kernels.h"

static rh_str from(rh_str text, size_t offset)
{
    return (rh_str){text.ptr + offset, text.len - offset};
}

/* A log that was truncated under its writer begins with a hole, which may be gigabytes long. */
static size_t gap_length(rh_str text)
{
    enum { BLOCK = 256 };
    const char *at = text.ptr, *const end = at + text.len;
    while (end - at > BLOCK && (!*at || rh_json_is_space(*at)) && memcmp(at, at + 1, BLOCK) == 0)
        at += BLOCK;
    return (size_t)(rh_json_skip_gap(at, end) - text.ptr);
}

bool rh_layout_is_syslog(rh_layout layout)
{
    return layout == RH_LAYOUT_SYSLOG_LINES || layout == RH_LAYOUT_SYSLOG_COUNTED;
}

size_t rh_framing_bom(const rh_cursor *cursor, rh_str text)
{
    return cursor->offset == 0 && rh_str_starts_with(text, RH_STR(RH_BOM)) ? strlen(RH_BOM) : 0;
}

static const char wide_text_advice[] =
    "it looks like UTF-16 or UTF-32; name its encoding, as in --encoding UTF-16";

/* UTF-16 and UTF-32: a byte order mark, or ASCII with a NUL beside each letter. */
static bool is_wide_text(rh_str head)
{
    if (rh_str_starts_with(head, RH_STR("\xff\xfe")) ||
        rh_str_starts_with(head, RH_STR("\xfe\xff")) ||
        rh_str_starts_with(head, RH_STR("\0\0\xfe\xff")))
        return true;
    enum { PAIRS = 6 };
    size_t pairs = 0;
    for (const char *at = head.ptr; pairs < RH_MIN(head.len / 2, PAIRS); at += 2, pairs++) {
        if (!at[0] == !at[1] || !at[0] != !head.ptr[0])
            break;
    }
    return pairs == PAIRS;
}

static bool is_object_line(rh_str line)
{
    size_t len;
    return rh_str_starts_with(line, RH_STR("{")) &&
           rh_str_starts_with(rh_str_trim(from(line, 1)), RH_STR("\"")) &&
           rh_json_scan_value(line, &len) == RH_SCAN_CLOSED && !rh_str_trim(from(line, len)).len;
}

typedef struct {
    size_t records, others_since; /* the latter from the first record on */
    bool fenced;
} line_count;

static line_count count_lines(rh_str head, bool (*is_record)(rh_str line))
{
    line_count count = {0};
    rh_syslog_frames lines;
    rh_syslog_frames_begin(&lines, RH_LAYOUT_SYSLOG_LINES, head);
    for (rh_syslog_frame line; rh_syslog_frame_next(&lines, &line);) {
        count.fenced |= rh_str_starts_with(line.raw, RH_STR("```"));
        if (is_record((rh_str){line.raw.ptr, line.head_len}))
            count.records++;
        else if (count.records)
            count.others_since++;
    }
    return count;
}

/* Banners and stack traces may be longer than the log around them. Prose that quotes a log differs:
 * it has few records, and goes on after them or fences them in. */
static bool is_log_amid_text(line_count count)
{
    enum { FEW = 3, OTHERS_FOR_EACH = 50 };
    return !count.fenced &&
           (count.records > count.others_since ||
            (count.records >= FEW && count.records * OTHERS_FOR_EACH >= count.others_since));
}

static bool detect_json(rh_str head, bool whole, rh_layout *layout)
{
    if (rh_json_detect(head, whole, layout))
        return true;
    if (!is_log_amid_text(count_lines(head, is_object_line)))
        return false;
    *layout = RH_LAYOUT_JSON_LINES;
    return true;
}

static bool detect_syslog(rh_str head, rh_layout *layout)
{
    return rh_syslog_detect(head, layout) || is_log_amid_text(count_lines(head, rh_syslog_is_line));
}

/* Syslog messages may go on with indented JSON, line for line as much of it as of them. */
static bool leans_to_syslog(rh_str head)
{
    if (rh_syslog_prevails(head))
        return true;
    const size_t lines = count_lines(head, rh_syslog_is_line).records;
    return lines > 1 && lines > count_lines(head, is_object_line).records;
}

static bool detect_layout(const rh_settings *settings, rh_str head, bool whole, rh_layout *layout)
{
    if (settings->format == RH_INPUT_SYSLOG)
        return detect_syslog(head, layout);
    if (settings->format != RH_INPUT_AUTO)
        return detect_json(head, whole, layout);
    if ((leans_to_syslog(head) && detect_syslog(head, layout)) ||
        detect_json(head, whole, layout) || detect_syslog(head, layout))
        return true;
    *layout = RH_LAYOUT_JSON_LINES;
    return false;
}

bool rh_framing_detect(const rh_settings *settings, bool dead_letters, rh_str head, bool whole,
                       rh_cursor *start)
{
    *start = (rh_cursor){.line = 1, .year = (int32_t)settings->year};
    const bool blank = gap_length(head) == head.len;
    if (dead_letters) {
        start->layout = RH_LAYOUT_DEAD_LETTERS;
        return blank || rh_envelope_detect(head, whole);
    }
    if (blank) {
        start->layout = RH_LAYOUT_UNSETTLED;
        return true;
    }
    const rh_str text = from(head, rh_framing_bom(start, head));
    return detect_layout(settings, text, whole, &start->layout) && !is_wide_text(head) &&
           !(start->layout == RH_LAYOUT_SYSLOG_LINES && rh_syslog_ends_lines_in_cr(text));
}

/* Its ASCII alone is enough to tell a log by. */
static bool is_wide_log(const rh_settings *settings, rh_str head)
{
    char *ascii = rh_alloc(head.len + RH_PADDING, 1);
    size_t len = 0;
    for (size_t i = 0; i < head.len; i++) {
        if ((int8_t)head.ptr[i] > 0)
            ascii[len++] = head.ptr[i];
    }
    rh_layout layout;
    const bool is_log = detect_layout(settings, (rh_str){ascii, len}, false, &layout);
    free(ascii);
    return is_log;
}

const char *rh_framing_obstacle(const rh_settings *settings, rh_str head)
{
    if (is_wide_text(head))
        return is_wide_log(settings, head) ? wide_text_advice : NULL;
    return rh_syslog_ends_lines_in_cr(head)
               ? "its lines end in CR alone; convert it first, as with tr '\\r' '\\n'"
               : NULL;
}

const char *rh_framing_why_no_log(const rh_settings *settings, bool dead_letters, rh_str head)
{
    if (is_wide_text(head))
        return wide_text_advice;
    if (memchr(head.ptr, '\0', head.len))
        return "it is not text";
    if (dead_letters)
        return "it holds no dead letters; `rowhaul load` reads plain logs";
    if (settings->format == RH_INPUT_AUTO)
        return "it holds neither JSON objects nor syslog";
    return settings->format == RH_INPUT_SYSLOG ? "it is not syslog" : "it holds no JSON objects";
}

size_t rh_framing_settle(const rh_settings *settings, rh_cursor *cursor, rh_str text, bool at_end)
{
    const size_t gap = gap_length(text);
    const char *const start = text.ptr + gap, *const end =
                                                  start + RH_MIN(text.len - gap, RH_HEAD_BYTES);
    const rh_str line = rh_between(start, rh_next_line(start, end));
    if (!at_end && line.len < RH_HEAD_BYTES && !rh_str_ends_with(line, RH_STR("\n")))
        return gap;
    detect_layout(settings, line, false, &cursor->layout);
    return gap;
}

static size_t advance(rh_cursor *cursor, rh_str text, size_t len)
{
    cursor->offset += len;
    cursor->line += rh_kernel.count_newlines((rh_str){text.ptr, len});
    return len;
}

static size_t cut_json(const rh_settings *settings, rh_cursor *cursor, rh_str text)
{
    const char *newline =
        cursor->layout == RH_LAYOUT_JSON_VALUES ? NULL : memrchr(text.ptr, '\n', text.len);
    if (newline) {
        cursor->state = 0;
        return (size_t)(newline + 1 - text.ptr);
    }
    return cursor->layout == RH_LAYOUT_DEAD_LETTERS ? gap_length(text)
                                                    : rh_json_cut(settings, cursor, text);
}

size_t rh_framing_cut(const rh_settings *settings, rh_cursor *cursor, rh_str text, bool at_end)
{
    if (text.len == 0)
        return 0;
    size_t len = 0;
    if (cursor->layout == RH_LAYOUT_UNSETTLED) {
        if (at_end && gap_length(text) == text.len)
            return advance(cursor, text, text.len);
        len = rh_framing_settle(settings, cursor, text, at_end);
        if (!at_end && (len || cursor->layout == RH_LAYOUT_UNSETTLED))
            return advance(cursor, text, len);
    }
    if (rh_layout_is_syslog(cursor->layout)) {
        len = RH_MAX(len, rh_framing_bom(cursor, text));
        return advance(cursor, text, len + rh_syslog_cut(cursor, from(text, len), at_end));
    }
    if (!at_end)
        return advance(cursor, text, cut_json(settings, cursor, text));
    /* The state is kept true for a file that grows later. */
    if (cursor->layout != RH_LAYOUT_DEAD_LETTERS)
        cut_json(settings, cursor, text);
    return advance(cursor, text, text.len);
}

bool rh_framing_is_cut_short(const rh_settings *settings, rh_cursor start, rh_str text)
{
    if (start.layout != RH_LAYOUT_JSON_LINES && start.layout != RH_LAYOUT_JSON_VALUES)
        return false;
    const char *newline =
        start.layout == RH_LAYOUT_JSON_LINES ? memrchr(text.ptr, '\n', text.len) : NULL;
    if (newline) {
        start.state = 0;
        text = rh_between(newline + 1, text.ptr + text.len);
    }
    return rh_json_ends_in_array(settings, &start, text);
}

size_t rh_framing_skip(rh_cursor *cursor, rh_skip *skip, rh_str text)
{
    if (rh_layout_is_syslog(cursor->layout))
        return advance(cursor, text, rh_syslog_skip(cursor, skip, text));
    if (cursor->layout == RH_LAYOUT_JSON_LINES || cursor->layout == RH_LAYOUT_JSON_VALUES)
        return advance(cursor, text, rh_json_skip(cursor, skip, text));
    const size_t len = (size_t)(rh_next_line(text.ptr, text.ptr + text.len) - text.ptr);
    skip->done = len && text.ptr[len - 1] == '\n';
    return advance(cursor, text, len);
}

rh_record rh_framing_fragment(const rh_cursor *start, rh_str text)
{
    const size_t gap = gap_length(text);
    return (rh_record){
        .raw = from(text, gap),
        .line = start->line + rh_kernel.count_newlines((rh_str){text.ptr, gap}),
        .kind = rh_layout_is_syslog(start->layout) ? RH_RECORD_SYSLOG : RH_RECORD_JSON,
    };
}
