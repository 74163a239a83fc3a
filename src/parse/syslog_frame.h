/* Where each syslog record begins and ends. All text is padded. */
#pragma once

#include "base/buf.h"
#include "parse/framing.h"
#include "parse/lines.h"

typedef struct {
    const char *at, *end;
    uint64_t line; /* of `at` */
    bool counted;  /* by RFC 6587 octet counts */
    rh_lines lines;
} rh_syslog_frames;

typedef struct {
    rh_str raw;      /* without its count and its line end */
    size_t head_len; /* of its first line */
    uint64_t line;
    bool continued; /* indented lines follow the first */
    bool cut_short; /* the text ends before its count does; `raw` then includes the count */
} rh_syslog_frame;

void rh_syslog_frames_begin(rh_syslog_frames *frames, rh_layout layout, rh_str text);
/* Takes the next record, whole or not; false at the end of the text. */
bool rh_syslog_frame_next(rh_syslog_frames *frames, rh_syslog_frame *frame);
/* A continued record's lines, joined by bare newlines and without the blank ones. */
rh_str rh_syslog_frame_join(const rh_syslog_frame *frame, rh_buf *joined);

/* How much of `text` is records that no further text could extend. */
size_t rh_syslog_whole_length(rh_layout layout, rh_str text);
/* Whether `text` begins with an octet count that fits what follows. */
bool rh_syslog_looks_counted(rh_str text);
