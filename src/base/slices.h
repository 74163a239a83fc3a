/* Bytes that lie in many places. A slice with a length and no pointer is made only as it is read,
 * a little at a time, so that it never leaves the cache. */
#pragma once

#include "base/buf.h"

typedef struct {
    /* Gives more of that slice, which it may append to `out`. *progress is 0 at its start. */
    rh_str (*make)(const void *context, size_t slice, size_t *progress, rh_buf *out);
    const void *context;
} rh_slice_maker;

/* Start with only the first three set. */
typedef struct {
    const rh_str *slices;
    size_t count;
    rh_slice_maker maker;

    size_t at, taken, progress;
    rh_buf made;
} rh_slice_reader;

/* Valid until the next call; empty at the end. */
rh_str rh_slices_next(rh_slice_reader *reader);
void rh_slices_close(rh_slice_reader *reader);
