#include "job/read/queue.h"

#include "base/error.h"
#include "base/files.h"
#include "job/read/paths.h"
#include "job/read/stretches.h"
#include "journal/claims.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    rh_tracked *tracked;
    uint64_t stored_bytes;
    bool backlog, retry_held;
    rh_dict fed; /* ids of its pendings that went into the pipeline; the reader's alone */
} queue_file;

struct rh_queue {
    pthread_mutex_t lock;
    char *folder;
    queue_file **files; /* oldest first */
    size_t file_count;
    uint64_t stored_bytes;

    /* The newest file, while it is being written. */
    queue_file *newest;
    int fd;
    XXH3_state_t *hash;

    bool draining;
    rh_settings reading;
    rh_listing *listing; /* of the file that the cutter has open */
    rh_cutter cutter;
};

static queue_file *add_file(rh_run *run, const rh_file_row *row, uint64_t stored_bytes)
{
    rh_queue *queue = run->queue;
    queue_file *file = *RH_PUSH(queue->files, queue->file_count) = rh_alloc(1, sizeof *file);
    *file = (queue_file){.tracked = rh_run_track(run, row),
                         .stored_bytes = stored_bytes,
                         .backlog = row->has_pending,
                         .retry_held = row->has_pending};
    rh_ledger_end_file(&run->ledger, file->tracked->number, RH_FILE_LOADED, NULL);
    queue->stored_bytes += stored_bytes;
    return file;
}

/* The files that are gone with records pending. */
typedef struct {
    const char *first;
    size_t files;
    uint64_t bytes;
} loss;

static void add_loss(rh_run *run, const rh_file_row *row, loss *lost)
{
    size_t count = 0;
    rh_pending *pendings = rh_journal_pendings(run->journal, row->id, &count);
    for (size_t i = 0; i < count; i++) {
        rh_segment *segment = &pendings[i].segment;
        if (!i || segment->start.offset != pendings[i - 1].segment.start.offset)
            lost->bytes += segment->length;
        rh_buf_free(&segment->only);
    }
    free(pendings);
    if (!lost->files++)
        lost->first = row->identity;
    if (run->settings.in_doubt == RH_DOUBT_SKIP)
        rh_journal_forget_file(run->journal, row->id);
}

static rh_status report_loss(const rh_run *run, const loss *lost, rh_err *err)
{
    const bool one = lost->files == 1;
    char *what = one ? rh_format("the queue's file %s is missing, and held", lost->first)
                     : rh_format("%zu files of the queue, from %s on, are missing, and held",
                                 lost->files, lost->first);
    rh_status status = RH_OK;
    if (run->settings.in_doubt == RH_DOUBT_SKIP)
        rh_log(&run->settings.log, RH_LOG_WARN,
               "%s up to %lu bytes of input that were never stored; those records are lost", what,
               lost->bytes);
    else
        status = rh_fail(err, RH_STOPPED,
                         "%s up to %lu bytes of input that are not stored yet. Put %s back, or run "
                         "once with --in-doubt skip to give those records up",
                         what, lost->bytes, one ? "it" : "them");
    free(what);
    return status;
}

/* A loss shows here, before any of this run's own input is taken from its pipe. */
static rh_status take_over(rh_run *run, rh_err *err)
{
    rh_file_rows rows = {0};
    loss lost = {0};
    rh_journal_begin(run->journal, RH_JOURNAL_WRITE);
    rh_journal_queued_files(run->journal, run->job.target, &rows);
    for (const rh_file_row *row = rows.items; row && row < rows.items + rows.count; row++) {
        if (row->last_job != run->job.id && rh_job_is_running(run->journal, row->last_job))
            continue;
        struct stat file = {0};
        if (stat(row->identity, &file) != 0 && errno == ENOENT && row->has_pending) {
            add_loss(run, row, &lost);
            continue;
        }
        rh_journal_touch_file(run->journal, &run->job, row->id);
        add_file(run, row, (uint64_t)file.st_size);
    }
    rh_status status = rh_journal_end(run->journal, err);
    if (status == RH_OK && lost.files)
        status = report_loss(run, &lost, err);
    rh_file_rows_free(&rows);
    return status;
}

