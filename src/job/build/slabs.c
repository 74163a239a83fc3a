#include "job/build/slabs.h"

#include "base/buf.h"
#include "simd/kernels.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, SLAB_BYTES = 4 * HUGE_PAGE - sizeof(void *) - RH_PADDING };

struct rh_slab {
    rh_slab *next;
    char bytes[SLAB_BYTES + RH_PADDING];
};

void rh_slab_pool_init(rh_slab_pool *pool)
{
    pool->spare = NULL;
    pthread_mutex_init(&pool->lock, NULL);
}

void rh_slab_pool_close(rh_slab_pool *pool)
{
    while (pool->spare) {
        rh_slab *slab = pool->spare;
        pool->spare = slab->next;
        free(slab);
    }
    pthread_mutex_destroy(&pool->lock);
}

static rh_slab *take_slab(rh_slab_pool *pool)
{
    rh_slab *slab = pool->spare;
    if (slab) {
        pool->spare = slab->next;
        return slab;
    }
    slab = rh_alloc_aligned(HUGE_PAGE, sizeof *slab);
    madvise(slab, sizeof *slab, MADV_HUGEPAGE);
    return slab;
}

/* Takes `least` bytes, and up to *size if the slab has them. */
static char *take(rh_slab_pool *pool, rh_slabs *slabs, size_t least, size_t *size)
{
    pthread_mutex_lock(&pool->lock);
    slabs->used += -slabs->used % sizeof(uint64_t);
    if (!slabs->newest || slabs->used + least > SLAB_BYTES) {
        rh_slab *slab = take_slab(pool);
        slab->next = slabs->newest;
        *slabs = (rh_slabs){slab, 0};
    }
    *size = RH_MIN(*size, SLAB_BYTES - slabs->used);
    char *room = slabs->newest->bytes + slabs->used;
    slabs->used += *size;
    pthread_mutex_unlock(&pool->lock);
    return room;
}

char *rh_slabs_take(rh_slab_pool *pool, rh_slabs *slabs, size_t size)
{
    return size <= SLAB_BYTES / 2 ? take(pool, slabs, size, &size) : NULL;
}

rh_str rh_slabs_store(rh_slab_pool *pool, rh_slabs *slabs, rh_str *bytes)
{
    size_t size = bytes->len;
    char *copy = take(pool, slabs, 1, &size);
    rh_kernel.copy_away(copy, (rh_str){bytes->ptr, size});
    *bytes = (rh_str){bytes->ptr + size, bytes->len - size};
    return (rh_str){copy, size};
}

void rh_slabs_release(rh_slab_pool *pool, rh_slabs *slabs)
{
    pthread_mutex_lock(&pool->lock);
    while (slabs->newest) {
        rh_slab *slab = slabs->newest;
        slabs->newest = slab->next;
        slab->next = pool->spare;
        pool->spare = slab;
    }
    pthread_mutex_unlock(&pool->lock);
}
