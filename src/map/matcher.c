#include "map/matcher.h"

#include "base/dict.h"

enum {
    LONGEST_LEARNED_KEY = 256,
    /* An object of more keys tends to lack some at random, and a wrong guess costs many look-ups.
     */
    MOST_KEYS_TO_GUESS = 64,
    FEWEST_SLOTS = 32,
    /* At least: a key that is not in its own slot takes the slow way. */
    SLOTS_PER_KEY = 8,
};

/* A path, of which `done` parts lie behind. */
typedef struct {
    uint32_t path, done;
} progress;

typedef enum { IGNORED, LEAF, BRANCH } step_kind;

/* A key under a known parent, or an array's element. */
typedef struct step {
    rh_likeness like;
    struct step *next[2]; /* the keys that last came after it, latest first */
    /* Where a field of this key goes if that is all there is to do, and what is put there. */
    rh_hit *plain_hit;
    rh_hit plain;
    uint32_t path; /* the one that a LEAF ends */
    uint32_t id;
    uint16_t depth;
    uint8_t kind;
    bool loose;

    const char *key;
    struct step *first[2]; /* likewise, the keys that last began its object */
    uint64_t initials;     /* a bit for each byte that may begin a key that matters in its object */
    struct step **slots; /* a hash table of the keys met in its object, with `stranger` for none */
    uint32_t slot_count, key_count;
    uint32_t hash;
    uint64_t seen;         /* the last run that met it */
    const progress *paths; /* that end here or go on */
    size_t path_count;
    struct step *elements, *sibling; /* wanted elements of its array, as a list */
    uint32_t index;
    uint32_t memo;
} step;

struct rh_matcher {
    rh_match match;
    uint64_t run;
    step *root;
    step stranger;  /* stands for any key that is not learned; equal to none */
    step *no_slots; /* the table of a step that has none */
    const rh_wanted *wanted;
    size_t wanted_count;
    bool list_loose;
    size_t *room;
    rh_arena arena;
    uint32_t last_id;
    rh_buf advanced;
};

static const rh_path_part *next_part(const rh_matcher *matcher, progress at)
{
    const rh_path *path = &matcher->wanted[at.path].path;
    return at.done < path->count ? &path->parts[at.done] : NULL;
}

static inline uint64_t initial_of(rh_str key)
{
    return 1ULL << (uint8_t)*key.ptr % 64;
}

static void add_element_steps(rh_matcher *matcher, step *array);

/* Makes the step that the paths in matcher->advanced have reached. */
static step *new_step(rh_matcher *matcher, uint16_t depth)
{
    const progress *paths =
        (const progress *)rh_arena_copy(&matcher->arena, rh_buf_str(&matcher->advanced)).ptr;
    step *made = rh_arena_alloc(&matcher->arena, sizeof *made);
    step *const none = &matcher->stranger;
    *made = (step){.next = {none, none},
                   .first = {none, none},
                   .slots = &matcher->no_slots,
                   .slot_count = 1,
                   .id = ++matcher->last_id,
                   .initials = matcher->list_loose && depth == 0 ? UINT64_MAX : 0,
                   .depth = depth,
                   .loose = matcher->list_loose && depth == 1,
                   .paths = paths,
                   .path_count = matcher->advanced.len / sizeof *paths};
    for (size_t i = 0; i < made->path_count; i++) {
        const rh_path_part *part = next_part(matcher, paths[i]);
        made->kind = part || i ? BRANCH : LEAF;
        made->path = paths[i].path;
        if (part && part->key.ptr)
            made->initials |= part->key.len ? initial_of(part->key) : UINT64_MAX;
        made->loose &= part || !matcher->wanted[paths[i].path].always_stored;
    }
    add_element_steps(matcher, made);
    return made;
}

static bool wants_element(const rh_matcher *matcher, progress at, uint32_t *index)
{
    const rh_path_part *part = next_part(matcher, at);
    *index = part ? part->index : 0;
    return part && !part->key.ptr;
}

static void add_element_steps(rh_matcher *matcher, step *array)
{
    for (size_t i = 0; i < array->path_count; i++) {
        progress at = array->paths[i];
        uint32_t index;
        if (!wants_element(matcher, at, &index))
            continue;
        at.done++;
        matcher->advanced.len = 0;
        rh_buf_add(&matcher->advanced, &at, sizeof at);
        step *element = new_step(matcher, (uint16_t)(array->depth + 1));
        element->index = index;
        element->sibling = array->elements;
        array->elements = element;
    }
}

static void advance(rh_matcher *matcher, const step *parent, rh_str key)
{
    matcher->advanced.len = 0;
    for (size_t i = 0; i < parent->path_count; i++) {
        progress at = parent->paths[i];
        const rh_path *path = &matcher->wanted[at.path].path;
        if (at.done == path->count || parent->depth > path->max_depth)
            continue;
        const size_t parts = rh_path_match(path, at.done, key);
        at.done += (uint32_t)parts;
        if (parts)
            rh_buf_add(&matcher->advanced, &at, sizeof at);
    }
}

