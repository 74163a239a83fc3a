/* The kernels for x86-64 with AVX2. */
#include "simd/variants.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

AVX2 static inline __m256i load(const char *text)
{
    return _mm256_loadu_si256((const __m256i *)text);
}

AVX2 static inline uint64_t bits_of(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

/* One bit for each of 64 bytes. */
AVX2 static inline uint64_t bits_equal(const char *text, char byte)
{
    const __m256i wanted = _mm256_set1_epi8(byte);
    return bits_of(_mm256_cmpeq_epi8(load(text), wanted),
                   _mm256_cmpeq_epi8(load(text + 32), wanted));
}

AVX2 static size_t count_newlines(rh_str text)
{
    /* A byte lane gains at most four in a step, so it is drained before 256. */
    enum { STEP = 128, STEPS_PER_DRAIN = 63 };
    const __m256i newline = _mm256_set1_epi8('\n'), zero = _mm256_setzero_si256();
    __m256i totals = zero;
    size_t at = 0;
    while (at + STEP <= text.len) {
        __m256i counts = zero;
        for (int i = 0; i < STEPS_PER_DRAIN && at + STEP <= text.len; i++, at += STEP) {
            for (size_t part = 0; part < STEP; part += sizeof counts)
                counts =
                    _mm256_sub_epi8(counts, _mm256_cmpeq_epi8(load(text.ptr + at + part), newline));
        }
        totals = _mm256_add_epi64(totals, _mm256_sad_epu8(counts, zero));
    }
    return (size_t)(totals[0] + totals[1] + totals[2] + totals[3]) +
           rh_kernels_scalar.count_newlines((rh_str){text.ptr + at, text.len - at});
}

/* The first is stored whether or not there is one, so that lines of usual length take no branch. */
AVX2 static inline uint16_t *store_offsets(uint16_t *to, size_t at, uint64_t bits)
{
    *to = (uint16_t)(at + _tzcnt_u64(bits));
    uint16_t *const end = to + _mm_popcnt_u64(bits);
    while (__builtin_expect((bits = _blsr_u64(bits)) != 0, 0))
        *++to = (uint16_t)(at + _tzcnt_u64(bits));
    return end;
}

AVX2 static uint32_t find_newlines(rh_str text, uint16_t *offsets)
{
    /* Another core read the text. What comes later is fetched while this is parsed. */
    enum { AHEAD = 20 << 10 };
    uint16_t *to = offsets;
    size_t at = 0;
    for (; at + 64 <= text.len; at += 64) {
        __builtin_prefetch(text.ptr + at + AHEAD, 0, 2);
        to = store_offsets(to, at, bits_equal(text.ptr + at, '\n'));
    }
    if (at < text.len)
        to = store_offsets(to, at,
                           _bzhi_u64(bits_equal(text.ptr + at, '\n'), (unsigned)(text.len - at)));
    return (uint32_t)(to - offsets);
}

AVX2 static uint64_t mark_spaces(const char *text)
{
    return bits_equal(text, ' ');
}

AVX2 static inline unsigned bits_digit(__m128i values)
{
    const __m128i nine = _mm_set1_epi8(9);
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_max_epu8(values, nine), nine));
}

AVX2 static rh_stamp_digits read_stamp(const char *text)
{
    /* Two overlapping loads cover the 19 bytes. XOR with the shape turns each digit into its value
     * and each right separator into 0. */
    const __m128i front = _mm_xor_si128(_mm_loadu_si128((const __m128i *)text),
                                        _mm_loadu_si128((const __m128i *)"0000-00-00T00:00"));
    const __m128i back = _mm_xor_si128(_mm_loadu_si128((const __m128i *)(text + 3)),
                                       _mm_loadu_si128((const __m128i *)"0-00-00T00:00:00"));
    const __m128i excess = _mm_or_si128(
        _mm_subs_epu8(front, _mm_setr_epi8(9, 9, 9, 9, 0, 9, 9, 0, 9, 9, -1, 9, 9, 0, 9, 9)),
        _mm_subs_epu8(back, _mm_setr_epi8(9, 0, 9, 9, 0, 9, 9, -1, 9, 9, 0, 9, 9, 0, 9, 9)));
    if (!_mm_testz_si128(excess, excess) || (text[10] != 'T' && text[10] != ' '))
        return (rh_stamp_digits){0};

    const __m128i from_front =
        _mm_setr_epi8(0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, -1, -1, -1, -1);
    const __m128i from_back = _mm_set_epi16(-1, 0x0f0e, -1, -1, -1, -1, -1, -1);
    const __m128i digits =
        _mm_or_si128(_mm_shuffle_epi8(front, from_front), _mm_shuffle_epi8(back, from_back));
    const __m128i pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(0x010a));
    const uint64_t found = (uint64_t)1 << 8 * offsetof(rh_stamp_digits, found);
    const uint64_t packed = (uint64_t)_mm_cvtsi128_si64(_mm_packus_epi16(pairs, pairs)) | found;
    rh_stamp_digits stamp;
    memcpy(&stamp, &packed, sizeof stamp);
    return stamp;
}

