/* A growing run of bytes. A zeroed one is empty and ready; set `len` to shorten it. */
#pragma once

#include "base/memory.h"
#include "base/str.h"

#include <stdint.h>

/* Vector code reads and writes past the end of its data. Every buffer, arena string and piece of
 * input is followed by this many bytes that may be touched, whatever they hold. */
enum { RH_PADDING = 64 };

typedef struct {
    char *data;
    size_t len, cap;
} rh_buf;

void rh_buf_grow(rh_buf *buf, size_t extra);
void rh_buf_free(rh_buf *buf);
void rh_buf_printf(rh_buf *buf, const char *format, ...) RH_PRINTF(2, 3);
/* NUL-terminates the bytes without counting the NUL. Never NULL. */
char *rh_buf_text(rh_buf *buf);

/* Room for `extra` bytes at the end; the caller adds what it wrote to `len`. */
static inline char *rh_buf_reserve(rh_buf *buf, size_t extra)
{
    if (RH_UNLIKELY(buf->cap - buf->len <= extra))
        rh_buf_grow(buf, extra);
    return buf->data + buf->len;
}

static inline void rh_buf_add(rh_buf *buf, const void *bytes, size_t len)
{
    if (len) {
        memcpy(rh_buf_reserve(buf, len), bytes, len);
        buf->len += len;
    }
}

static inline void rh_buf_add_str(rh_buf *buf, rh_str text)
{
    rh_buf_add(buf, text.ptr, text.len);
}

/* Short texts are copied at one size, which needs neither a call nor a branch on their length. */
static inline void rh_buf_add_padded(rh_buf *buf, rh_str padded)
{
    enum { SHORT = 32 };
    char *to = rh_buf_reserve(buf, padded.len);
    buf->len += padded.len;
    if (RH_LIKELY(padded.len <= SHORT))
        memcpy(to, padded.ptr, SHORT);
    else
        memcpy(to, padded.ptr, padded.len);
}

/* For texts that are often long, but seldom so long that a call would pay. `to` is padded too. */
static inline void rh_copy_padded(char *to, rh_str padded)
{
    memcpy(to, padded.ptr, RH_PADDING);
    for (size_t at = RH_PADDING; at < padded.len; at += RH_PADDING)
        memcpy(to + at, padded.ptr + at, RH_PADDING);
}

static inline void rh_buf_add_text(rh_buf *buf, const char *text)
{
    rh_buf_add(buf, text, strlen(text));
}

static inline void rh_buf_add_byte(rh_buf *buf, int byte)
{
    *rh_buf_reserve(buf, 1) = (char)byte;
    buf->len++;
}

/* LEB128, as ClickHouse writes lengths. */
static inline void rh_buf_add_varint(rh_buf *buf, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        rh_buf_add_byte(buf, (int)(value & 0x7f) | 0x80);
    rh_buf_add_byte(buf, (int)value);
}

/* Takes a LEB128 number from the front of *bytes, or what is left of one. */
static inline uint64_t rh_take_varint(rh_str *bytes)
{
    uint64_t value = 0;
    for (unsigned shift = 0; bytes->len && shift < 64; shift += 7) {
        const uint8_t byte = (uint8_t)*bytes->ptr++;
        bytes->len--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static inline rh_str rh_buf_str(const rh_buf *buf)
{
    return (rh_str){buf->data ? buf->data : "", buf->len};
}