/* The pipeline's own fields are `_lower_case`, and need not land; journald's `_PID` is data. */
static bool is_pipelines(rh_str key)
{
    return key.len > 1 && key.ptr[0] == '_' && key.ptr[1] >= 'a' && key.ptr[1] <= 'z';
}

static inline size_t home_of(const step *parent, uint32_t hash)
{
    return (uint64_t)hash * parent->slot_count >> 32;
}

static void insert(const step *parent, step *member)
{
    size_t at = home_of(parent, member->hash);
    while (parent->slots[at]->key)
        at = (at + 1) & (parent->slot_count - 1);
    parent->slots[at] = member;
}

static void make_room_for_key(rh_matcher *matcher, step *parent)
{
    if (++parent->key_count * SLOTS_PER_KEY <= parent->slot_count)
        return;
    const step old = *parent;
    parent->slot_count = RH_MAX(old.slot_count * 2, FEWEST_SLOTS);
    parent->slots = rh_arena_alloc(&matcher->arena, parent->slot_count * sizeof *parent->slots);
    for (size_t i = 0; i < parent->slot_count; i++)
        parent->slots[i] = &matcher->stranger;
    for (size_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i]->key)
            insert(parent, old.slots[i]);
    }
}

static step *learn(rh_matcher *matcher, step *parent, rh_str key, uint32_t hash)
{
    advance(matcher, parent, key);
    if (!matcher->advanced.len) {
        if (!*matcher->room || key.len > LONGEST_LEARNED_KEY)
            return &matcher->stranger;
        --*matcher->room;
    }
    step *made = new_step(matcher, (uint16_t)(parent->depth + 1));
    made->key = rh_arena_copy(&matcher->arena, key).ptr;
    made->loose &= !is_pipelines(key);
    made->hash = hash;
    made->like = rh_likeness_of(key);
    if (made->kind != BRANCH && !made->loose && key.len <= sizeof(rh_head)) {
        made->plain_hit =
            &matcher->match.hits[made->kind == LEAF ? made->path : matcher->wanted_count];
        made->plain = (rh_hit){.step = made->kind == LEAF ? made->id : 0, .depth = made->depth};
    }
    make_room_for_key(matcher, parent);
    insert(parent, made);
    return made;
}

static step *find_or_learn(rh_matcher *matcher, step *parent, rh_str key)
{
    const uint32_t hash = rh_dict_hash(key);
    for (size_t at = home_of(parent, hash);; at = (at + 1) & (parent->slot_count - 1)) {
        step *known = parent->slots[at];
        if (!known->key)
            return learn(matcher, parent, key, hash);
        if (known->hash == hash && rh_str_equal(key, (rh_str){known->key, known->like.len}))
            return known;
    }
}

static void note_repeat(rh_matcher *matcher, const step *at, const rh_node *node)
{
    for (size_t i = 0; i < at->path_count; i++)
        matcher->match.hits[at->paths[i].path].contested = true;
    rh_buf_add(&matcher->match.repeats, &node, sizeof node);
}

static void note_loose(rh_matcher *matcher, const rh_node *node, step *at)
{
    rh_buf *loose = &matcher->match.loose;
    *(rh_loose_field *)rh_buf_reserve(loose, sizeof(rh_loose_field)) =
        (rh_loose_field){node, at->kind != IGNORED, at->key ? &at->memo : NULL};
    loose->len += sizeof(rh_loose_field);
}

static inline void end_path(rh_matcher *matcher, rh_hit *hit, const step *at, const rh_node *node)
{
    if (RH_UNLIKELY(hit->node)) {
        hit->contested = true;
        if (hit->step == at->id)
            note_repeat(matcher, at, node);
        if (hit->depth <= at->depth)
            return;
    }
    hit->node = node;
    hit->step = at->id;
    hit->depth = at->depth;
}

static void match_members(rh_matcher *matcher, step *parent, const rh_node *object);

static void match_branch(rh_matcher *matcher, step *at, const rh_node *node)
{
    if (at->seen == matcher->run) {
        note_repeat(matcher, at, node);
        return;
    }
    at->seen = matcher->run;
    for (size_t i = 0; i < at->path_count; i++) {
        if (!next_part(matcher, at->paths[i]))
            end_path(matcher, &matcher->match.hits[at->paths[i].path], at, node);
    }
    if (node->kind == RH_OBJECT && at->initials)
        match_members(matcher, at, node);
    for (step *wanted = at->elements; wanted && node->kind == RH_ARRAY; wanted = wanted->sibling) {
        if (wanted->index >= node->len)
            continue;
        const rh_node *element = node + 1;
        for (uint32_t i = 0; i < wanted->index; i++)
            element += element->span;
        match_branch(matcher, wanted, element);
    }
}

