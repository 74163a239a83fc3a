#include "column/sort.h"

enum {
    MOST_BUCKET_BITS = 14,
    /* Insertion gives up when it has made more moves for each row than such a bucket can need. */
    FEW_ROWS = 16,
    MOVES_PER_ROW = FEW_ROWS / 2,
    FREE_MOVES = FEW_ROWS * FEW_ROWS,
};

/* Logs come nearly in order of time, which this sorts in one pass. False if it gave up; rows with
 * equal keys have then still kept their order. */
static bool sort_by_insertion(rh_keyed_rows rows, size_t count, bool *moved)
{
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = rows.keys[i];
        if (RH_LIKELY(rows.keys[i - 1] <= key))
            continue;
        if (moves > FREE_MOVES + i * MOVES_PER_ROW)
            return false;
        const uint32_t number = rows.numbers[i];
        size_t at = i;
        for (; at && rows.keys[at - 1] > key; at--) {
            rows.keys[at] = rows.keys[at - 1];
            rows.numbers[at] = rows.numbers[at - 1];
        }
        rows.keys[at] = key;
        rows.numbers[at] = number;
        moves += i - at;
        *moved = true;
    }
    return true;
}

static unsigned bits_in(uint64_t number)
{
    return 64 - (unsigned)__builtin_clzll(number | 1);
}

rh_key_range rh_range_of(const uint64_t *keys, size_t count)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = RH_MIN(lowest, keys[i]);
        highest = RH_MAX(highest, keys[i]);
    }
    return (rh_key_range){lowest, bits_in(highest - lowest)};
}

/* Deals the rows into about as many buckets by the top of their keys, and sorts the buckets that
 * are crowded. Gives whether that leaves any to sort. */
static bool sort_roughly(rh_keyed_rows rows, rh_keyed_rows spare, size_t count)
{
    const rh_key_range range = rh_range_of(rows.keys, count);
    const uint64_t lowest = range.lowest;
    const unsigned bits = RH_MIN(RH_MIN(bits_in(count), range.bits), (unsigned)MOST_BUCKET_BITS);
    const unsigned shift = range.bits - bits;
    const size_t buckets = (size_t)1 << bits;
    uint32_t *const ends = rh_alloc(buckets + 1, sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[((rows.keys[i] - lowest) >> shift) + 1]++;
    for (size_t bucket = 0; bucket < buckets; bucket++)
        ends[bucket + 1] += ends[bucket];
    for (size_t i = 0; i < count; i++) {
        const uint32_t at = ends[(rows.keys[i] - lowest) >> shift]++;
        spare.keys[at] = rows.keys[i];
        spare.numbers[at] = rows.numbers[i];
    }
    memcpy(rows.keys, spare.keys, count * sizeof *rows.keys);
    memcpy(rows.numbers, spare.numbers, count * sizeof *rows.numbers);
    for (size_t bucket = 0, first = 0; shift && bucket < buckets; first = ends[bucket++]) {
        if (ends[bucket] - first > FEW_ROWS)
            rh_sort_rows((rh_keyed_rows){rows.keys + first, rows.numbers + first}, spare,
                         ends[bucket] - first);
    }
    free(ends);
    return shift;
}

bool rh_sort_rows(rh_keyed_rows rows, rh_keyed_rows spare, size_t count)
{
    bool moved = false;
    if (!sort_by_insertion(rows, count, &moved) && sort_roughly(rows, spare, count))
        sort_by_insertion(rows, count, &moved);
    return moved;
}