rh_status rh_queue_open(rh_run *run, rh_err *err)
{
    rh_queue *queue = run->queue = rh_alloc(1, sizeof *queue);
    pthread_mutex_init(&queue->lock, NULL);
    queue->folder = run->settings.queue_path
                        ? rh_absolute_path(run->settings.queue_path)
                        : rh_format("%s/queue", rh_journal_folder(run->journal));
    queue->hash = XXH3_createState();
    queue->reading = rh_settings_for_own_file(&run->settings);
    for (size_t i = 0; i < rh_listing_count(run->listing); i++)
        if (rh_listing_item(run->listing, i)->once)
            return take_over(run, err);
    return RH_OK;
}

static void close_newest(rh_queue *queue)
{
    if (queue->newest)
        close(queue->fd);
    queue->newest = NULL;
}

static rh_status begin_file(rh_run *run, rh_err *err)
{
    rh_queue *queue = run->queue;
    RH_TRY(rh_make_folder(queue->folder, err));
    uint64_t random;
    rh_random(&random, sizeof random);
    char *path = rh_format("%s/%016lx", queue->folder, random);
    /* The journal hears of it first, so that no kill leaves a file that nobody removes. */
    rh_file_row row = {.name = run->stream_name, .identity = path, .member = "", .queued = true};
    rh_journal_begin(run->journal, RH_JOURNAL_WRITE);
    rh_journal_save_file(run->journal, &run->job, &row);
    rh_status status = rh_journal_end(run->journal, err);
    if (status == RH_OK)
        status = rh_open_for_append(path, &queue->fd, err);
    if (status == RH_OK) {
        queue->newest = add_file(run, &row, 0);
        XXH3_64bits_reset(queue->hash);
    }
    free(path);
    return status;
}

/* One gzip member. */
static void deflate_text(rh_str text, rh_buf *out)
{
    /* Text that does not compress grows by a few bytes for each 64 KiB. */
    const size_t room = text.len + text.len / 1024 + 1024;
    struct isal_zstream *stream = rh_alloc(1, sizeof *stream);
    isal_deflate_stateless_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->next_in = (uint8_t *)text.ptr;
    stream->avail_in = (uint32_t)text.len;
    stream->next_out = (uint8_t *)rh_buf_reserve(out, room);
    stream->avail_out = (uint32_t)room;
    if (isal_deflate_stateless(stream) != COMP_OK)
        abort();
    out->len += stream->total_out;
    free(stream);
}

static rh_status write_text(rh_run *run, rh_str text, rh_err *err)
{
    rh_queue *queue = run->queue;
    rh_buf compressed = {0};
    if (run->settings.queue_compression == RH_QUEUE_GZIP) {
        deflate_text(text, &compressed);
        text = rh_buf_str(&compressed);
    }
    const char *path = queue->newest->tracked->row.identity;
    const rh_status status = rh_write_all(queue->fd, path, text, err);
    queue->newest->stored_bytes += text.len;
    queue->stored_bytes += text.len;
    rh_buf_free(&compressed);
    return status == RH_OK ? rh_sync(queue->fd, path, err) : status;
}

static rh_status append(rh_run *run, rh_str text, rh_pending *pending, rh_err *err)
{
    rh_queue *queue = run->queue;
    if (queue->newest && queue->newest->stored_bytes + text.len > run->settings.queue_file_size)
        close_newest(queue);
    if (!queue->newest)
        RH_TRY(begin_file(run, err));
    RH_TRY(write_text(run, text, err));
    XXH3_64bits_update(queue->hash, text.ptr, text.len);

    rh_journal_begin(run->journal, RH_JOURNAL_SYNC);
    rh_file_row *row = &queue->newest->tracked->row;
    pending->segment.start.offset = row->extent.cursor.offset;
    pending->segment.length = text.len;
    pending->segment.end_hash = row->extent.hash = XXH3_64bits_digest(queue->hash);
    row->extent.cursor.offset += text.len;
    rh_journal_save_file(run->journal, &run->job, row);
    pending->segment.file = row->id;
    rh_journal_add_pending(run->journal, run->job.id, pending);
    RH_TRY(rh_journal_end(run->journal, err));
    queue->newest->backlog |= pending->kind == RH_PENDING_UNSENT;
    return RH_OK;
}

