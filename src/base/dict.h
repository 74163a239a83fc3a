/* Numbers distinct strings 0, 1, 2... in the order of their first appearance. A zeroed dictionary
 * is ready. */
#pragma once

#include "base/buf.h"

#define RH_DICT_MISSING UINT32_MAX

/* The first bytes of a text, then zeros. Texts this short are compared without a branch. */
typedef struct {
    uint64_t low, high;
} rh_head;

typedef struct {
    rh_head head; /* of a key that is no longer */
    uint32_t hash;
    uint32_t len;
    size_t offset;
} rh_dict_entry;

typedef struct {
    rh_buf bytes;
    rh_dict_entry *entries;
    uint32_t *slots; /* entry number + 1, or 0 */
    uint32_t count, slot_count;
} rh_dict;

uint32_t rh_dict_find(const rh_dict *dict, rh_str key);
/* The key's number; a new key is copied, and gets the number `count` had before the call. */
uint32_t rh_dict_add(rh_dict *dict, rh_str key);
/* Forgets the keys numbered `count` and above. */
void rh_dict_truncate(rh_dict *dict, uint32_t count);
void rh_dict_free(rh_dict *dict);

static inline rh_head rh_head_mask(size_t len)
{
    static const uint64_t masks[4] = {UINT64_MAX, UINT64_MAX};
    rh_head mask;
    memcpy(&mask, (const char *)masks + sizeof mask - RH_MIN(len, sizeof mask), sizeof mask);
    return mask;
}

static inline rh_head rh_head_of(const char *padded, rh_head mask)
{
    rh_head head;
    memcpy(&head.low, padded, sizeof head.low);
    memcpy(&head.high, padded + sizeof head.low, sizeof head.high);
    return (rh_head){head.low & mask.low, head.high & mask.high};
}

/* 0 if they are equal. */
static inline uint64_t rh_head_difference(rh_head a, rh_head b)
{
    return (a.low ^ b.low) | (a.high ^ b.high);
}

/* What is kept of a text that many others are compared with. */
typedef struct {
    rh_head head, mask;
    uint32_t len;
} rh_likeness;

static inline rh_likeness rh_likeness_of(rh_str padded)
{
    const rh_head mask = rh_head_mask(padded.len);
    return (rh_likeness){rh_head_of(padded.ptr, mask), mask, (uint32_t)padded.len};
}

/* Whether their lengths and heads are equal. */
static inline bool rh_begins_like(const rh_likeness *known, rh_str padded)
{
    return !(rh_head_difference(rh_head_of(padded.ptr, known->mask), known->head) |
             (known->len ^ padded.len));
}

/* `text` is all of the known one, and is read only if that is longer than a head. */
static inline bool rh_is_known(const rh_likeness *known, const char *text, rh_str padded)
{
    return rh_begins_like(known, padded) &&
           (RH_LIKELY(padded.len <= sizeof(rh_head)) || memcmp(text, padded.ptr, padded.len) == 0);
}

/* Only the top bits depend on every byte. */
static inline uint32_t rh_head_hash(rh_head head)
{
    return (uint32_t)((head.low * 0x9e3779b97f4a7c15 + head.high * 0xd6e8feb86659fd93) >> 32);
}

/* For a key no longer than a head, the hash of that. */
uint32_t rh_dict_hash(rh_str key);

static inline uint32_t rh_dict_home(const rh_dict *dict, uint32_t hash)
{
    return (uint32_t)((uint64_t)hash * dict->slot_count >> 32);
}

/* As rh_dict_find, for a padded key no longer than a head, in a dictionary that has had keys. */
static inline uint32_t rh_dict_find_short(const rh_dict *dict, rh_str key)
{
    const rh_head head = rh_head_of(key.ptr, rh_head_mask(key.len));
    for (uint32_t at = rh_dict_home(dict, rh_head_hash(head));;
         at = (at + 1) & (dict->slot_count - 1)) {
        const uint32_t number = dict->slots[at] - 1;
        if (RH_UNLIKELY(number == RH_DICT_MISSING))
            return number;
        const rh_dict_entry *entry = &dict->entries[number];
        if (RH_LIKELY(!(rh_head_difference(head, entry->head) | (entry->len ^ key.len))))
            return number;
    }
}

static inline uint32_t rh_dict_find_padded(const rh_dict *dict, rh_str key)
{
    return key.len <= sizeof(rh_head) && dict->slots ? rh_dict_find_short(dict, key)
                                                     : rh_dict_find(dict, key);
}

static inline uint32_t rh_dict_add_padded(rh_dict *dict, rh_str key)
{
    const uint32_t number = rh_dict_find_padded(dict, key);
    return RH_LIKELY(number != RH_DICT_MISSING) ? number : rh_dict_add(dict, key);
}

/* Valid until the next rh_dict_add. */
static inline rh_str rh_dict_key(const rh_dict *dict, uint32_t number)
{
    return (rh_str){dict->bytes.data + dict->entries[number].offset, dict->entries[number].len};
}
