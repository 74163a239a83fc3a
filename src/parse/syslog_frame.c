#include "parse/syslog_frame.h"

#include "base/time_scan.h"
#include "parse/json_scan.h"
#include "parse/syslog.h"

static bool is_indent(char byte)
{
    return byte == ' ' || byte == '\t';
}

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static rh_str without_line_end(rh_str line)
{
    while (line.len && (is_line_end(line.ptr[line.len - 1]) || !line.ptr[line.len - 1]))
        line.len--;
    return line;
}

static bool scan_count(rh_scan *scan, uint32_t *count)
{
    return rh_scan_number(scan, 1, 9, count) && rh_scan_byte(scan, ' ');
}

static void move_to(rh_syslog_frames *frames, const char *at)
{
    frames->line += rh_kernel.count_newlines(rh_between(frames->at, at));
    frames->at = at;
}

/* Past the indented and blank lines at the start of a line. */
static const char *skip_continuation(const char *at, const char *end, const char **text_end)
{
    for (;;) {
        while (at < end && is_line_end(*at))
            at++;
        if (at == end || !is_indent(*at))
            return at;
        const char *next = rh_next_line(at, end);
        if (rh_json_trim_end(at, next).len)
            *text_end = at + without_line_end(rh_between(at, next)).len;
        at = next;
    }
}

__attribute__((noinline)) static void take_continuation(rh_syslog_frames *frames,
                                                        rh_syslog_frame *frame)
{
    const char *text_end = NULL;
    move_to(frames, skip_continuation(frames->at, frames->end, &text_end));
    if (text_end) {
        frame->raw = rh_between(frame->raw.ptr, text_end);
        frame->continued = true;
    }
}

__attribute__((noinline)) static bool take_counted(rh_syslog_frames *frames, rh_syslog_frame *frame)
{
    rh_scan scan = {frames->at, frames->end};
    uint32_t count;
    if (!scan_count(&scan, &count))
        return false;
    const bool cut_short = count > rh_scan_rest(&scan).len;
    const rh_str text = cut_short ? rh_between(frames->at, frames->end) : (rh_str){scan.at, count};
    const rh_str raw = without_line_end(text);
    const char *newline = rh_lines_end(&frames->lines, raw.ptr);
    const rh_str head = {raw.ptr, RH_MIN((size_t)(newline - raw.ptr), raw.len)};
    *frame = (rh_syslog_frame){.raw = raw,
                               .head_len = without_line_end(head).len,
                               .line = frames->line,
                               .cut_short = cut_short};
    frames->at = text.ptr + head.len;
    if (head.len < text.len)
        move_to(frames, text.ptr + text.len);
    return true;
}

void rh_syslog_frames_begin(rh_syslog_frames *frames, rh_layout layout, rh_str text)
{
    frames->at = text.ptr;
    frames->end = text.ptr + text.len;
    frames->line = 0;
    frames->counted = layout == RH_LAYOUT_SYSLOG_COUNTED;
    rh_lines_begin(&frames->lines, text);
}

bool rh_syslog_frame_next(rh_syslog_frames *frames, rh_syslog_frame *frame)
{
    if (RH_UNLIKELY((int8_t)*frames->at <= ' '))
        move_to(frames, rh_json_skip_gap(frames->at, frames->end));
    if (frames->at == frames->end)
        return false;
    if (frames->counted && take_counted(frames, frame))
        return true;
    const rh_str line = rh_between(frames->at, rh_lines_end(&frames->lines, frames->at));
    const rh_str raw = without_line_end(line);
    *frame = (rh_syslog_frame){.raw = raw, .head_len = raw.len, .line = frames->line};
    frames->at += line.len;
    if (frames->at == frames->end)
        return true;
    frames->at++;
    frames->line++;
    if (RH_UNLIKELY((uint8_t)*frames->at <= ' ') && !frames->counted)
        take_continuation(frames, frame);
    return true;
}

