/* Where a field is in a record: `a.b`, `a['x.y']`, `a[0]`. */
#pragma once

#include "base/arena.h"

typedef struct {
    rh_str key; /* NULL for an array's element */
    uint32_t index;
    /* If not empty, one key may hold both the part before and this one, with this or a dot between:
     * `a.b` is in {"a.b":1} as well as in {"a":{"b":1}}. */
    rh_str joint;
} rh_path_part;

typedef struct {
    const char *text;
    const rh_path_part *parts;
    size_t count;
    uint64_t max_depth; /* how many objects it may descend into */
} rh_path;

/* False if a bracket is malformed. */
bool rh_path_parse(rh_arena *arena, rh_str text, rh_path *path);
/* Any name is a path, whose parts end at each dot and each `separator`. */
rh_path rh_path_of_name(rh_arena *arena, const char *name, const char *separator,
                        uint64_t max_depth);
bool rh_path_equal(const rh_path *a, const rh_path *b);
/* How many parts, from part `first` on, an object's key stands for; 0 if it leads elsewhere. */
size_t rh_path_match(const rh_path *path, size_t first, rh_str key);
/* Appends a key to a path's text, in brackets if it needs them. */
void rh_path_spell(rh_buf *text, rh_str key);
