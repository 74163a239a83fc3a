/* The pieces that time text is made of. Each rh_scan_ call takes one from the front of the text and
 * says whether it was there; if not, the scan has not moved. None needs padding. */
#pragma once

#include "base/calendar.h"
#include "simd/digits.h"
#include "simd/kernels.h"

typedef struct {
    const char *at, *end;
} rh_scan;

static inline rh_scan rh_scan_of(rh_str text)
{
    return (rh_scan){text.ptr, text.ptr + text.len};
}

static inline rh_str rh_scan_rest(const rh_scan *scan)
{
    return (rh_str){scan->at, (size_t)(scan->end - scan->at)};
}

static inline bool rh_scan_done(const rh_scan *scan)
{
    return scan->at == scan->end;
}

static inline bool rh_scan_sees(const rh_scan *scan, char byte)
{
    return scan->at < scan->end && *scan->at == byte;
}

static inline bool rh_scan_byte(rh_scan *scan, char byte)
{
    if (!rh_scan_sees(scan, byte))
        return false;
    scan->at++;
    return true;
}

static inline bool rh_scan_text(rh_scan *scan, rh_str text)
{
    if (!rh_str_starts_with(rh_scan_rest(scan), text))
        return false;
    scan->at += text.len;
    return true;
}

static inline bool rh_scan_spaces(rh_scan *scan)
{
    const char *start = scan->at;
    while (rh_scan_sees(scan, ' '))
        scan->at++;
    return scan->at != start;
}

/* From `fewest` to `most` digits, as many as there are. */
static inline bool rh_scan_number(rh_scan *scan, unsigned fewest, unsigned most, uint32_t *value)
{
    unsigned count = 0;
    uint32_t sum = 0;
#pragma GCC unroll 4
    for (; count < most; count++) {
        if (scan->at + count == scan->end || !rh_is_digit(scan->at[count]))
            break;
        sum = sum * 10 + (uint32_t)(scan->at[count] - '0');
    }
    *value = sum;
    if (count < fewest)
        return false;
    scan->at += count;
    return true;
}

/* From `fewest` to two digits. */
static inline bool rh_scan_small(rh_scan *scan, unsigned fewest, uint8_t *value)
{
    uint32_t number;
    const bool found = rh_scan_number(scan, fewest, 2, &number);
    *value = (uint8_t)number;
    return found;
}

static inline bool rh_scan_year(rh_scan *scan, rh_civil *civil)
{
    uint32_t year;
    if (!rh_scan_number(scan, 4, 4, &year))
        return false;
    civil->year = (int32_t)year;
    return true;
}

/* A point or comma and digits, of which those past the ninth are dropped. */
static inline bool rh_scan_fraction(rh_scan *scan, uint32_t *nanos)
{
    static const uint32_t scale[] = {0,     100000000, 10000000, 1000000, 100000,
                                     10000, 1000,      100,      10,      1};
    if (scan->end - scan->at < 2 || (*scan->at != '.' && *scan->at != ',') ||
        !rh_is_digit(scan->at[1]))
        return false;
    const char *first = ++scan->at;
    const uint64_t word = scan->end - first >= 8 ? rh_digits_load(first) : 0;
    if (rh_digits_faults(word)) {
        const int count = __builtin_ctzll(rh_digits_faults(word)) / 8;
        *nanos = rh_digits_value(word & ~(~0ULL << 8 * count)) * 10;
        scan->at += count;
        return true;
    }
    rh_scan_number(scan, 1, 9, nanos);
    *nanos *= scale[scan->at - first];
    while (scan->at < scan->end && rh_is_digit(*scan->at))
        scan->at++;
    return true;
}

/* Z, +hh, +hhmm or +hh:mm. */
static inline bool rh_scan_offset(rh_scan *scan, int32_t *offset)
{
    if (rh_scan_byte(scan, 'Z') || rh_scan_byte(scan, 'z')) {
        *offset = 0;
        return true;
    }
    rh_scan ahead = *scan;
    const bool west = rh_scan_byte(&ahead, '-');
    uint8_t hours, minutes;
    if (!(west || rh_scan_byte(&ahead, '+')) || !rh_scan_small(&ahead, 2, &hours) || hours > 23)
        return false;
    rh_scan longer = ahead;
    rh_scan_byte(&longer, ':');
    if (rh_scan_small(&longer, 2, &minutes) && minutes < 60)
        ahead = longer;
    else
        minutes = 0;
    *offset = (hours * 3600 + minutes * 60) * (west ? -1 : 1);
    *scan = ahead;
    return true;
}

/* RFC 3339 with an upper-case T or a space. The offset may be missing. */
static inline bool rh_scan_rfc3339(rh_scan *scan, rh_civil *civil)
{
    if (scan->end - scan->at < RH_STAMP_BYTES)
        return false;
    const rh_stamp_digits stamp = rh_kernel.read_stamp(scan->at);
    if (!stamp.found)
        return false;
    *civil = (rh_civil){.year = stamp.century * 100 + stamp.year,
                        .month = stamp.month,
                        .day = stamp.day,
                        .hour = stamp.hour,
                        .minute = stamp.minute,
                        .second = stamp.second};
    scan->at += RH_STAMP_BYTES;
    rh_scan_fraction(scan, &civil->nanos);
    civil->has_offset = rh_scan_offset(scan, &civil->offset);
    return true;
}

static inline bool rh_is_letter(char byte)
{
    return (unsigned char)((byte | 0x20) - 'a') < 26;
}

/* The month whose English name begins with these three letters, in any case; or 0. */
static inline uint8_t rh_month_of_letters(const char *text)
{
    /* The second and third letters have a different sum in each name. */
    static const uint8_t by_sum[32] = {[15] = 1, [7] = 2,  [19] = 3, [2] = 4,   [26] = 5, [3] = 6,
                                       [1] = 7,  [28] = 8, [21] = 9, [23] = 10, [5] = 11, [8] = 12};
    const uint8_t month = by_sum[(text[1] + text[2]) & 31];
    const char *name = &"...janfebmaraprmayjunjulaugsepoctnovdec"[3 * month];
    return (text[0] | 0x20) == name[0] && (text[1] | 0x20) == name[1] && (text[2] | 0x20) == name[2]
               ? month
               : 0;
}

/* An English name, whole or as three letters, in any case. */
bool rh_scan_month(rh_scan *scan, uint8_t *month);
bool rh_scan_weekday(rh_scan *scan);
/* Year, month and day in that order, parted by hyphens or by slashes. */
bool rh_scan_date(rh_scan *scan, rh_civil *civil);
/* h:mm, with seconds and their fraction if they follow. */
bool rh_scan_clock(rh_scan *scan, rh_civil *civil);
/* UTC, GMT, or an abbreviation that logs use for one offset only: CEST, but not CST or IST. */
bool rh_scan_zone_name(rh_scan *scan, int32_t *offset);