rh_str rh_syslog_frame_join(const rh_syslog_frame *frame, rh_buf *joined)
{
    joined->len = 0;
    for (const char *at = frame->raw.ptr, *end = at + frame->raw.len; at < end;) {
        const char *next = rh_next_line(at, end);
        if (rh_json_trim_end(at, next).len) {
            if (joined->len)
                rh_buf_add_byte(joined, '\n');
            rh_buf_add_str(joined, without_line_end(rh_between(at, next)));
        }
        at = next;
    }
    return rh_buf_str(joined);
}

/* Up to the last line that is known not to continue the one before. */
static const char *end_of_whole_lines(const char *start, const char *end)
{
    for (const char *newline = end; (newline = memrchr(start, '\n', (size_t)(newline - start)));) {
        const char *first = newline + 1;
        while (first < end && *first == '\r')
            first++;
        if (first < end && *first != '\n' && !is_indent(*first))
            return first;
    }
    return start;
}

static const char *end_of_whole_frames(const char *at, const char *end)
{
    for (;;) {
        at = rh_json_skip_gap(at, end);
        rh_scan scan = {at, end};
        uint32_t count;
        if (scan_count(&scan, &count)) {
            if (count > rh_scan_rest(&scan).len)
                return at;
            at = scan.at + count;
            continue;
        }
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        if (!newline)
            return at;
        at = newline + 1;
    }
}

size_t rh_syslog_whole_length(rh_layout layout, rh_str text)
{
    const char *end = text.ptr + text.len, *start = rh_json_skip_gap(text.ptr, end);
    return (size_t)((layout == RH_LAYOUT_SYSLOG_COUNTED ? end_of_whole_frames(start, end)
                                                        : end_of_whole_lines(start, end)) -
                    text.ptr);
}

bool rh_syslog_looks_counted(rh_str text)
{
    rh_scan scan = rh_scan_of(text);
    scan.at = rh_json_skip_gap(scan.at, scan.end);
    uint32_t count;
    if (!scan_count(&scan, &count) || !rh_scan_sees(&scan, '<'))
        return false;
    if (count >= rh_scan_rest(&scan).len)
        return true;
    scan.at = rh_json_skip_gap(scan.at + count, scan.end);
    return rh_scan_done(&scan) || rh_is_digit(*scan.at);
}

enum { SKIP_PHASE, SKIP_BYTES_LEFT };
enum { NOT_BEGUN, IN_LINE, AT_LINE_START, IN_COUNTED };

static size_t skip_lines(rh_skip *skip, rh_str text, bool continues)
{
    const char *at = text.ptr, *end = at + text.len;
    while (at < end && !skip->done) {
        if (skip->words[SKIP_PHASE] == IN_LINE) {
            at = rh_next_line(at, end);
            if (at[-1] == '\n') {
                skip->words[SKIP_PHASE] = AT_LINE_START;
                skip->done = !continues;
            }
        } else if (is_line_end(*at)) {
            at++;
        } else {
            skip->words[SKIP_PHASE] = IN_LINE;
            skip->done = !is_indent(*at);
        }
    }
    return (size_t)(at - text.ptr);
}

size_t rh_syslog_skip(const rh_cursor *cursor, rh_skip *skip, rh_str text)
{
    const bool counted = cursor->layout == RH_LAYOUT_SYSLOG_COUNTED;
    if (skip->words[SKIP_PHASE] == NOT_BEGUN) {
        rh_scan scan = rh_scan_of(text);
        uint32_t count = 0;
        skip->words[SKIP_PHASE] = counted && scan_count(&scan, &count) ? IN_COUNTED : IN_LINE;
        skip->words[SKIP_BYTES_LEFT] = (uint64_t)(scan.at - text.ptr) + count;
    }
    if (skip->words[SKIP_PHASE] != IN_COUNTED)
        return skip_lines(skip, text, !counted);
    const size_t len = RH_MIN(text.len, skip->words[SKIP_BYTES_LEFT]);
    skip->words[SKIP_BYTES_LEFT] -= len;
    skip->done = skip->words[SKIP_BYTES_LEFT] == 0;
    return len;
}
