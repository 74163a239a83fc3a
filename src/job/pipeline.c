#include "job/pipeline.h"

#include "base/clock.h"
#include "base/error.h"
#include "job/build/body.h"
#include "job/build/builder.h"
#include "job/build/commit.h"
#include "job/send/delivery.h"
#include "job/send/repair.h"

enum {
    /* One batch fills while the others are sent. One that makes several parts keeps the senders
     * busy by itself, and needs the rows to make them large. */
    BATCHES_IN_BUDGET = 4,
    SPLIT_BATCHES_IN_BUDGET = 2,
    /* A short load is cut into this many, so that the server works while the loader does... */
    BATCHES_AT_LEAST = 8,
    /* ...unless that would make small parts: each costs the server files for every column and JSON
       path. */
    SMALLEST_EARLY_PART = 16 << 20,
    SMALLEST_EARLY_COLUMN = 64 << 10,
    /* A small piece stays in the cache on its way to a worker. It must grow with the columns that
     * its rows are spread over, each of which costs something to begin. */
    SMALL_PIECE = 1 << 20,
    PIECE_BYTES_PER_COLUMN = 16 << 10,
};

struct rh_pipeline {
    rh_run *run;
    void (*read)(rh_pipeline *pipeline, void *context);
    void *context;
    rh_piece *filling; /* the reader's alone */

    pthread_mutex_t lock;
    pthread_cond_t to_build, to_commit, to_send, to_read;
    rh_batch *open;        /* the newest, while it takes pieces */
    rh_batch *uncommitted; /* oldest first */
    rh_piece *unbuilt;
    rh_shipment *unsent, **unsent_end;
    size_t spread; /* how many columns the last piece's rows went to, over all partitions */
    size_t pieces_in_work, batches, held_bytes;
    rh_buf *spare_texts;
    size_t spare_count;
    bool read_all, closing;
    bool sending_in_order; /* a shipment that needs its order is under way */
};

static void spare_text(rh_pipeline *p, rh_piece *piece)
{
    piece->text.len = 0;
    if (piece->text.cap)
        *RH_PUSH(p->spare_texts, p->spare_count) = piece->text;
    piece->text = (rh_buf){0};
}

static void hold_bytes(rh_pipeline *p, rh_batch *batch, size_t bytes)
{
    batch->held_bytes += bytes;
    p->held_bytes += bytes;
}

static void count_output(rh_pipeline *p, const rh_piece *piece)
{
    rh_batch *batch = piece->batch;
    hold_bytes(p, batch, piece->output_bytes);
    batch->merging_bytes += piece->frozen_bytes;
    p->held_bytes += piece->frozen_bytes;
    p->spread = piece->partition_count * piece->most_stores;
    batch->most_stores = RH_MAX(batch->most_stores, piece->most_stores);
    batch->partition_count = RH_MAX(batch->partition_count, piece->partition_count);
}

/* With the lock held. */
static void set_aside_at_most(rh_pipeline *p, rh_batch *batch, size_t bytes)
{
    p->held_bytes -= batch->merging_bytes - RH_MIN(batch->merging_bytes, bytes);
    batch->merging_bytes = RH_MIN(batch->merging_bytes, bytes);
    pthread_cond_signal(&p->to_read);
}

static void send_shipment(rh_pipeline *p, rh_shipment *shipment)
{
    rh_batch *batch = shipment->batch;
    if (rh_shipment_merge(p->run, shipment)) {
        pthread_mutex_lock(&p->lock);
        set_aside_at_most(p, batch, batch->lent ? batch->merged_bytes : 0);
        pthread_mutex_unlock(&p->lock);
    }
    rh_deliver(p->run, shipment);
    rh_slabs_release(&p->run->slabs, &shipment->slabs);
    rh_arena_free(&shipment->arena);
}

/* With the lock held. */
static void end_batch(rh_pipeline *p, rh_batch *batch)
{
    RH_EACH_PIECE (piece, batch)
        spare_text(p, piece);
    p->held_bytes -= batch->held_bytes + batch->merging_bytes;
    p->batches--;
    rh_batch_free(p->run, batch);
    pthread_cond_signal(&p->to_read);
    pthread_cond_signal(&p->to_commit);
}

static bool has_room(const rh_pipeline *p)
{
    const rh_settings *settings = &p->run->settings;
    const size_t closed = p->batches - (p->open != NULL);
    return p->pieces_in_work <= settings->threads &&
           (!closed || (p->held_bytes < settings->memory && closed <= p->run->most_batches));
}

