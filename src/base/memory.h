/* Allocation that cannot fail. Running out of memory aborts: the journal makes that as safe as any
 * other kill, and no caller could do better. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define RH_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define RH_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RH_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RH_INLINE inline __attribute__((always_inline))
#define RH_UNUSED __attribute__((unused))
#define RH_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define RH_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RH_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Zeroed. */
__attribute__((returns_nonnull)) void *rh_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *rh_realloc(void *old, size_t count, size_t size);
/* Not zeroed. `size` is a multiple of `alignment`. */
__attribute__((returns_nonnull)) void *rh_alloc_aligned(size_t alignment, size_t size);
/* NULL stays NULL. */
char *rh_strdup(const char *text);
__attribute__((returns_nonnull)) char *rh_format(const char *format, ...) RH_PRINTF(1, 2);

/* Makes room for element `count` of an array that grows only through this call, and zeroes it. */
__attribute__((returns_nonnull)) void *rh_grow(void *array, size_t count, size_t size);

/* Appends a zeroed element and gives its address. */
#define RH_PUSH(array, count)                                                                      \
    ((array) = rh_grow((array), (count), sizeof *(array)), &(array)[(count)++])

void rh_random(void *out, size_t size);