AVX2 static bool parse_ipv4(rh_str text, uint32_t *address)
{
    if (text.len > 15)
        return false;
    const __m128i bytes = _mm_loadu_si128((const __m128i *)text.ptr);
    const __m128i values = _mm_sub_epi8(bytes, _mm_set1_epi8('0'));
    const unsigned end = 1U << text.len;
    const unsigned digits = bits_digit(values) & (end - 1);
    const unsigned dots =
        (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('.'))) & (end - 1);
    const unsigned stops_without_digit = (dots | end) & ~(digits << 1);
    const unsigned four_digits = digits & digits << 1 & digits << 2 & digits << 3;
    if ((digits | dots) != end - 1 || _mm_popcnt_u32(dots) != 3 || stops_without_digit ||
        four_digits)
        return false;

    /* Each number gets a 32-bit lane, the last number first, with its digits to the right. */
    const unsigned later_dots = _blsr_u32(dots);
    const unsigned stops = (unsigned)text.len | _tzcnt_u32(_blsr_u32(later_dots)) << 8 |
                           _tzcnt_u32(later_dots) << 16 | _tzcnt_u32(dots) << 24;
    const __m128i spread = _mm_setr_epi32(0, 0x01010101, 0x02020202, 0x03030303);
    const __m128i stop = _mm_shuffle_epi8(_mm_cvtsi32_si128((int)stops), spread);
    const __m128i stop_before =
        _mm_shuffle_epi8(_mm_cvtsi32_si128((int)(stops >> 8 | 0xff000000)), spread);
    const __m128i from = _mm_sub_epi8(stop, _mm_set1_epi32(0x01020304));
    const __m128i aligned =
        _mm_and_si128(_mm_shuffle_epi8(values, from), _mm_cmpgt_epi8(from, stop_before));
    const __m128i numbers =
        _mm_madd_epi16(_mm_maddubs_epi16(aligned, _mm_set1_epi32(0x010a6400)), _mm_set1_epi16(1));
    *address = (uint32_t)_mm_cvtsi128_si32(_mm_shuffle_epi8(numbers, _mm_set1_epi32(0x0c080400)));
    return _mm_testz_si128(numbers, _mm_set1_epi32(~0xff));
}

AVX2 static inline __m256i load_halves(const char *low, const char *high)
{
    return _mm256_loadu2_m128i((const __m128i *)high, (const __m128i *)low);
}

AVX2 static bool parse_uuid(const char *text, char *out)
{
    /* Each half's digits span more than a lane, so the last come from a second load. */
    const __m256i from_front =
        _mm256_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 14, 15, -1, -1, 0, 1, 2, 3, 5, 6, 7,
                         8, 9, 10, 11, 12, 13, 14, 15, -1);
    const __m256i from_back =
        _mm256_set_epi16(0x0fff, -1, -1, -1, -1, -1, -1, -1, 0x0f0e, -1, -1, -1, -1, -1, -1, -1);
    const __m256i bytes =
        _mm256_or_si256(_mm256_shuffle_epi8(load_halves(text, text + 19), from_front),
                        _mm256_shuffle_epi8(load_halves(text + 2, text + 20), from_back));
    const __m256i digits = _mm256_sub_epi8(bytes, _mm256_set1_epi8('0'));
    const __m256i letters =
        _mm256_sub_epi8(_mm256_or_si256(bytes, _mm256_set1_epi8(0x20)), _mm256_set1_epi8('a'));
    const __m256i excess = _mm256_min_epu8(_mm256_subs_epu8(digits, _mm256_set1_epi8(9)),
                                           _mm256_subs_epu8(letters, _mm256_set1_epi8(5)));
    const __m256i values = _mm256_min_epu8(digits, _mm256_add_epi8(letters, _mm256_set1_epi8(10)));
    const __m256i pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(0x0110));
    const __m256i halves = _mm256_shuffle_epi8(pairs, _mm256_set1_epi64x(0x00020406080a0c0e));
    _mm_storeu_si128((__m128i *)out,
                     _mm256_castsi256_si128(_mm256_permute4x64_epi64(halves, 0x08)));
    return _mm256_testz_si256(excess, excess) && text[8] == '-' && text[13] == '-' &&
           text[18] == '-' && text[23] == '-';
}

AVX2 static void copy_away(char *to, rh_str bytes)
{
    enum { LINE = 64, WORTH_A_FENCE = 4096 };
    size_t at = 0;
    if (bytes.len >= WORTH_A_FENCE) {
        at = -(uintptr_t)to % LINE;
        memcpy(to, bytes.ptr, at);
        for (; at + LINE <= bytes.len; at += LINE) {
            _mm256_stream_si256((__m256i *)(to + at), load(bytes.ptr + at));
            _mm256_stream_si256((__m256i *)(to + at + 32), load(bytes.ptr + at + 32));
        }
        _mm_sfence();
    }
    memcpy(to + at, bytes.ptr + at, bytes.len - at);
}

const rh_kernels rh_kernels_avx2 = {count_newlines, find_newlines, mark_spaces, read_stamp,
                                    parse_ipv4,     parse_uuid,    copy_away};
#endif