rh_status rh_queue_add(rh_run *run, rh_str text, rh_pending pending, rh_err *err)
{
    /* A byte order mark is one only at offset 0, which this text may not get. */
    const size_t mark = rh_framing_bom(&pending.segment.start, text);
    pthread_mutex_lock(&run->queue->lock);
    const rh_status status = append(run, (rh_str){text.ptr + mark, text.len - mark}, &pending, err);
    if (status != RH_OK)
        close_newest(run->queue);
    pthread_mutex_unlock(&run->queue->lock);
    return status;
}

bool rh_queue_has_room(rh_run *run, size_t bytes)
{
    rh_queue *queue = run->queue;
    pthread_mutex_lock(&queue->lock);
    const bool room =
        !queue->stored_bytes || queue->stored_bytes + bytes <= run->settings.queue_size;
    if (!room)
        close_newest(queue); /* so that it can be removed */
    pthread_mutex_unlock(&queue->lock);
    return room;
}

static queue_file *oldest_with_backlog(const rh_queue *queue)
{
    for (size_t i = 0; i < queue->file_count; i++)
        if (queue->files[i]->backlog)
            return queue->files[i];
    return NULL;
}

bool rh_queue_has_backlog(rh_run *run)
{
    pthread_mutex_lock(&run->queue->lock);
    const bool any = oldest_with_backlog(run->queue) != NULL || run->queue->draining;
    pthread_mutex_unlock(&run->queue->lock);
    return any;
}

static void free_file(queue_file *file)
{
    rh_dict_free(&file->fed);
    free(file);
}

static bool remove_if_done(rh_run *run, const queue_file *file)
{
    rh_file_rows rows = {0};
    rh_journal_begin(run->journal, RH_JOURNAL_WRITE);
    rh_journal_file(run->journal, file->tracked->row.id, &rows);
    const bool done = rows.count && !rows.items->has_pending && !rows.items->in_flight;
    if (done && rh_journal_sync(run->journal)) {
        /* In this order, a kill or a power cut leaves a row with nothing pending, which the next
         * run removes. */
        unlink(file->tracked->row.identity);
        rh_journal_forget_file(run->journal, file->tracked->row.id);
    }
    rh_file_rows_free(&rows);
    return rh_run_end_transaction(run) && done;
}

/* With the lock held. Stops at the first backlog: a long one is not asked about file by file. */
static void sweep(rh_run *run)
{
    rh_queue *queue = run->queue;
    size_t kept = 0;
    bool looking = true;
    for (size_t i = 0; i < queue->file_count; i++) {
        queue_file *file = queue->files[i];
        looking &= !file->backlog && file != queue->newest;
        if (looking && remove_if_done(run, file)) {
            queue->stored_bytes -= file->stored_bytes;
            free_file(file);
        } else {
            queue->files[kept++] = file;
        }
    }
    queue->file_count = kept;
}

typedef struct {
    queue_file *file;
    uint64_t
        length; /* of the file's text before it was opened; what is added later may not be seen */
    size_t left;
    bool more;
    bool with_held;
} selection;

static bool is_wanted(void *context, const rh_pending *pending)
{
    selection *choice = context;
    const rh_str id = {(const char *)&pending->id, sizeof pending->id};
    if (rh_dict_find(&choice->file->fed, id) != RH_DICT_MISSING ||
        (pending->kind == RH_PENDING_HELD && !choice->with_held) ||
        pending->segment.start.offset >= choice->length)
        return false;
    choice->more = !choice->left;
    if (choice->more)
        return false;
    choice->left--;
    rh_dict_add(&choice->file->fed, id);
    return true;
}

