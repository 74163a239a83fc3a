#include "job/read/identify.h"

#include "base/error.h"
#include "journal/claims.h"

enum { COMPARE_BYTES = 256 * 1024 };

static uint64_t hash_list(uint64_t hash, rh_list list)
{
    for (size_t i = 0; i < list.count; i++)
        hash = rh_hash_text(hash, list.items[i]);
    return rh_hash_text(hash, NULL);
}

void rh_identifier_init(rh_identifier *identifier, rh_run *run)
{
    const rh_settings *settings = &run->settings;
    *identifier = (rh_identifier){.run = run, .standings.stop_if_emptied = true};
    identifier->selection =
        rh_format(" %lx", hash_list(hash_list(0, settings->include), settings->skip));
    rh_journal_begin(run->journal, RH_JOURNAL_READ);
    identifier->last_file = rh_journal_last_file(run->journal, run->job.target);
    rh_run_end_transaction(run);
}

void rh_identifier_close(rh_identifier *identifier)
{
    rh_standings_free(&identifier->standings);
    rh_dict_free(&identifier->claimed);
    rh_dict_free(&identifier->contents);
    free(identifier->passed);
    free(identifier->selection);
    rh_buf_free(&identifier->version);
    rh_file_rows_free(&identifier->ahead.rows);
    rh_dict_free(&identifier->stems);
    free(identifier->file_of_stem);
    rh_cutter_close(&identifier->twin);
}

static rh_str id_of(const rh_file_row *row)
{
    return (rh_str){(const char *)&row->id, sizeof row->id};
}

static bool counts_for_job(const rh_run *run, const rh_file_row *row)
{
    return row->job == run->job.id || !run->job.forced;
}

static bool is_free(rh_identifier *identifier, const rh_file_row *row)
{
    if (rh_dict_find(&identifier->claimed, id_of(row)) != RH_DICT_MISSING)
        return false;
    return row->id <= identifier->last_file && counts_for_job(identifier->run, row);
}

static bool is_available(rh_identifier *identifier, const rh_file_row *row)
{
    return is_free(identifier, row) &&
           rh_job_standing(identifier->run, &identifier->standings, row->job) != RH_JOB_GONE;
}

static rh_str stem_of(const rh_item *item)
{
    static const char *const suffixes[] = {".gz", ".zst", ".zstd", ".xz", ".bz2", ".lz4"};
    const rh_str path = rh_str_of(item->identity);
    for (size_t i = 0; i < RH_COUNT_OF(suffixes); i++)
        if (rh_str_ends_with(path, rh_str_of(suffixes[i])))
            return (rh_str){path.ptr, path.len - strlen(suffixes[i])};
    return path;
}

/* `row` has the source's place and version, and the id and extent of what it was found to be. */
static rh_tracked *track(rh_identifier *identifier, const rh_file_row *row, uint32_t ordinal)
{
    const rh_item *item = rh_listing_item(identifier->run->listing, identifier->item);
    rh_tracked *file = rh_run_track(identifier->run, row);
    file->item = identifier->item;
    file->ordinal = ordinal;
    file->listed = true;
    file->once = item->once;
    if (row->id)
        rh_dict_add(&identifier->claimed, id_of(row));
    if (!*row->member && !item->once) {
        const uint32_t known = identifier->stems.count;
        const uint32_t number = rh_dict_add(&identifier->stems, stem_of(item));
        if (number == known)
            identifier->file_of_stem =
                rh_grow(identifier->file_of_stem, known, sizeof *identifier->file_of_stem);
        identifier->file_of_stem[number] = file;
    }
    return file;
}

/* Whether this run has records to load among those that the file has pending. */
static bool has_work_pending(rh_run *run, const rh_file_row *row)
{
    if (!row->has_pending)
        return false;
    rh_journal_begin(run->journal, RH_JOURNAL_READ);
    const bool any = rh_journal_has_due(run->journal, row->id, run->filters);
    return rh_run_end_transaction(run) && any;
}

/* Leaves it empty, and is false, if the item has none. */
static bool set_version(rh_identifier *identifier, const rh_item *item)
{
    identifier->version.len = 0;
    if (!item->version || item->once)
        return false;
    rh_buf_add_text(&identifier->version, item->version);
    rh_buf_add_text(&identifier->version, identifier->selection);
    return true;
}

