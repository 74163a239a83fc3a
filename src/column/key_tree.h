/* The keys that a JSON store has met, each with its path. Records repeat the order of their keys,
 * so a key remembers what came after it and most are found without a search. */
#pragma once

#include "column/object.h"

typedef struct rh_json_key rh_json_key;

/* The keys that lately stood at a place, the latest first; at first the root, which is no key. */
typedef struct {
    rh_json_key *keys[4];
} rh_key_guess;

struct rh_json_key {
    rh_likeness like;
    uint64_t last_seen; /* the object's `serial` */
    rh_path *path;      /* NULL if the type says to SKIP it */
    rh_key_guess next, first_child;
    const char *text;
};

typedef struct rh_key_tree {
    rh_json_key root;
    rh_arena arena;
    rh_dict key_numbers, path_numbers;
    rh_json_key **keys;
    rh_path **paths;
    size_t name_bytes;
    const rh_type *type;
    struct rh_pattern **skip_patterns;
    rh_buf scratch;
} rh_key_tree;

rh_key_tree *rh_key_tree_new(rh_store *store);
/* With the paths' values. */
void rh_key_tree_free(rh_key_tree *tree);

static inline bool rh_key_is(const rh_json_key *key, rh_str padded)
{
    return rh_is_known(&key->like, key->text, padded);
}

rh_json_key *rh_key_tree_search(rh_key_tree *tree, const rh_json_key *parent, rh_key_guess *guess,
                                rh_str padded);

static inline rh_json_key *rh_key_tree_find(rh_key_tree *tree, const rh_json_key *parent,
                                            rh_key_guess *guess, rh_str padded)
{
    return RH_LIKELY(rh_key_is(guess->keys[0], padded))
               ? guess->keys[0]
               : rh_key_tree_search(tree, parent, guess, padded);
}