static bool is_full(const rh_pipeline *p, const rh_batch *batch)
{
    const rh_run *run = p->run;
    const size_t parts = RH_MAX(batch->partition_count, 1);
    const size_t budget =
        run->settings.memory / (parts > 2 ? SPLIT_BATCHES_IN_BUDGET : BATCHES_IN_BUDGET);
    if (batch->piece_count == RH_MOST_PIECES || batch->held_bytes >= budget)
        return true;
    const uint64_t share = run->bytes_total / BATCHES_AT_LEAST;
    return share &&
           batch->held_bytes / parts >=
               RH_MAX(SMALLEST_EARLY_PART, batch->most_stores * SMALLEST_EARLY_COLUMN) &&
           run->bytes_done - batch->first_byte >= share &&
           run->bytes_done + share / 2 < run->bytes_total;
}

static void close_batch(rh_pipeline *p)
{
    p->open = NULL;
    pthread_cond_signal(&p->to_commit);
}

static void open_batch(rh_pipeline *p)
{
    rh_batch *batch = p->open = rh_batch_new(p->run);
    batch->retained = p->run->retain;
    batch->first_byte = p->run->bytes_done;
    rh_batch **end = &p->uncommitted;
    while (*end)
        end = &(*end)->next;
    *end = batch;
    p->batches++;
}

rh_piece *rh_pipeline_piece(rh_pipeline *p)
{
    if (p->filling)
        return p->filling;
    pthread_mutex_lock(&p->lock);
    if (p->open && is_full(p, p->open))
        close_batch(p);
    while (!has_room(p))
        pthread_cond_wait(&p->to_read, &p->lock);
    if (!p->open)
        open_batch(p);
    p->filling = rh_batch_add_piece(p->open, p->open->piece_count);
    p->filling->capacity =
        RH_MIN(p->run->piece_bytes, RH_MAX(SMALL_PIECE, p->spread * PIECE_BYTES_PER_COLUMN));
    if (p->spare_count)
        p->filling->text = p->spare_texts[--p->spare_count];
    pthread_mutex_unlock(&p->lock);
    return p->filling;
}

void rh_pipeline_submit(rh_pipeline *p)
{
    rh_piece *piece = p->filling;
    if (!piece)
        return;
    p->filling = NULL;
    pthread_mutex_lock(&p->lock);
    if (piece->batch->retained)
        hold_bytes(p, piece->batch, piece->text.len);
    piece->batch->unfinished++;
    p->pieces_in_work++;
    rh_piece **end = &p->unbuilt;
    while (*end)
        end = &(*end)->next;
    *end = piece;
    pthread_cond_signal(&p->to_build);
    pthread_mutex_unlock(&p->lock);
}

void rh_pipeline_flush(rh_pipeline *p)
{
    rh_pipeline_submit(p);
    pthread_mutex_lock(&p->lock);
    close_batch(p);
    pthread_mutex_unlock(&p->lock);
}

void rh_pipeline_drain(rh_pipeline *p)
{
    rh_pipeline_flush(p);
    pthread_mutex_lock(&p->lock);
    while (p->batches)
        pthread_cond_wait(&p->to_read, &p->lock);
    pthread_mutex_unlock(&p->lock);
}