/* Takes twice as many as last time, so that the work is in proportion to the items skipped. */
static void read_ahead(rh_identifier *identifier)
{
    rh_run *run = identifier->run;
    rh_items_ahead *ahead = &identifier->ahead;
    const size_t wanted = RH_MIN(RH_MAX(2 * ahead->count, 1), RH_MOST_ITEMS_AHEAD);
    ahead->first = identifier->item;
    ahead->count = RH_MIN(wanted, rh_listing_count(run->listing) - ahead->first);
    ahead->rows.count = 0;
    rh_arena_reset(&ahead->rows.arena);
    rh_journal_begin(run->journal, RH_JOURNAL_READ);
    for (size_t i = 0; i < ahead->count; i++) {
        const rh_item *item = rh_listing_item(run->listing, ahead->first + i);
        if (set_version(identifier, item))
            rh_journal_files_at(run->journal, run->job.target, item->identity,
                                rh_buf_text(&identifier->version), &ahead->rows);
        ahead->ends[i] = ahead->rows.count;
    }
    rh_run_end_transaction(run);
}

static void read_unchanged(rh_identifier *identifier)
{
    const rh_items_ahead *ahead = &identifier->ahead;
    identifier->unchanged_count = 0;
    if (!identifier->last_file)
        return;
    if (identifier->item - ahead->first >= ahead->count)
        read_ahead(identifier);
    const size_t at = identifier->item - ahead->first, start = at ? ahead->ends[at - 1] : 0;
    for (size_t i = start; i < ahead->ends[at]; i++) {
        identifier->unchanged = &ahead->rows.items[start];
        if (is_available(identifier, &ahead->rows.items[i]))
            identifier->unchanged[identifier->unchanged_count++] = ahead->rows.items[i];
    }
}

static bool is_all_loaded(const rh_identifier *identifier)
{
    bool counted = false;
    for (size_t i = 0; i < identifier->unchanged_count; i++) {
        const rh_file_row *row = &identifier->unchanged[i];
        if (!row->extent.complete || row->in_flight || has_work_pending(identifier->run, row))
            return false;
        counted |= row->extent.item_files == identifier->unchanged_count;
    }
    return counted;
}

bool rh_identify_item(rh_identifier *identifier, size_t index)
{
    rh_run *run = identifier->run;
    const rh_item *item = rh_listing_item(run->listing, index);
    identifier->item = index;
    read_unchanged(identifier);
    if (!is_all_loaded(identifier)) {
        /* Reading it may take long, and what was read ahead would be stale by then. */
        identifier->ahead.count = 0;
        set_version(identifier, item);
        return false;
    }
    rh_buf name = {0};
    for (size_t i = 0; i < identifier->unchanged_count; i++) {
        rh_file_row row = identifier->unchanged[i];
        name.len = 0;
        rh_buf_add_text(&name, item->name);
        rh_buf_add_text(&name, row.member);
        row.name = rh_buf_text(&name);
        rh_ledger_end_file(&run->ledger, track(identifier, &row, 0)->number, RH_FILE_ALREADY_LOADED,
                           NULL);
    }
    rh_buf_free(&name);
    return true;
}

static const rh_file_row *find_unchanged(rh_identifier *identifier, const char *member)
{
    for (size_t i = 0; i < identifier->unchanged_count; i++) {
        const rh_file_row *row = &identifier->unchanged[i];
        if (strcmp(row->member, member) == 0 && is_free(identifier, row))
            return row;
    }
    return NULL;
}

/* Reads the two side by side until they differ or one ends. True if that is the end. */
static bool runs_alongside(rh_cutter *cutter, rh_cutter *twin)
{
    rh_buf ours = {0}, theirs = {0};
    bool same = true;
    for (bool more = true; more && same; ours.len = theirs.len = 0) {
        more = rh_cutter_pass(twin, COMPARE_BYTES, &theirs);
        more &= rh_cutter_pass(cutter, theirs.len, &ours);
        same = rh_str_starts_with(rh_buf_str(&theirs), rh_buf_str(&ours));
    }
    rh_buf_free(&ours);
    rh_buf_free(&theirs);
    return same;
}

static bool passes_through(rh_cutter *cutter, const rh_extent *extent)
{
    return extent->cursor.offset >= cutter->cursor.offset &&
           rh_cutter_pass(cutter, extent->cursor.offset - cutter->cursor.offset, NULL) &&
           rh_cutter_hash(cutter) == extent->hash;
}

