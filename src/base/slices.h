/* Bytes that lie in many places. A slice with a length and no pointer is made only as it is read,
 * a little at a time, so that it never leaves the cache. */
#pragma once

#include "base/buf.h"

/* The maker's own. */
typedef struct {
    size_t done; /* 0 at the start of a slice */
    rh_buf scratch;
} rh_slice_progress;

typedef struct {
    /* Appends more of that slice. */
    void (*make)(const void *context, size_t slice, rh_slice_progress *progress, rh_buf *out);
    const void *context;
} rh_slice_maker;

/* Start with only the first three set. */
typedef struct {
    const rh_str *slices;
    size_t count;
    rh_slice_maker maker;

    size_t at, taken;
    rh_slice_progress progress;
    rh_buf made;
} rh_slice_reader;

/* Valid until the next call; empty at the end. */
rh_str rh_slices_next(rh_slice_reader *reader);
void rh_slices_close(rh_slice_reader *reader);
