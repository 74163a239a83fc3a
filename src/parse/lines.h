/* The line ends of a text, found a window at a time. A search for each would end in a branch that
 * cannot be predicted. */
#pragma once

#include "base/memory.h"
#include "simd/kernels.h"

typedef struct {
    const char *window, *window_end, *end;
    uint32_t taken, count;
    uint16_t newlines[RH_NEWLINE_WINDOW + 1]; /* offsets into the window */
} rh_lines;

/* `text` is padded. */
static inline void rh_lines_begin(rh_lines *lines, rh_str text)
{
    lines->window = lines->window_end = text.ptr;
    lines->end = text.ptr + text.len;
    lines->taken = lines->count = 0;
}

/* The first newline from `at` on, or the end. `at` must not lie before that of the last call. */
static inline const char *rh_lines_end(rh_lines *lines, const char *at)
{
    for (;;) {
        for (uint32_t next = lines->taken; RH_LIKELY(next < lines->count); next++) {
            const char *const newline = lines->window + lines->newlines[next];
            if (newline >= at) {
                lines->taken = next;
                return newline;
            }
        }
        lines->window = RH_MAX(lines->window_end, at);
        const size_t size = RH_MIN((size_t)(lines->end - lines->window), RH_NEWLINE_WINDOW);
        lines->window_end = lines->window + size;
        lines->taken = 0;
        lines->count = rh_kernel.find_newlines((rh_str){lines->window, size}, lines->newlines);
        if (!size)
            return lines->end;
    }
}