/* Log rotation leaves x beside x.gz for a while, and either may be the shorter. */
static rh_status find_twin(rh_identifier *identifier, rh_cutter *cutter, rh_identity *identity,
                           rh_err *err)
{
    rh_run *run = identifier->run;
    const uint32_t number = rh_dict_find(&identifier->stems, stem_of(cutter->item));
    if (number == RH_DICT_MISSING || *cutter->source->member)
        return RH_OK;
    rh_tracked *file = identifier->file_of_stem[number];
    rh_cutter *twin = &identifier->twin;
    if (!twin->reader)
        rh_cutter_init(twin, &run->settings, NULL);
    RH_TRY(rh_cutter_open(twin, rh_listing_item(run->listing, file->item), err));
    RH_TRY(rh_cutter_next(twin, err));
    if (!twin->source || !file->read.cursor.offset)
        return RH_OK;

    RH_TRY(rh_cutter_keep(cutter, err));
    const bool same = runs_alongside(cutter, twin);
    if (same && rh_cutter_at_end(cutter)) {
        *identity = (rh_identity){RH_SOURCE_TWIN, file, false};
        return RH_OK;
    }
    RH_TRY(rh_cutter_rewind(cutter, err));
    if (same && passes_through(cutter, &file->read)) {
        *identity = (rh_identity){RH_SOURCE_KNOWN, file, false};
        return RH_OK;
    }
    return rh_cutter_rewind(cutter, err);
}

static int compare_lengths(const void *left, const void *right)
{
    const uint64_t a = ((const rh_content *)left)->length, b = ((const rh_content *)right)->length;
    return (a > b) - (a < b);
}

/* The heads and lengths, shortest first, of the files that the source may begin with. */
static rh_content *read_candidates(rh_run *run, const rh_cutter *cutter, size_t *count)
{
    rh_content *all = NULL;
    uint64_t keys[RH_HEAD_KEYS];
    const size_t key_count = rh_cutter_head_keys(cutter, keys);
    rh_journal_begin(run->journal, RH_JOURNAL_READ);
    for (size_t i = 0; i < key_count; i++) {
        rh_content next = {.head = keys[i]};
        while ((next.length =
                    rh_journal_next_length(run->journal, run->job.target, next.head, next.length)))
            /* A forced job knows only its own files, and need not read far to pass over others. */
            if (!run->job.forced || next.length <= cutter->head.len ||
                rh_journal_job_has_length(run->journal, &run->job, next))
                *RH_PUSH(all, *count) = next;
    }
    rh_run_end_transaction(run);
    if (all)
        qsort(all, *count, sizeof *all, compare_lengths);
    return all;
}

/* The id up to which no file of this content is available. */
static int64_t *copies_passed(rh_identifier *identifier, rh_content content)
{
    const uint32_t known = identifier->contents.count;
    const uint32_t number =
        rh_dict_add(&identifier->contents, (rh_str){(const char *)&content, sizeof content});
    if (number == known)
        identifier->passed = rh_grow(identifier->passed, known, sizeof *identifier->passed);
    return &identifier->passed[number];
}

/* Sets *copy to an available file of this content: one that was at this place before, else the
 * oldest. Its text is in `rows`. */
static void find_copy(rh_identifier *identifier, const rh_cutter *cutter, rh_content content,
                      rh_file_rows *rows, rh_file_row *copy)
{
    rh_run *run = identifier->run;
    rows->count = 0;
    rh_journal_begin(run->journal, RH_JOURNAL_READ);
    rh_journal_copies_at(run->journal, run->job.target, content, cutter->item->identity,
                         cutter->source->member, rows);
    const size_t here = rows->count;
    rh_journal_next_copy(run->journal, run->job.target, content, 0, rows);
    rh_run_end_transaction(run);
    for (size_t i = 0; i < rows->count; i++) {
        if (is_available(identifier, &rows->items[i])) {
            *copy = rows->items[i];
            return;
        }
        if (i < here)
            continue;
        int64_t *passed = copies_passed(identifier, content);
        *passed = RH_MAX(*passed, rows->items[i].id);
        rh_journal_begin(run->journal, RH_JOURNAL_READ);
        rh_journal_next_copy(run->journal, run->job.target, content, *passed, rows);
        rh_run_end_transaction(run);
    }
}

