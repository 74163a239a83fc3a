/* Syslog text through the cutter and the parser, as lines that a test can compare. */
#pragma once

#include "parse/syslog.h"

/* A copy followed by padding that looks like more syslog. It lasts until the test ends. */
rh_str padded(rh_str text);

typedef struct {
    int32_t year;
    const char *zone;
    bool as_json;  /* else line|timestamp|hostname|appname|procid|message, and |odd if it is */
    unsigned seed; /* if not 0, the text arrives in stretches of random length; else its records in
                      runs */
} reading;

/* A line for each record; a reject gives line|reason. */
const char *records_of(rh_str text, reading how);
