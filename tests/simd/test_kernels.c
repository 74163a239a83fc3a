/* Each vector kernel against its scalar twin, on text that ends where readable memory does. */
#include "base/buf.h"
#include "simd/digits.h"
#include "simd/variants.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROUNDS = 20000, LONGEST = 400 };

static char *guard;
static unsigned seed = 1;

static void map_guard_page(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(pages, MAP_FAILED);
    guard = pages + page;
    cr_assert_eq(mprotect(guard, page, PROT_NONE), 0);
}

static void need_vectors(void)
{
    map_guard_page();
    if (!rh_cpu_features())
        cr_skip_test("this CPU runs the scalar kernels only");
}

TestSuite(twins, .init = need_vectors);
TestSuite(kernels, .init = map_guard_page);

static size_t below(size_t limit)
{
    return (size_t)rand_r(&seed) % limit;
}

/* The padding holds the very bytes that kernels look for. */
static rh_str beside_guard(const char *text, size_t len, size_t padding)
{
    char *start = guard - padding - len;
    memcpy(start, text, len);
    for (size_t i = 0; i < padding; i++)
        start[len + i] = "\n .7\xff"[below(5)];
    return (rh_str){start, len};
}

static rh_str random_text(size_t padding)
{
    char text[LONGEST];
    const size_t len = below(LONGEST), rarity = 1 + below(200);
    memset(text, 'x', len);
    for (size_t i = 0; i < len; i++) {
        if (below(rarity) == 0)
            text[i] = "\n\n  \0\x80\xff\x01\x7f"[below(9)];
    }
    return beside_guard(text, len, padding);
}

static void sometimes_damage(char *text, size_t len)
{
    if (len && below(2))
        text[below(len)] = (char)(below(2) ? (int)below(256) : "./:0 T-9"[below(8)]);
}

Test(twins, count_newlines)
{
    for (int i = 0; i < ROUNDS; i++) {
        const rh_str text = random_text(0);
        cr_assert_eq(rh_kernel.count_newlines(text), rh_kernels_scalar.count_newlines(text));
    }
    static char blank_lines[20000];
    memset(blank_lines, '\n', sizeof blank_lines);
    cr_assert_eq(rh_kernel.count_newlines((rh_str){blank_lines, sizeof blank_lines}),
                 sizeof blank_lines);
}

Test(twins, find_newlines)
{
    for (int i = 0; i < ROUNDS; i++) {
        const rh_str text = random_text(RH_PADDING);
        uint16_t got[RH_NEWLINE_WINDOW + 1], want[RH_NEWLINE_WINDOW + 1];
        const uint32_t count = rh_kernels_scalar.find_newlines(text, want);
        cr_assert_eq(rh_kernel.find_newlines(text, got), count, "round %d", i);
        cr_assert(memcmp(got, want, count * sizeof *got) == 0, "round %d", i);
    }
}

Test(twins, mark_spaces)
{
    for (int i = 0; i < ROUNDS; i++) {
        const char *text = random_text(RH_MARKED_BYTES).ptr;
        cr_assert_eq(rh_kernel.mark_spaces(text), rh_kernels_scalar.mark_spaces(text));
    }
}

Test(twins, copy_away)
{
    enum { MOST_BYTES = 9000, MARGIN = 64 };
    static char from[MOST_BYTES], got[MOST_BYTES + 2 * MARGIN], want[sizeof got];
    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (char)below(256);
    for (int i = 0; i < 500; i++) {
        const size_t at = below(MARGIN), skipped = below(MARGIN);
        const rh_str bytes = {from + skipped, below(MOST_BYTES - skipped)};
        rh_kernel.copy_away(got + at, bytes);
        rh_kernels_scalar.copy_away(want + at, bytes);
        cr_assert(memcmp(got, want, sizeof got) == 0, "round %d", i);
    }
}

Test(twins, read_stamp)
{
    for (int i = 0; i < ROUNDS; i++) {
        char text[64];
        snprintf(text, sizeof text, "%04zu-%02zu-%02zuT%02zu:%02zu:%02zu", below(10000), below(100),
                 below(100), below(100), below(100), below(100));
        sometimes_damage(text, RH_STAMP_BYTES);
        const char *placed = beside_guard(text, RH_STAMP_BYTES, 0).ptr;
        const rh_stamp_digits got = rh_kernel.read_stamp(placed);
        const rh_stamp_digits want = rh_kernels_scalar.read_stamp(placed);
        cr_assert_arr_eq(&got, &want, sizeof got, "%s", text);
    }
}

