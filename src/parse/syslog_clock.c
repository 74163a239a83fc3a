#include "parse/syslog_clock.h"

#include "parse/syslog_frame.h"
#include "parse/syslog_header.h"

enum { JANUARY = 1, MARCH = 3, OCTOBER = 10, DECEMBER = 12, A_LEAP_YEAR = 2000 };
enum { STRAGGLER_DAYS = 7, STRAGGLER_MINUTES = 5 };

/* The cursor's `state`. The journal stores it: keep the order. */
typedef union {
    struct {
        unsigned day : 5, hour : 5, minute : 6;
        unsigned rolled_from : 4; /* the month before this one, if the year turned between them */
        unsigned second_pass : 1;
    };
    uint32_t word;
} clock_state;

static bool steps_into_new_year(unsigned from, unsigned to)
{
    return from >= OCTOBER && to <= MARCH;
}

/* A late line from December, or the end of a spell in which a clock was unset and said January. */
static bool steps_back_into_old_year(unsigned from, clock_state before, const rh_civil *stamp)
{
    if (before.rolled_from)
        return stamp->month >= before.rolled_from;
    return from == JANUARY && stamp->month == DECEMBER &&
           before.day + 31 <= stamp->day + STRAGGLER_DAYS;
}

static bool is_possible(const rh_civil *stamp)
{
    return rh_date_exists(A_LEAP_YEAR, stamp->month, stamp->day) && stamp->hour < 24 &&
           stamp->minute < 60;
}

bool rh_syslog_clock_step(rh_cursor *cursor, const rh_civil *stamp)
{
    if (!is_possible(stamp))
        return false;
    const clock_state before = {.word = cursor->state};
    clock_state after = {.word = 0};
    after.day = stamp->day & 31U;
    after.hour = stamp->hour & 31U;
    after.minute = stamp->minute & 63U;
    if (RH_LIKELY(stamp->month == cursor->month)) {
        after.rolled_from = before.rolled_from;
        after.second_pass =
            before.day == after.day && before.hour == after.hour &&
            (before.second_pass || before.minute >= after.minute + STRAGGLER_MINUTES);
    } else if (steps_into_new_year(cursor->month, stamp->month)) {
        cursor->year++;
        after.rolled_from = cursor->month & 15U;
    } else if (cursor->month && steps_back_into_old_year(cursor->month, before, stamp)) {
        cursor->year--;
    }
    cursor->month = stamp->month;
    cursor->state = after.word;
    return after.second_pass;
}

void rh_syslog_clock_run(rh_cursor *cursor, rh_str text, rh_civil *last)
{
    /* A stamp in the same minute as the last one changes nothing, and most are. */
    enum { MINUTE_BYTES = sizeof "May  6 07:08" - 1 };
    const char *minute = NULL;
    rh_syslog_frames frames;
    rh_syslog_frames_begin(&frames, cursor->layout, text);
    for (rh_syslog_frame frame; rh_syslog_frame_next(&frames, &frame);) {
        const rh_str line = {frame.raw.ptr, frame.head_len};
        rh_scan scan = rh_scan_of(line);
        rh_syslog_scan_priority(&scan);
        const bool dated_rfc5424 =
            memcmp(scan.at, "1 ", 2) == 0 && rh_is_digit(scan.at[2]) && scan.at[6] == '-';
        if (frame.cut_short || dated_rfc5424 ||
            (minute && memcmp(scan.at, minute, MINUTE_BYTES) == 0))
            continue;
        rh_syslog_header header;
        if (!rh_syslog_read_stamp(line, &header) || header.stamp != RH_STAMP_YEARLESS ||
            !is_possible(&header.civil))
            continue;
        rh_syslog_clock_step(cursor, &header.civil);
        *last = header.civil;
        const bool usual =
            header.form == RH_SYSLOG_CLASSIC && scan.at[3] == ' ' && scan.at[9] == ':';
        minute = usual ? scan.at : NULL;
    }
}
