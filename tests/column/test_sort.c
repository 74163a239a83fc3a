/* The sort against the C library's, on the spreads of keys that send it down each of its ways. */
#include "column/sort.h"

#include <criterion/criterion.h>

static unsigned seed = 1;

static uint64_t random_bits(unsigned bits)
{
    uint64_t number = 0;
    for (int i = 0; i < 4; i++)
        number = number << 16 | ((unsigned)rand_r(&seed) & 0xffff);
    return number >> (64 - bits);
}

static uint64_t key_for(unsigned spread, size_t row)
{
    switch (spread) {
    case 0:
        return row / 3;
    case 1:
        return row + random_bits(2);
    case 2:
        return row + random_bits(1) * 7200000000;
    case 3:
        return random_bits(3);
    case 4:
        return random_bits(64);
    case 5:
        return (1ULL << random_bits(6)) + random_bits(4);
    default:
        return UINT64_MAX - row;
    }
}

static int by_key_then_number(const void *left, const void *right, void *keys)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const uint64_t *all = keys;
    return all[a] != all[b] ? (all[a] > all[b]) - (all[a] < all[b]) : (a > b) - (a < b);
}

Test(sort, is_stable_and_says_whether_rows_moved)
{
    enum { MOST = 40000, SPREADS = 7 };
    static uint64_t given[MOST], keys[MOST], spare_keys[MOST];
    static uint32_t want[MOST], numbers[MOST], spare_numbers[MOST];
    for (unsigned round = 0; round < SPREADS * 17; round++) {
        const size_t size = (size_t)1 << round / SPREADS, count = RH_MIN(size - 1, MOST);
        for (uint32_t row = 0; row < count; row++) {
            given[row] = keys[row] = key_for(round % SPREADS, row);
            want[row] = numbers[row] = row;
        }
        qsort_r(want, count, sizeof *want, by_key_then_number, given);
        const bool moved = rh_sort_rows((rh_keyed_rows){keys, numbers},
                                        (rh_keyed_rows){spare_keys, spare_numbers}, count);
        cr_assert(memcmp(numbers, want, count * sizeof *want) == 0, "round %u", round);
        cr_assert_eq(moved, memcmp(keys, given, count * sizeof *keys) != 0, "round %u", round);
    }
}