static rh_status feed_file(rh_run *run, rh_pipeline *pipeline, selection *choice, rh_err *err)
{
    rh_queue *queue = run->queue;
    rh_tracked *file = choice->file->tracked;
    if (!queue->cutter.reader)
        rh_cutter_init(&queue->cutter, &queue->reading, NULL);
    if (access(file->row.identity, R_OK) != 0)
        return rh_fail(err, RH_IO, "%s", strerror(errno));
    rh_listing *listing = NULL;
    RH_TRY(rh_listing_new(&queue->reading, &file->row.identity, 1, (rh_list){0}, &listing, err));
    const rh_status opened = rh_cutter_open(&queue->cutter, rh_listing_item(listing, 0), err);
    if (queue->listing)
        rh_listing_free(queue->listing);
    queue->listing = listing;
    RH_TRY(opened);
    RH_TRY(rh_cutter_next(&queue->cutter, err));
    if (!queue->cutter.source)
        return rh_fail(err, RH_IO, "it is empty");
    size_t segments = 0;
    return rh_add_pendings(run, pipeline, &queue->cutter, file,
                           (rh_pending_choice){is_wanted, choice, false}, &segments, err);
}

bool rh_queue_drain(rh_run *run, rh_pipeline *pipeline, size_t most)
{
    rh_queue *queue = run->queue;
    pthread_mutex_lock(&queue->lock);
    sweep(run);
    queue_file *file = oldest_with_backlog(queue);
    selection choice = {.file = file, .left = most, .with_held = file && file->retry_held};
    if (file) {
        file->backlog = file->retry_held = false;
        choice.length = file->tracked->row.extent.cursor.offset;
    }
    queue->draining = file != NULL;
    pthread_mutex_unlock(&queue->lock);
    if (!file)
        return false;

    rh_journal_begin(run->journal, RH_JOURNAL_READ);
    const bool due = rh_journal_has_due(run->journal, file->tracked->row.id, run->filters);
    rh_err err;
    if (rh_run_end_transaction(run) && due && feed_file(run, pipeline, &choice, &err) != RH_OK) {
        rh_err_set(&err, RH_IO,
                   "cannot read the queue's file %s: %s. Restore it, or move it away and run once "
                   "with --in-doubt skip to give its records up",
                   file->tracked->row.identity,
                   err.status == RH_BAD_INPUT ? "it is not as it was written" : err.message);
        rh_run_fail(run, &err);
    }
    pthread_mutex_lock(&queue->lock);
    file->backlog |= choice.more;
    file->retry_held |= choice.more && choice.with_held;
    queue->draining = false;
    pthread_mutex_unlock(&queue->lock);
    return true;
}

void rh_queue_retry(rh_run *run)
{
    rh_queue *queue = run->queue;
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->file_count; i++)
        queue->files[i]->backlog = queue->files[i]->retry_held = true;
    pthread_mutex_unlock(&queue->lock);
}

void rh_queue_drain_all(rh_run *run, rh_pipeline *pipeline)
{
    rh_queue_retry(run);
    while (!run->stop_reading && rh_queue_drain(run, pipeline, SIZE_MAX)) {
    }
}

void rh_queue_close(rh_run *run)
{
    rh_queue *queue = run->queue;
    if (!queue)
        return;
    close_newest(queue);
    sweep(run);
    for (size_t i = 0; i < queue->file_count; i++)
        free_file(queue->files[i]);
    rh_cutter_close(&queue->cutter);
    if (queue->listing)
        rh_listing_free(queue->listing);
    XXH3_freeState(queue->hash);
    pthread_mutex_destroy(&queue->lock);
    free(queue->files);
    free(queue->folder);
    free(queue);
    run->queue = NULL;
}