Test(twins, parse_ipv4)
{
    for (int i = 0; i < ROUNDS; i++) {
        char text[64];
        const size_t len = (size_t)snprintf(text, sizeof text, "%zu.%zu.%zu.%zu",
                                            below(280) >> below(7), below(280) >> below(7),
                                            below(280) >> below(7), below(1100) >> below(9)) -
                           (below(8) == 0);
        sometimes_damage(text, len);
        const rh_str placed = beside_guard(text, len, RH_PADDING);
        uint32_t got, want;
        const bool valid = rh_kernels_scalar.parse_ipv4(placed, &want);
        cr_assert(rh_kernel.parse_ipv4(placed, &got) == valid && (!valid || got == want), "%s",
                  text);
    }
}

Test(twins, parse_uuid)
{
    size_t accepted = 0;
    for (int i = 0; i < ROUNDS; i++) {
        char text[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", got[16], want[16];
        for (char *at = text; (at = strchr(at, 'x'));)
            *at = "0123456789abcdefABCDEF"[below(22)];
        if (below(2))
            text[below(RH_UUID_BYTES)] = (char)below(256);
        const char *placed = beside_guard(text, RH_UUID_BYTES, 0).ptr;
        const bool valid = rh_kernels_scalar.parse_uuid(placed, want);
        cr_assert(rh_kernel.parse_uuid(placed, got) == valid &&
                      (!valid || memcmp(got, want, sizeof got) == 0),
                  "%s", text);
        accepted += valid;
    }
    cr_assert(accepted > ROUNDS / 4 && accepted < ROUNDS);
}

Test(kernels, masking_every_feature_chooses_the_scalar_twins)
{
    rh_kernels_choose(0);
    cr_assert_eq(rh_cpu_features(), 0);
    cr_assert_arr_eq(&rh_kernel, &rh_kernels_scalar, sizeof rh_kernel);
}

Test(kernels, addresses_agree_with_inet_pton)
{
    const char *const texts[] = {"0.0.0.0", "255.255.255.255", "10.200.3.44", "256.1.1.1",
                                 "1.2.3",   "1.2.3.4.5",       "1..2.3",      ".1.2.3",
                                 "1.2.3.",  "1.2.3.4 ",        "1.2.3.1000",  ""};
    for (size_t i = 0; i < RH_COUNT_OF(texts); i++) {
        uint32_t got, want;
        const bool valid = inet_pton(AF_INET, texts[i], &want) == 1;
        const rh_str placed = beside_guard(texts[i], strlen(texts[i]), RH_PADDING);
        cr_assert_eq(rh_kernel.parse_ipv4(placed, &got), valid, "%s", texts[i]);
        cr_assert(!valid || got == ntohl(want), "%s", texts[i]);
    }
}

static void expect_as_strtoull(const char *text, size_t len)
{
    errno = 0;
    const uint64_t want = strtoull(text, NULL, 10);
    rh_digits_result result = errno == ERANGE ? RH_DIGITS_OVERFLOW : RH_DIGITS_OK;
    if (len == 0 || strspn(text, "0123456789") != len)
        result = RH_DIGITS_OTHER;
    uint64_t got = 0;
    const rh_digits_result found = rh_parse_digits(beside_guard(text, len, RH_PADDING), &got);
    cr_assert(found == result && (result != RH_DIGITS_OK || got == want), "%s", text);
}

Test(kernels, integers_agree_with_strtoull)
{
    expect_as_strtoull("18446744073709551615", 20);
    expect_as_strtoull("18446744073709551616", 20);
    expect_as_strtoull("0000000000000000000000000007", 28);
    for (int i = 0; i < ROUNDS; i++) {
        char text[32] = {0};
        const size_t len = below(27);
        for (size_t at = 0; at < len; at++)
            text[at] = (char)('0' + below(10));
        sometimes_damage(text, len);
        expect_as_strtoull(text, len);
    }
}

Test(kernels, short_decimals_are_the_nearest_doubles)
{
    size_t read = 0;
    for (int i = 0; i < ROUNDS; i++) {
        char text[16] = {0};
        const size_t len = below(10);
        for (size_t at = 0; at < len; at++)
            text[at] = (char)('0' + below(10));
        if (len && below(4))
            text[below(len)] = '.';
        sometimes_damage(text, len);
        char *end;
        const double want = strtod(text, &end);
        const bool plain = len && len <= 8 && rh_is_digit(*text) &&
                           strspn(text, "0123456789.") == len && end == text + len;
        double got = -1;
        cr_assert_eq(rh_parse_short_decimal(beside_guard(text, len, RH_PADDING), &got), plain, "%s",
                     text);
        cr_assert(!plain || got == want, "%s", text);
        read += plain;
    }
    cr_assert_gt(read, ROUNDS / 4);
}
