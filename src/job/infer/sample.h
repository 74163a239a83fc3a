/* What the first records of some files hold, field by field. */
#pragma once

#include "base/dict.h"
#include "config/settings.h"

/* What a value can be read as; each has exactly one. */
enum {
    RH_SEEN_BOOL = 1 << 0,
    RH_SEEN_INTEGER = 1 << 1,
    RH_SEEN_FRACTION = 1 << 2,
    RH_SEEN_DATE = 1 << 3,
    RH_SEEN_TIME = 1 << 4,
    RH_SEEN_ADDRESS = 1 << 5,
    RH_SEEN_UUID = 1 << 6,
    RH_SEEN_TEXT = 1 << 7,
    RH_SEEN_ARRAY = 1 << 8,
    RH_SEEN_OBJECT = 1 << 9,
    RH_SEEN_PARAMS = 1 << 10,
};

enum { RH_DISTINCT_COUNTED = 256 };

/* Neither null nor "" counts as a value. */
typedef struct {
    unsigned kinds;
    uint64_t count, bytes;
    uint64_t instants; /* times, and epochs of this century */
    unsigned scale;    /* the most digits of a second among those: 3, 6 or 9 */
    bool has_blank;    /* a null or "" was seen */
    bool has_negative;
    uint64_t largest; /* among the integers' magnitudes */
    rh_dict distinct; /* of hashes, up to RH_DISTINCT_COUNTED */
} rh_values_seen;

typedef struct {
    char *path;
    char *dotted_path; /* the same whatever flatten.separator is */
    rh_values_seen values, elements;
    uint64_t last_record;
} rh_field_seen;

/* A zeroed one is empty. */
typedef struct {
    uint64_t records;
    rh_field_seen *fields; /* in the order of their first appearance, objects included */
    size_t field_count;
    rh_dict paths; /* numbers `fields` by their dotted paths */
} rh_sample;

/* Reads a bounded amount, however large the files are. */
RH_MUST_USE rh_status rh_sample_take(rh_sample *sample, const rh_settings *settings,
                                     const char *const *paths, size_t path_count, bool dead_letters,
                                     rh_err *err);
void rh_sample_free(rh_sample *sample);
/* NULL if it was not seen. */
const rh_field_seen *rh_sample_find(const rh_sample *sample, rh_str dotted_path);
