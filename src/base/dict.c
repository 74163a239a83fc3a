#include "base/dict.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* At least: a probe that misses is a mispredicted branch. */
enum { SLOTS_PER_KEY = 8 };

/* Two loads that overlap, as the text may end where readable memory does. */
static rh_head head_of_unpadded(rh_str text)
{
    const uint8_t *bytes = (const uint8_t *)text.ptr;
    rh_head head = {0};
    if (text.len > sizeof head.low) {
        memcpy(&head.low, bytes, sizeof head.low);
        memcpy(&head.high, bytes + text.len - sizeof head.high, sizeof head.high);
        head.high >>= 8 * (sizeof head - text.len);
    } else if (text.len >= sizeof(uint32_t)) {
        uint32_t first, last;
        memcpy(&first, bytes, sizeof first);
        memcpy(&last, bytes + text.len - sizeof last, sizeof last);
        head.low = first | (uint64_t)last << 8 * (text.len - sizeof last);
    } else {
        for (size_t i = 0; i < text.len; i++)
            head.low |= (uint64_t)bytes[i] << 8 * i;
    }
    return head;
}

uint32_t rh_dict_hash(rh_str key)
{
    return key.len > sizeof(rh_head) ? (uint32_t)XXH3_64bits(key.ptr, key.len)
                                     : rh_head_hash(head_of_unpadded(key));
}

/* The slot that holds the key, or the empty one where it belongs. */
static uint32_t *slot_for(const rh_dict *dict, rh_str key, uint32_t hash)
{
    for (uint32_t at = rh_dict_home(dict, hash);; at++) {
        uint32_t *slot = &dict->slots[at & (dict->slot_count - 1)];
        if (!*slot || (dict->entries[*slot - 1].hash == hash &&
                       rh_str_equal(rh_dict_key(dict, *slot - 1), key)))
            return slot;
    }
}

static uint32_t *slot_of_entry(const rh_dict *dict, uint32_t number)
{
    return slot_for(dict, rh_dict_key(dict, number), dict->entries[number].hash);
}

static void grow(rh_dict *dict)
{
    free(dict->slots);
    dict->slot_count = RH_MAX(dict->slot_count * 2, 128);
    dict->slots = rh_alloc(dict->slot_count, sizeof *dict->slots);
    dict->entries =
        rh_realloc(dict->entries, dict->slot_count / SLOTS_PER_KEY, sizeof *dict->entries);
    for (uint32_t number = 0; number < dict->count; number++)
        *slot_of_entry(dict, number) = number + 1;
}

uint32_t rh_dict_find(const rh_dict *dict, rh_str key)
{
    return dict->count ? *slot_for(dict, key, rh_dict_hash(key)) - 1 : RH_DICT_MISSING;
}

uint32_t rh_dict_add(rh_dict *dict, rh_str key)
{
    if (dict->count == dict->slot_count / SLOTS_PER_KEY)
        grow(dict);
    const uint32_t hash = rh_dict_hash(key);
    uint32_t *slot = slot_for(dict, key, hash);
    if (!*slot) {
        dict->entries[dict->count] =
            (rh_dict_entry){key.len <= sizeof(rh_head) ? head_of_unpadded(key) : (rh_head){0}, hash,
                            (uint32_t)key.len, dict->bytes.len};
        rh_buf_reserve(&dict->bytes, key.len);
        rh_buf_add_str(&dict->bytes, key);
        *slot = ++dict->count;
    }
    return *slot - 1;
}

void rh_dict_truncate(rh_dict *dict, uint32_t count)
{
    /* Newest first, so that no probe sequence of a key that stays is broken. */
    while (dict->count > count) {
        *slot_of_entry(dict, --dict->count) = 0;
        dict->bytes.len = dict->entries[dict->count].offset;
    }
}

void rh_dict_free(rh_dict *dict)
{
    rh_buf_free(&dict->bytes);
    free(dict->entries);
    free(dict->slots);
    *dict = (rh_dict){0};
}
