#include "wire/gather.h"

#include "column/store.h"

enum {
    /* So many rows of text and what they are copied to stay in the second-level cache. */
    STRIDE = 1024,
    /* Rows by which a load from memory must be asked for ahead of its use. */
    LOOK_AHEAD = 16,
    CACHE_LINE = 64,
};

static RH_INLINE void deal_values(const rh_gather *gather, size_t width, char *to)
{
    const uint32_t *position = gather->positions;
    for (size_t i = 0; i < gather->store_count; i++) {
        const rh_str values = rh_buf_str(&gather->stores[i]->data);
        for (size_t at = 0; at < values.len; at += width)
            memcpy(to + *position++ * width, values.ptr + at, width);
    }
}

static rh_str gather_fixed(const rh_gather *gather)
{
    const size_t width = gather->stores[0]->type->width;
    char *const to = gather->scratch;
    /* A width that the compiler knows makes each copy one instruction. */
    if (width == 1)
        deal_values(gather, 1, to);
    else if (width == 2)
        deal_values(gather, 2, to);
    else if (width == 4)
        deal_values(gather, 4, to);
    else if (width == 8)
        deal_values(gather, 8, to);
    else if (width == 16)
        deal_values(gather, 16, to);
    else
        deal_values(gather, width, to);
    return (rh_str){to, gather->rows * width};
}

static void deal_texts(const rh_gather *gather, rh_str *texts)
{
    const uint32_t *position = gather->positions;
    for (size_t i = 0; i < gather->store_count; i++) {
        const rh_store *store = gather->stores[i];
        const char *const data = store->data.data;
        const uint32_t *const ends = (const uint32_t *)store->ends.data;
        for (uint32_t row = 0, rows = store->rows, start = 0; row < rows; start = ends[row++])
            texts[*position++] = (rh_str){data + start, ends[row] - start};
    }
    for (size_t i = 0; i < LOOK_AHEAD; i++)
        texts[gather->rows + i] = (rh_str){"", 1};
}

static void copy_texts(const rh_str *texts, size_t count, rh_buf *out)
{
    enum { SHORT = 16, LONG = 512 };
    size_t bytes = 0, all_lengths = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += texts[i].len;
        all_lengths |= texts[i].len;
    }
    char *to = rh_buf_reserve(out, bytes);
    out->len += bytes;
    if (all_lengths < SHORT) {
        for (size_t i = 0; i < count; to += texts[i++].len)
            memcpy(to, texts[i].ptr, SHORT);
        return;
    }
    for (size_t i = 0; i < count; to += texts[i++].len) {
        const rh_str ahead = texts[i + LOOK_AHEAD];
        const size_t last = (ahead.len - 1) | (RH_PADDING - 1);
        __builtin_prefetch(ahead.ptr);
        __builtin_prefetch(ahead.ptr + RH_MIN(last, CACHE_LINE));
        __builtin_prefetch(ahead.ptr + RH_MIN(last, 2 * CACHE_LINE));
        __builtin_prefetch(ahead.ptr + last);
        if (texts[i].len < LONG)
            rh_copy_padded(to, texts[i]);
        else
            memcpy(to, texts[i].ptr, texts[i].len);
    }
}

size_t rh_gather_scratch_bytes(const rh_gather *gather)
{
    const size_t width = gather->stores[0]->type->width;
    return width ? gather->rows * width : (gather->rows + LOOK_AHEAD) * sizeof(rh_str);
}

rh_str rh_gather_some(const rh_gather *gather, size_t *row, rh_buf *out)
{
    if (gather->stores[0]->layout == RH_LAYOUT_FIXED) {
        *row = gather->rows;
        return gather_fixed(gather);
    }
    rh_str *const texts = (rh_str *)gather->scratch;
    if (!*row)
        deal_texts(gather, texts);
    const size_t count = RH_MIN(gather->rows - *row, STRIDE), start = out->len;
    copy_texts(texts + *row, count, out);
    *row += count;
    return (rh_str){out->data + start, out->len - start};
}