/* Whether a file that is still loaded has the source's head, and is longer than what was read. */
static bool begins_a_loaded_file(rh_identifier *identifier, const rh_cutter *cutter)
{
    rh_run *run = identifier->run;
    uint64_t keys[RH_HEAD_KEYS];
    const size_t key_count = rh_cutter_head_keys(cutter, keys);
    rh_file_rows rows = {0};
    rh_journal_begin(run->journal, RH_JOURNAL_READ);
    for (size_t i = 0; i < key_count; i++)
        rh_journal_longer_files(run->journal, run->job.target, keys[i], cutter->cursor.offset,
                                &rows);
    rh_run_end_transaction(run);
    bool loaded = false;
    for (size_t i = 0; i < rows.count && !loaded; i++)
        loaded = counts_for_job(run, &rows.items[i]) &&
                 rh_job_standing(run, &identifier->standings, rows.items[i].job) != RH_JOB_GONE;
    rh_file_rows_free(&rows);
    return loaded;
}

/* Sets *best to the longest of the files that the source begins with, if any. */
static rh_status find_by_content(rh_identifier *identifier, rh_cutter *cutter, rh_file_rows *rows,
                                 rh_file_row *best, rh_err *err)
{
    size_t count = 0;
    rh_content *candidates = read_candidates(identifier->run, cutter, &count);
    const rh_status kept = count ? rh_cutter_keep(cutter, err) : RH_OK;
    for (size_t i = 0; i < count && kept == RH_OK &&
                       rh_cutter_pass(cutter, candidates[i].length - cutter->cursor.offset, NULL);
         i++) {
        candidates[i].hash = rh_cutter_hash(cutter);
        find_copy(identifier, cutter, candidates[i], rows, best);
    }
    free(candidates);
    RH_TRY(kept);
    /* Without the rest of it, a file that was loaded whole would seem new. */
    if (!best->id && cutter->damage.status && cutter->cursor.offset && rh_cutter_at_end(cutter) &&
        begins_a_loaded_file(identifier, cutter))
        return rh_fail(err, RH_BAD_INPUT,
                       "%s; it begins like a longer file that is already loaded, so none of it "
                       "was sent. If it is another, add --force",
                       cutter->damage.message);
    const bool in_place =
        best->id && !best->has_pending && cutter->cursor.offset == best->extent.cursor.offset;
    return in_place ? RH_OK : rh_cutter_rewind(cutter, err);
}

static rh_status adopt(rh_identifier *identifier, const rh_cutter *cutter, uint32_t ordinal,
                       const rh_file_row *found, rh_identity *identity, rh_err *err)
{
    const rh_run *run = identifier->run;
    if (found && found->last_job != run->job.id &&
        (found->in_flight || rh_job_is_running(run->journal, found->last_job)))
        return rh_fail(err, RH_STOPPED,
                       "job %ld is loading the same content, as %s: run again once it has ended",
                       found->last_job, found->name);
    rh_file_row row = found ? *found : (rh_file_row){0};
    row.name = cutter->source->name;
    row.identity = cutter->item->identity;
    row.member = cutter->source->member;
    row.version = identifier->version.len ? rh_buf_text(&identifier->version) : NULL;
    identity->kind = found ? RH_SOURCE_KNOWN : RH_SOURCE_NEW;
    identity->file = track(identifier, &row, ordinal);
    return RH_OK;
}

rh_status rh_identify_source(rh_identifier *identifier, rh_cutter *cutter, uint32_t ordinal,
                             rh_identity *identity, rh_err *err)
{
    *identity = (rh_identity){0};
    const rh_file_row *found = find_unchanged(identifier, cutter->source->member);
    if (found || cutter->item->once)
        return adopt(identifier, cutter, ordinal, found, identity, err);
    RH_TRY(find_twin(identifier, cutter, identity, err));
    if (identity->file)
        return RH_OK;

    rh_file_rows rows = {0};
    rh_file_row best = {0};
    rh_status status = RH_OK;
    if (identifier->last_file)
        status = find_by_content(identifier, cutter, &rows, &best, err);
    found = best.id ? &best : NULL;
    if (status == RH_OK)
        status = adopt(identifier, cutter, ordinal, found, identity, err);
    identity->moved = found != NULL;
    rh_file_rows_free(&rows);
    return status;
}
