/* Reads text as a load does, and writes down each answer for a test or a fuzzer to compare. */
#pragma once

#include "base/buf.h"
#include "parse/framing.h"

typedef struct {
    const rh_settings *settings;
    bool dead_letters;
    uint32_t seed;     /* of the sizes in which the text arrives */
    size_t most_bytes; /* in one arrival; 0 is all of the text at once, and its records in runs */
} th_reading;

/* Appends "LINE JSON", "LINE !REASON" or "LINE filtered", and a newline, for each answer. If there
 * are `rejects`, every answer is also written there as an entry from the file "in.log". */
void th_digest(th_reading reading, rh_str text, rh_buf *digest, rh_buf *rejects);

/* A copy with no more padding than is promised, made of bytes that would mislead a parser. */
char *th_padded(rh_str text);
