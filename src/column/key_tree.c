#include "column/key_tree.h"

#include "simd/re2_shim.h"

static rh_key_guess no_guess(rh_key_tree *tree)
{
    return (rh_key_guess){{&tree->root, &tree->root, &tree->root, &tree->root}};
}

static rh_path *path_named(rh_key_tree *tree, rh_str name)
{
    const uint32_t known = tree->path_numbers.count;
    const uint32_t number = rh_dict_add(&tree->path_numbers, name);
    if (number == known) {
        rh_path *path = rh_arena_alloc(&tree->arena, sizeof *path);
        *path = (rh_path){.name = rh_arena_copy(&tree->arena, name)};
        tree->paths = rh_grow(tree->paths, known, sizeof *tree->paths);
        tree->paths[number] = path;
        tree->name_bytes += name.len;
    }
    return tree->paths[number];
}

rh_key_tree *rh_key_tree_new(rh_store *store)
{
    const rh_type *type = store->type;
    rh_key_tree *tree = rh_alloc(1, sizeof *tree);
    tree->type = type;
    tree->root = (rh_json_key){.like.len = UINT32_MAX, .first_child = no_guess(tree)};
    for (size_t i = 0; i < type->child_count; i++)
        path_named(tree, rh_str_of(type->children[i].field))->typed = &store->parts[i];
    tree->skip_patterns = rh_alloc(type->skip_patterns.count, sizeof *tree->skip_patterns);
    const bool whole = store->family->spec->server_version < RH_SERVER_PARTIAL_SKIP;
    for (size_t i = 0; i < type->skip_patterns.count; i++) {
        char *pattern = rh_format(whole ? "^(?:%s)$" : "%s", type->skip_patterns.items[i]);
        tree->skip_patterns[i] = rh_pattern_new(pattern);
        free(pattern);
    }
    return tree;
}

void rh_key_tree_free(rh_key_tree *tree)
{
    for (size_t i = 0; i < tree->path_numbers.count; i++)
        rh_strands_free(tree->paths[i]->strands);
    for (size_t i = 0; i < tree->type->skip_patterns.count; i++)
        rh_pattern_free(tree->skip_patterns[i]);
    free(tree->skip_patterns);
    free(tree->paths);
    free(tree->keys);
    rh_dict_free(&tree->path_numbers);
    rh_dict_free(&tree->key_numbers);
    rh_buf_free(&tree->scratch);
    rh_arena_free(&tree->arena);
    free(tree);
}

static bool is_skipped(const rh_key_tree *tree, rh_str name)
{
    const rh_type *type = tree->type;
    for (size_t i = 0; i < type->skipped_paths.count; i++) {
        const rh_str skipped = rh_str_of(type->skipped_paths.items[i]);
        if (rh_str_starts_with(name, skipped) &&
            (name.len == skipped.len || name.ptr[skipped.len] == '.'))
            return true;
    }
    for (size_t i = 0; i < type->skip_patterns.count; i++) {
        if (rh_pattern_found(tree->skip_patterns[i], name.ptr, name.len))
            return true;
    }
    return false;
}

static rh_json_key *new_key(rh_key_tree *tree, const rh_json_key *parent, rh_str text)
{
    rh_buf *name = &tree->scratch;
    name->len = 0;
    if (parent->path) {
        rh_buf_add_str(name, parent->path->name);
        rh_buf_add_byte(name, '.');
    }
    rh_buf_add_str(name, text);
    rh_json_key *key = rh_arena_alloc(&tree->arena, sizeof *key);
    *key = (rh_json_key){
        .like = rh_likeness_of(text),
        .next = no_guess(tree),
        .first_child = no_guess(tree),
        .path = is_skipped(tree, rh_buf_str(name)) ? NULL : path_named(tree, rh_buf_str(name)),
        .text = text.len > sizeof(rh_head) ? rh_arena_copy(&tree->arena, text).ptr : NULL};
    return key;
}

static rh_json_key *look_up(rh_key_tree *tree, const rh_json_key *parent, rh_str text)
{
    rh_buf *place = &tree->scratch;
    place->len = 0;
    rh_buf_add(place, &parent, sizeof parent);
    rh_add_string(place, text);
    const uint32_t known = tree->key_numbers.count;
    const uint32_t number = rh_dict_add(&tree->key_numbers, rh_buf_str(place));
    if (number == known) {
        tree->keys = rh_grow(tree->keys, known, sizeof *tree->keys);
        tree->keys[number] = new_key(tree, parent, text);
    }
    return tree->keys[number];
}

rh_json_key *rh_key_tree_search(rh_key_tree *tree, const rh_json_key *parent, rh_key_guess *guess,
                                rh_str padded)
{
    /* Each guess moves back a place, up to the one that was right. */
    rh_json_key *moved = guess->keys[0];
    for (size_t i = 1; i < RH_COUNT_OF(guess->keys); i++) {
        rh_json_key *key = guess->keys[i];
        guess->keys[i] = moved;
        if (rh_key_is(key, padded))
            return guess->keys[0] = key;
        moved = key;
    }
    return guess->keys[0] = look_up(tree, parent, padded);
}
