/* A syslog line's header, read in two steps: up to the end of its stamp, which is all that tracking
 * the year needs, and then the names. */
#pragma once

#include "base/time_scan.h"

typedef enum {
    RH_SYSLOG_CLASSIC, /* stamp, host and tag */
    RH_SYSLOG_RFC5424,
    RH_SYSLOG_DEVICE, /* Cisco's kind: any host comes before the stamp, and a colon after it */
    RH_SYSLOG_PAIRS,  /* Fortinet's key=value, all of which is the message */
} rh_syslog_form;

typedef enum { RH_STAMP_NONE, RH_STAMP_YEARLESS, RH_STAMP_DATED } rh_syslog_stamp;

enum { RH_NO_PRIORITY = -1 };

/* Absent text is empty. */
typedef struct {
    rh_scan rest; /* of the first line; in the end, where the message begins */
    int priority;
    rh_syslog_form form;
    rh_syslog_stamp stamp;
    bool odd; /* part of the header is left in the rest */
    rh_civil civil;
    rh_str rfc3339; /* the stamp as written, if that is how */
    rh_str hostname, appname, procid, msgid;
} rh_syslog_header;

/* <0> to <191>, or RH_NO_PRIORITY. The text is padded. No branch depends on the count of digits. */
static inline int rh_syslog_scan_priority(rh_scan *scan)
{
    const uint64_t word = rh_digits_load(scan->at + 1);
    const unsigned count = (unsigned)__builtin_ctzll(rh_digits_faults(word) | 1ULL << 32) / 8;
    if (count - 1 >= 3 || scan->end - scan->at < count + 2 || *scan->at != '<' ||
        scan->at[count + 1] != '>')
        return RH_NO_PRIORITY;
    const uint32_t digits = (uint32_t)word << (32 - 8 * count);
    const uint32_t priority =
        (digits >> 8 & 0xff) * 100 + (digits >> 16 & 0xff) * 10 + (digits >> 24);
    if (priority > 191)
        return RH_NO_PRIORITY;
    scan->at += count + 2;
    return (int)priority;
}

/* Whether the line, which is padded, has a priority or a stamp. */
bool rh_syslog_read_stamp(rh_str line, rh_syslog_header *header);
/* Goes on from there to the message, or in RFC 5424 to the structured data. */
void rh_syslog_read_names(rh_syslog_header *header);

/* Stores the offsets of the first `wanted` spaces of a padded text; false if it has fewer. */
static RH_INLINE bool rh_syslog_find_spaces(rh_str text, uint32_t *spaces, size_t wanted)
{
    size_t at = 0;
    uint64_t marks = rh_kernel.mark_spaces(text.ptr);
#pragma GCC unroll 5
    for (size_t i = 0; i < wanted; i++, marks &= marks - 1) {
        while (RH_UNLIKELY(!marks)) {
            at += RH_MARKED_BYTES;
            if (at >= text.len)
                return false;
            marks = rh_kernel.mark_spaces(text.ptr + at);
        }
        spaces[i] = (uint32_t)at + (uint32_t)__builtin_ctzll(marks);
    }
    return spaces[wanted - 1] < text.len;
}

/* Up to the next space or the end. */
static inline rh_str rh_syslog_word(const rh_scan *scan)
{
    const rh_str rest = rh_scan_rest(scan);
    uint32_t space;
    return rh_syslog_find_spaces(rest, &space, 1) ? (rh_str){rest.ptr, space} : rest;
}