static inline step *likeliest(const step *parent, rh_str key)
{
    const rh_head head = rh_head_of(key.ptr, rh_head_mask(key.len));
    return parent->slots[home_of(parent, rh_head_hash(head))];
}

/* `at` may be the member's step. Gives the guesses for the next member. */
__attribute__((noinline)) static step **match_member(rh_matcher *matcher, step *parent, step *at,
                                                     step **guesses, const rh_node *member)
{
    const rh_str key = rh_node_key(member);
    if (!rh_is_known(&at->like, at->key, key)) {
        at = find_or_learn(matcher, parent, key);
        if (at == &matcher->stranger) {
            if (matcher->list_loose && parent == matcher->root && !is_pipelines(key))
                note_loose(matcher, member, at);
            return guesses;
        }
        guesses[1] = guesses[0];
        guesses[0] = at;
    }
    if (at->kind == LEAF)
        end_path(matcher, &matcher->match.hits[at->path], at, member);
    else if (at->kind == BRANCH)
        match_branch(matcher, at, member);
    if (at->loose)
        note_loose(matcher, member, at);
    return at->next;
}

static RH_INLINE void match_each(rh_matcher *matcher, step *parent, const rh_node *object,
                                 uint64_t initials, bool guessing)
{
    step **guesses = parent->first;
    const rh_node *const end = object + object->span;
    for (const rh_node *member = object + 1; member < end; member += member->span) {
        const rh_str key = rh_node_key(member);
        if (initials != UINT64_MAX && !(initials & initial_of(key)))
            continue;
        step *at = guessing ? guesses[0] : likeliest(parent, key);
        const bool found = RH_LIKELY(rh_begins_like(&at->like, key)) ||
                           (guessing && rh_begins_like(&(at = guesses[1])->like, key));
        rh_hit *hit = at->plain_hit;
        /* Keys that nobody wants share a hit, which no step owns. */
        if (RH_LIKELY(found && hit && !hit->step)) {
            *hit = at->plain;
            hit->node = member;
            guesses = at->next;
        } else {
            guesses = match_member(matcher, parent, at, guesses, member);
        }
    }
}

static void match_members(rh_matcher *matcher, step *parent, const rh_node *object)
{
    if (parent->initials != UINT64_MAX)
        match_each(matcher, parent, object, parent->initials, true);
    else if (object->len <= MOST_KEYS_TO_GUESS)
        match_each(matcher, parent, object, UINT64_MAX, true);
    else
        match_each(matcher, parent, object, UINT64_MAX, false);
}

const rh_match *rh_matcher_run(rh_matcher *matcher, const rh_node *root)
{
    memset(matcher->match.hits, 0, matcher->wanted_count * sizeof(rh_hit));
    matcher->match.loose.len = matcher->match.repeats.len = 0;
    matcher->run++;
    match_members(matcher, matcher->root, root);
    return &matcher->match;
}

const rh_hit *rh_matcher_hit(const rh_matcher *matcher, uint32_t path)
{
    return &matcher->match.hits[path];
}

void rh_matcher_forget(rh_matcher *matcher)
{
    rh_arena_free(&matcher->arena);
    matcher->last_id = 0;
    matcher->advanced.len = 0;
    for (uint32_t path = 0; path < matcher->wanted_count; path++)
        rh_buf_add(&matcher->advanced, &(progress){path, 0}, sizeof(progress));
    matcher->root = new_step(matcher, 0);
}

rh_matcher *rh_matcher_new(const rh_wanted *wanted, size_t count, bool list_loose, size_t *room)
{
    rh_matcher *matcher = rh_alloc(1, sizeof *matcher);
    matcher->match.hits = rh_alloc(count + 1, sizeof(rh_hit));
    matcher->stranger.like.len = UINT32_MAX;
    matcher->no_slots = &matcher->stranger;
    matcher->wanted = wanted;
    matcher->wanted_count = count;
    matcher->list_loose = list_loose;
    matcher->room = room;
    rh_matcher_forget(matcher);
    return matcher;
}

bool rh_matcher_serves(const rh_matcher *matcher, const rh_wanted *wanted, size_t count,
                       bool list_loose)
{
    bool same = matcher->wanted_count == count && matcher->list_loose == list_loose;
    for (size_t i = 0; same && i < count; i++)
        same = matcher->wanted[i].always_stored == wanted[i].always_stored &&
               rh_path_equal(&matcher->wanted[i].path, &wanted[i].path);
    return same;
}

void rh_matcher_free(rh_matcher *matcher)
{
    if (!matcher)
        return;
    free(matcher->match.hits);
    rh_buf_free(&matcher->match.loose);
    rh_buf_free(&matcher->match.repeats);
    rh_arena_free(&matcher->arena);
    rh_buf_free(&matcher->advanced);
    free(matcher);
}
