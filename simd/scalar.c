/* The plain twin of each kernel: what other CPUs run, and what the tests take as the truth. */
#include "simd/digits.h"
#include "simd/variants.h"

static size_t count_newlines(rh_str text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.ptr[i] == '\n';
    return count;
}

static uint32_t find_newlines(rh_str text, uint16_t *offsets)
{
    uint32_t count = 0;
    for (const char *at = text.ptr, *end = at + text.len;
         (at = memchr(at, '\n', (size_t)(end - at))); at++)
        offsets[count++] = (uint16_t)(at - text.ptr);
    return count;
}

static uint64_t mark_spaces(const char *text)
{
    uint64_t marks = 0;
    for (unsigned i = 0; i < RH_MARKED_BYTES; i++)
        marks |= (uint64_t)(text[i] == ' ') << i;
    return marks;
}

static uint8_t two_digits(const char *text)
{
    return (uint8_t)((text[0] - '0') * 10 + text[1] - '0');
}

static rh_stamp_digits read_stamp(const char *text)
{
    static const char shape[] = "0000-00-00T00:00:00";
    for (size_t i = 0; i < RH_STAMP_BYTES; i++) {
        const bool fits = shape[i] == '0'
                              ? rh_is_digit(text[i])
                              : text[i] == shape[i] || (shape[i] == 'T' && text[i] == ' ');
        if (!fits)
            return (rh_stamp_digits){0};
    }
    return (rh_stamp_digits){
        two_digits(text),      two_digits(text + 2),  two_digits(text + 5),  two_digits(text + 8),
        two_digits(text + 11), two_digits(text + 14), two_digits(text + 17), true};
}

static bool parse_ipv4(rh_str text, uint32_t *address)
{
    uint32_t whole = 0;
    size_t at = 0;
    for (int part = 0; part < 4; part++) {
        if (part > 0 && (at == text.len || text.ptr[at++] != '.'))
            return false;
        const size_t start = at;
        uint32_t value = 0;
        for (; at < text.len && at - start < 3 && rh_is_digit(text.ptr[at]); at++)
            value = value * 10 + (uint32_t)(text.ptr[at] - '0');
        if (at == start || value > 255)
            return false;
        whole = whole << 8 | value;
    }
    *address = whole;
    return at == text.len;
}

static bool parse_uuid(const char *text, char *out)
{
    uint64_t halves[2] = {0};
    for (size_t at = 0, digits = 0; at < RH_UUID_BYTES; at++) {
        const unsigned letter = (unsigned char)((text[at] | 0x20) - 'a');
        if (at >= 8 && at <= 23 && at % 5 == 3) {
            if (text[at] != '-')
                return false;
        } else if (rh_is_digit(text[at]) || letter < 6) {
            uint64_t *half = &halves[digits++ / 16];
            *half = *half << 4 | (letter < 6 ? letter + 10 : (unsigned)(text[at] - '0'));
        } else {
            return false;
        }
    }
    memcpy(out, halves, sizeof halves);
    return true;
}

static void copy_away(char *to, rh_str bytes)
{
    memcpy(to, bytes.ptr, bytes.len);
}

const rh_kernels rh_kernels_scalar = {count_newlines, find_newlines, mark_spaces, read_stamp,
                                      parse_ipv4,     parse_uuid,    copy_away};
