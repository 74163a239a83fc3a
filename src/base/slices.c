#include "base/slices.h"

rh_str rh_slices_next(rh_slice_reader *reader)
{
    while (reader->at < reader->count && reader->taken == reader->slices[reader->at].len) {
        reader->at++;
        reader->taken = reader->progress = 0;
    }
    if (reader->at == reader->count)
        return RH_STR("");
    rh_str next = reader->slices[reader->at];
    if (!next.ptr) {
        reader->made.len = 0;
        next =
            reader->maker.make(reader->maker.context, reader->at, &reader->progress, &reader->made);
    }
    reader->taken += next.len;
    return next;
}

void rh_slices_close(rh_slice_reader *reader)
{
    rh_buf_free(&reader->made);
}
