/* Finds many paths in a record in one pass. It grows a trie of the keys that it meets, in which
 * each key predicts the next, since log records repeat their order. What it has learned changes its
 * speed and never its answers. One per thread. */
#pragma once

#include "base/record.h"
#include "schema/path.h"

typedef struct {
    rh_path path;
    bool always_stored; /* a top-level field that is this path needs no further thought */
} rh_wanted;

typedef struct {
    const rh_node *node; /* NULL if the record lacks the path */
    uint32_t step;
    uint16_t depth;
    bool contested; /* the record gives the path more than once */
} rh_hit;

/* A top-level field that may land nowhere. */
typedef struct {
    const rh_node *node;
    bool wanted;    /* some path is or runs through it */
    uint32_t *memo; /* the caller's own note on this key, first 0; NULL if none can be kept */
} rh_loose_field;

typedef struct {
    rh_hit *hits;   /* one for each wanted path */
    rh_buf loose;   /* of rh_loose_field */
    rh_buf repeats; /* of `const rh_node *`: members whose wanted key came earlier in the object */
} rh_match;

typedef struct rh_matcher rh_matcher;

/* *room is how many more unwanted keys may be learned; matchers may share it. `wanted` is
 * borrowed. */
rh_matcher *rh_matcher_new(const rh_wanted *wanted, size_t count, bool list_loose, size_t *room);
void rh_matcher_free(rh_matcher *matcher);
/* Whether it was made for paths like these. */
bool rh_matcher_serves(const rh_matcher *matcher, const rh_wanted *wanted, size_t count,
                       bool list_loose);
/* Drops what it has learned. */
void rh_matcher_forget(rh_matcher *matcher);

/* Where every run leaves what it finds for a path. */
const rh_hit *rh_matcher_hit(const rh_matcher *matcher, uint32_t path);

/* Of two spellings of a path the less nested wins, and of a repeated key the first. The answer
 * lasts until the next call. */
const rh_match *rh_matcher_run(rh_matcher *matcher, const rh_node *root);