static void *read_input(void *context)
{
    rh_pipeline *p = context;
    p->read(p, p->context);
    rh_pipeline_flush(p);
    pthread_mutex_lock(&p->lock);
    p->read_all = true;
    pthread_cond_signal(&p->to_commit);
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

static void *build_pieces(void *context)
{
    rh_pipeline *p = context;
    rh_builder *builder = NULL;
    pthread_mutex_lock(&p->lock);
    while (!p->closing) {
        rh_piece *piece = p->unbuilt;
        if (!piece) {
            pthread_cond_wait(&p->to_build, &p->lock);
            continue;
        }
        p->unbuilt = piece->next;
        pthread_mutex_unlock(&p->lock);
        if (!builder)
            builder = rh_builder_new(p->run);
        if (!p->run->stop_sending)
            rh_build_piece(builder, piece);
        pthread_mutex_lock(&p->lock);
        count_output(p, piece);
        if (!piece->batch->retained)
            spare_text(p, piece);
        p->pieces_in_work--;
        if (--piece->batch->unfinished == 0)
            pthread_cond_signal(&p->to_commit);
        pthread_cond_signal(&p->to_read);
    }
    pthread_mutex_unlock(&p->lock);
    if (builder)
        rh_builder_free(builder);
    return NULL;
}

static bool needs_order(const rh_shipment *shipment)
{
    return shipment->form->table->order_need != RH_ORDER_FREE;
}

/* With the lock held. NULL if none may be sent now. */
static rh_shipment *take_unsent(rh_pipeline *p)
{
    rh_shipment **link = &p->unsent;
    while (*link && p->sending_in_order && needs_order(*link))
        link = &(*link)->next;
    rh_shipment *shipment = *link;
    if (shipment && !(*link = shipment->next))
        p->unsent_end = link;
    return shipment;
}

static void *send_shipments(void *context)
{
    rh_pipeline *p = context;
    pthread_mutex_lock(&p->lock);
    while (!p->closing) {
        rh_shipment *shipment = take_unsent(p);
        if (!shipment) {
            pthread_cond_wait(&p->to_send, &p->lock);
            continue;
        }
        const bool in_order = needs_order(shipment);
        p->sending_in_order |= in_order;
        pthread_mutex_unlock(&p->lock);
        send_shipment(p, shipment);
        pthread_mutex_lock(&p->lock);
        p->sending_in_order &= !in_order;
        if (--shipment->batch->unfinished == 0)
            end_batch(p, shipment->batch);
    }
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

/* With the lock held. Once one batch fails to commit, no later one does, so no file has gaps. */
static void commit_oldest(rh_pipeline *p)
{
    rh_batch *batch = p->uncommitted;
    p->uncommitted = batch->next;
    pthread_mutex_unlock(&p->lock);
    const bool committed = !p->run->stop_sending && rh_commit_batch(p->run, batch, NULL);
    if (!committed)
        rh_abandon_batch(p->run, batch);
    pthread_mutex_lock(&p->lock);
    batch->unfinished = committed ? batch->shipment_count : 0;
    size_t largest = 0;
    for (size_t i = 0; i < batch->unfinished; i++) {
        largest = RH_MAX(largest, batch->shipments[i].frozen_bytes);
        *p->unsent_end = &batch->shipments[i];
        p->unsent_end = &batch->shipments[i].next;
        pthread_cond_signal(&p->to_send);
    }
    /* Each sender holds one merged body at a time. */
    set_aside_at_most(p, batch, largest * p->run->settings.concurrency);
    if (!batch->unfinished)
        end_batch(p, batch);
}

static void show_progress(rh_run *run, const rh_observer *observer, double seconds)
{
    const rh_counts totals = rh_ledger_totals(&run->ledger);
    const rh_progress progress = {run->bytes_done, run->bytes_total, totals.inserted,
                                  totals.rejected, seconds};
    if (observer && observer->progress && !observer->progress(observer->context, &progress))
        run->stop_reading = true;
}

static void commit_batches(rh_pipeline *p, const rh_observer *observer)
{
    const double start = rh_monotonic_seconds();
    double next_look = start;
    pthread_mutex_lock(&p->lock);
    while (!p->read_all || p->batches) {
        const double now = rh_monotonic_seconds();
        if (now >= next_look) {
            pthread_mutex_unlock(&p->lock);
            show_progress(p->run, observer, now - start);
            next_look = now + 0.1;
            pthread_mutex_lock(&p->lock);
        } else if (p->uncommitted && p->uncommitted != p->open && !p->uncommitted->unfinished) {
            commit_oldest(p);
        } else {
            const struct timespec until = rh_timespec_of(next_look);
            pthread_cond_timedwait(&p->to_commit, &p->lock, &until);
        }
    }
    p->closing = true;
    pthread_cond_broadcast(&p->to_build);
    pthread_cond_broadcast(&p->to_send);
    pthread_mutex_unlock(&p->lock);
}

void rh_pipeline_run(rh_run *run, const rh_observer *observer,
                     void (*read)(rh_pipeline *pipeline, void *context), void *context)
{
    rh_pipeline p = {.run = run, .read = read, .context = context, .unsent_end = &p.unsent};
    pthread_cond_t *const conditions[] = {&p.to_build, &p.to_commit, &p.to_send, &p.to_read};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    for (size_t i = 0; i < RH_COUNT_OF(conditions); i++)
        pthread_cond_init(conditions[i], &monotonic);
    pthread_mutex_init(&p.lock, NULL);

    /* The reader starts last, so that no work exists unless every thread does. */
    const size_t workers = run->settings.threads, count = workers + run->settings.concurrency + 1;
    pthread_t *threads = rh_alloc(count, sizeof *threads);
    size_t started = 0;
    for (; started < count; started++) {
        void *(*const work)(void *) = started < workers     ? build_pieces
                                      : started < count - 1 ? send_shipments
                                                            : read_input;
        if (!rh_run_start_thread(run, &threads[started], work, &p)) {
            p.read_all = true;
            break;
        }
    }
    commit_batches(&p, observer);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);

    free(threads);
    for (size_t i = 0; i < p.spare_count; i++)
        rh_buf_free(&p.spare_texts[i]);
    free(p.spare_texts);
    for (size_t i = 0; i < RH_COUNT_OF(conditions); i++)
        pthread_cond_destroy(conditions[i]);
    pthread_mutex_destroy(&p.lock);
}
