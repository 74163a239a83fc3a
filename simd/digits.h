/* Decimal integers, eight digits at a time in one register. Inline, because a call through the
 * table of kernels would cost as much as the work. */
#pragma once

#include "base/str.h"

#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte must be the lowest");

static inline bool rh_is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

/* Eight bytes, with each digit turned into its value. */
static inline uint64_t rh_digits_load(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word ^ 0x3030303030303030;
}

/* Not 0 if the word has a byte that was no digit; the lowest bit set lies in the first of them. */
static inline uint64_t rh_digits_faults(uint64_t word)
{
    return (word | (word + 0x7676767676767676)) & 0x8080808080808080;
}

/* Joins neighbours into pairs, then fours, then all eight. */
static inline uint32_t rh_digits_value(uint64_t word)
{
    word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return (uint32_t)(word * (10000ULL << 32 | 1) >> 32);
}

typedef enum { RH_DIGITS_OK, RH_DIGITS_OTHER, RH_DIGITS_OVERFLOW } rh_digits_result;

/* Reads text that is one or more digits and nothing else: no sign. It must be padded. */
static inline rh_digits_result rh_parse_digits(rh_str text, uint64_t *value)
{
    if (text.len == 0)
        return RH_DIGITS_OTHER;
    /* The odd digits go first; the shift drops the bytes after them and brings in zeros. */
    const size_t odd = (text.len - 1) % 8 + 1;
    uint64_t word = rh_digits_load(text.ptr) << (64 - 8 * odd);
    uint64_t faults = rh_digits_faults(word), sum = rh_digits_value(word);
    bool overflow = false;
    for (size_t at = odd; at < text.len; at += 8) {
        word = rh_digits_load(text.ptr + at);
        faults |= rh_digits_faults(word);
        overflow |= __builtin_mul_overflow(sum, 100000000U, &sum);
        overflow |= __builtin_add_overflow(sum, rh_digits_value(word), &sum);
    }
    *value = sum;
    return faults ? RH_DIGITS_OTHER : overflow ? RH_DIGITS_OVERFLOW : RH_DIGITS_OK;
}

/* Reads up to eight digits, one of which may be a point instead. Both the number without its point
 * and the power of ten are exact, so their quotient is the nearest double. It must be padded. */
static inline bool rh_parse_short_decimal(rh_str text, double *value)
{
    static const double divisors[] = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1};
    if (text.len - 1 >= 8 || !rh_is_digit(*text.ptr))
        return false;
    const uint64_t word = rh_digits_load(text.ptr) << (64 - 8 * text.len);
    const uint64_t faults = rh_digits_faults(word), point = faults >> 7;
    if ((faults & (faults - 1)) || (word & point * 0xff) != point * ('.' ^ '0'))
        return false;
    const uint64_t before = point - (point != 0);
    const uint64_t digits = (word & before) << 8 | (word & ~(before | point * 0xff));
    *value = rh_digits_value(digits) / divisors[__builtin_ctzll(faults | 1ULL << 63) / 8];
    return true;
}
