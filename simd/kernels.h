/* Vector kernels, chosen once for the CPU when the program starts. Call them as
 * rh_kernel.count_newlines(text). "Padded" text is followed by RH_PADDING readable bytes. */
#pragma once

#include "base/str.h"

#include <stdint.h>

enum { RH_NEWLINE_WINDOW = 4096, RH_MARKED_BYTES = 64 };

enum { RH_STAMP_BYTES = sizeof "2024-05-06T07:08:09" - 1 };

enum { RH_UUID_BYTES = sizeof "01234567-89ab-cdef-0123-456789abcdef" - 1 };

/* The numbers as written, whether or not the calendar has such a day. */
typedef struct {
    uint8_t century, year, month, day, hour, minute, second;
    bool found;
} rh_stamp_digits;

typedef struct {
    /* Needs no padding. */
    size_t (*count_newlines)(rh_str text);
    /* Stores the offsets of those in up to RH_NEWLINE_WINDOW bytes, and gives how many there are.
     * One more offset may be written. */
    uint32_t (*find_newlines)(rh_str padded, uint16_t *offsets);
    /* Reads exactly RH_MARKED_BYTES, and sets a bit for each space. */
    uint64_t (*mark_spaces)(const char *text);
    /* Reads exactly RH_STAMP_BYTES: YYYY-MM-DDThh:mm:ss, or the same with a space for the T. */
    rh_stamp_digits (*read_stamp)(const char *text);
    /* Four decimal numbers of up to three digits. 1.2.3.4 is 0x01020304. */
    bool (*parse_ipv4)(rh_str padded, uint32_t *address);
    /* Reads exactly RH_UUID_BYTES, and writes the two halves as little-endian numbers. */
    bool (*parse_uuid)(const char *text, char *out);
    /* As memcpy, for bytes that will not be read soon: they need not displace others in the cache.
     */
    void (*copy_away)(char *to, rh_str bytes);
} rh_kernels;

extern rh_kernels rh_kernel;

enum { RH_CPU_AVX2 = 1 }; /* with BMI1, BMI2 and POPCNT, which every such CPU has */

/* The RH_CPU_ features in use. */
unsigned rh_cpu_features(void);
/* Chooses again from the features that the CPU has and `allowed` lists, so that tests reach every
 * variant. No other thread may be using a kernel. */
void rh_kernels_choose(unsigned allowed);
