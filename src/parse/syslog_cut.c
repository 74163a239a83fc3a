/* Telling syslog from other text, and cutting it into pieces. */
#include "parse/syslog.h"

#include "parse/json_scan.h"
#include "parse/syslog_clock.h"
#include "parse/syslog_frame.h"
#include "parse/syslog_header.h"

#include <strings.h>

/* What applications and container runtimes write where syslog has its host. */
static bool is_level_or_stream(rh_str word)
{
    static const char *const words[] = {"trace", "debug", "info",     "notice", "warn",  "warning",
                                        "error", "fatal", "critical", "stdout", "stderr"};
    for (size_t i = 0; i < RH_COUNT_OF(words); i++) {
        if (word.len == strlen(words[i]) && strncasecmp(word.ptr, words[i], word.len) == 0)
            return true;
    }
    return false;
}

/* Many logs begin their lines with a date, so that alone is not enough. */
bool rh_syslog_is_line(rh_str line)
{
    rh_syslog_header header;
    if (!rh_syslog_read_stamp(line, &header))
        return false;
    if (header.priority != RH_NO_PRIORITY || header.stamp == RH_STAMP_YEARLESS ||
        header.form != RH_SYSLOG_CLASSIC)
        return true;
    rh_syslog_read_names(&header);
    return header.hostname.len && !is_level_or_stream(header.hostname) &&
           (!header.odd || header.civil.has_offset);
}

bool rh_syslog_detect(rh_str head, rh_layout *layout)
{
    *layout = rh_syslog_looks_counted(head) ? RH_LAYOUT_SYSLOG_COUNTED : RH_LAYOUT_SYSLOG_LINES;
    if (*layout == RH_LAYOUT_SYSLOG_COUNTED)
        return true;
    size_t lines = 0, fitting = 0;
    rh_syslog_frames frames;
    rh_syslog_frames_begin(&frames, *layout, head);
    for (rh_syslog_frame frame; rh_syslog_frame_next(&frames, &frame); lines++) {
        fitting += rh_syslog_is_line((rh_str){frame.raw.ptr, frame.head_len});
        if (fitting && lines == 0)
            return true;
    }
    /* It may begin in mid-line, or in a stack trace; prose that quotes a log has fewer. */
    return fitting && fitting * 3 >= lines;
}

bool rh_syslog_prevails(rh_str head)
{
    enum { ENOUGH_LINES = 16 };
    size_t lines = 0, fitting = 0;
    rh_syslog_frames frames;
    rh_syslog_frames_begin(&frames, RH_LAYOUT_SYSLOG_LINES, head);
    for (rh_syslog_frame frame; lines < ENOUGH_LINES && rh_syslog_frame_next(&frames, &frame);
         lines++) {
        fitting += rh_syslog_is_line((rh_str){frame.raw.ptr, frame.head_len});
        if (!fitting)
            return false;
    }
    return fitting * 2 > lines;
}

bool rh_syslog_ends_lines_in_cr(rh_str head)
{
    const rh_str text = rh_str_trim(head);
    if (memchr(text.ptr, '\n', text.len))
        return false;
    const char *second = memchr(text.ptr, '\r', text.len);
    return second && rh_syslog_is_line(rh_str_trim(rh_between(second, text.ptr + text.len)));
}

size_t rh_syslog_cut(rh_cursor *cursor, rh_str text, bool at_end)
{
    const size_t len = at_end ? text.len : rh_syslog_whole_length(cursor->layout, text);
    rh_civil last;
    if (cursor->year)
        rh_syslog_clock_run(cursor, (rh_str){text.ptr, len}, &last);
    return len;
}
