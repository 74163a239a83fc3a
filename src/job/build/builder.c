#include "job/build/builder.h"

#include "base/error.h"
#include "job/build/body.h"
#include "job/hash.h"
#include "parse/parser.h"
#include "parse/reject_entry.h"
#include "simd/kernels.h"
#include "wire/wire.h"

enum {
    REJECTS_PER_CHECK = 4096,
    MOST_TALLIES = 256,
};

struct rh_builder {
    rh_run *run;
    rh_parser *parser;
    rh_view *view;
    rh_mapper *mapper; /* of `view` */
    rh_body_writer writer;
    rh_buf plain;
    rh_dict partitions; /* of this piece */
    rh_set_writer records;
    rh_record parsed[RH_MOST_RECORDS];

    rh_piece *piece;
    bool apart;
    uint64_t seen, rejected; /* not yet added to the run's */
    rh_err err;
};

rh_builder *rh_builder_new(rh_run *run)
{
    rh_builder *builder = rh_alloc(1, sizeof *builder);
    builder->run = run;
    builder->parser = rh_parser_new(&run->settings);
    builder->writer = rh_body_writer_open(run);
    return builder;
}

static void use_view(rh_builder *builder, rh_view *view, rh_block_sink *sink)
{
    if (builder->view == view)
        return;
    if (builder->mapper)
        rh_mapper_free(builder->mapper);
    rh_view_release(builder->view);
    builder->view = view;
    builder->mapper = view ? rh_mapper_new(view->schema.router, sink, builder) : NULL;
    if (view)
        view->users++;
}

void rh_builder_free(rh_builder *builder)
{
    use_view(builder, NULL, NULL);
    rh_parser_free(builder->parser);
    rh_body_writer_close(&builder->writer);
    rh_buf_free(&builder->plain);
    rh_dict_free(&builder->partitions);
    rh_buf_free(&builder->records.packed);
    free(builder);
}

typedef struct {
    rh_builder *builder;
    rh_built_block *block;
} freezing;

static char *keep_frozen(void *context, rh_str bytes)
{
    const freezing *f = context;
    rh_piece *piece = f->builder->piece;
    f->block->bytes += bytes.len;
    f->block->hash = rh_hash(f->block->hash, bytes);
    char *copy = rh_slabs_take(&f->builder->run->slabs, &piece->batch->frozen_slabs, bytes.len);
    copy = copy ? copy : rh_arena_alloc(&piece->arena, bytes.len);
    rh_kernel.copy_away(copy, bytes);
    return copy;
}

static void freeze_block(rh_builder *builder, const rh_block *columns, rh_built_block *block)
{
    rh_piece *piece = builder->piece;
    rh_freezer freezer = {keep_frozen, &(freezing){builder, block}, &piece->arena, 0, 0};
    block->frozen = rh_block_freeze(columns, &freezer);
    piece->most_stores = RH_MAX(piece->most_stores, freezer.stores);
    piece->frozen_bytes += block->bytes;
    piece->output_bytes += block->bytes + freezer.overhead;
}

static void write_block(rh_builder *builder, const rh_block *columns, rh_built_block *block)
{
    rh_piece *piece = builder->piece;
    rh_buf *plain = &builder->plain;
    if (block->index && piece->blocks[block->index - 1].form == block->form) {
        block->prologue = piece->blocks[block->index - 1].prologue;
    } else {
        plain->len = 0;
        rh_wire_write_prologue(columns, plain);
        block->prologue =
            rh_arena_copy(&piece->arena, rh_body_encode(&builder->writer, rh_buf_str(plain)));
    }
    plain->len = 0;
    rh_wire_write_block(columns, plain);
    piece->most_stores = RH_MAX(piece->most_stores, columns->column_count);
    block->bytes = plain->len;
    block->hash = rh_hash(0, rh_buf_str(plain));
    piece->output_bytes +=
        rh_body_add(&builder->writer, &piece->batch->slabs, rh_buf_str(plain), &block->body);
}

static void count_partition(rh_builder *builder, const rh_filled_block *filled)
{
    const uint64_t key = rh_hash((uintptr_t)filled->form, filled->partition);
    rh_dict_add(&builder->partitions, (rh_str){(const char *)&key, sizeof key});
    builder->piece->partition_count = builder->partitions.count;
}

static rh_str keep_records(rh_builder *builder, const rh_filled_block *filled)
{
    builder->records.packed.len = 0;
    for (size_t row = 0; row < filled->block->rows; row++)
        rh_set_add(&builder->records, filled->records[row]);
    return rh_arena_copy(&builder->piece->arena, rh_set_finish(&builder->records));
}

static void keep_block(void *context, const rh_filled_block *filled)
{
    rh_builder *builder = context;
    rh_piece *piece = builder->piece;
    rh_built_block block = {
        .form = filled->form,
        .partition = rh_arena_copy(&piece->arena, filled->partition),

        .records = keep_records(builder, filled),
        .rows = filled->block->rows,
        .defaulted = filled->defaulted,
        .piece = piece->index,
        .index = (uint32_t)piece->block_count,
        .apart = builder->apart,
    };
    (block.form->format == RH_FORMAT_NATIVE ? freeze_block : write_block)(builder, filled->block,
                                                                          &block);
    count_partition(builder, filled);
    piece->output_bytes += sizeof block;
    *RH_PUSH(piece->blocks, piece->block_count) = block;
}

/* Adds this thread's counts to the run's, and holds them to --max-rejects. */
static rh_status check_reject_limit(rh_builder *builder)
{
    rh_run *run = builder->run;
    const rh_piece *piece = builder->piece;
    const uint64_t seen = atomic_fetch_add(&run->records_seen, builder->seen) + builder->seen;
    const uint64_t rejected =
        atomic_fetch_add(&run->records_rejected, builder->rejected) + builder->rejected;
    const bool any = builder->rejected;
    builder->seen = builder->rejected = 0;
    if (!any || !rh_reject_limit_is_passed(run->reject_limit, rejected, seen))
        return RH_OK;
    const rh_reject_tally *most = piece->tallies;
    for (size_t i = 1; i < piece->tally_count; i++)
        if (piece->tallies[i].count > most->count)
            most = &piece->tallies[i];
    return rh_fail(&builder->err, RH_STOPPED,
                   "%lu of %lu records are rejects, which is past --max-rejects %s. Correct the "
                   "table or the mapping (`rowhaul check` shows it), or raise the limit. One is %s",
                   rejected, seen, run->settings.max_rejects, most->example);
}

static void tally_reject(rh_piece *piece, const char *file, const rh_record *record,
                         const rh_reject *reject)
{
    /* A table that does not exist is named by a record, and gets no line in the report. */
    const bool known = reject->destination && strcmp(reject->reason, "no_table") != 0 &&
                       piece->tally_count < MOST_TALLIES;
    const char *table = known ? reject->destination : "";
    for (size_t i = 0; i < piece->tally_count; i++) {
        rh_reject_tally *tally = &piece->tallies[i];
        if (strcmp(tally->reason, reject->reason) == 0 && strcmp(tally->table, table) == 0) {
            tally->count++;
            return;
        }
    }
    char *example =
        rh_format("%s:%lu: %s%s%s", file, record->line, reject->column ? reject->column : "",
                  reject->column ? ": " : "", reject->error);
    *RH_PUSH(piece->tallies, piece->tally_count) =
        (rh_reject_tally){reject->reason, rh_arena_copy(&piece->arena, rh_str_of(table)).ptr,
                          rh_arena_copy(&piece->arena, rh_str_of(example)).ptr, 1};
    free(example);
}

static rh_status add_reject(rh_builder *builder, rh_stretch *stretch, const rh_record *record,
                            const rh_reject *reject)
{
    const rh_run *run = builder->run;
    rh_piece *piece = builder->piece;
    const rh_batch *batch = piece->batch;
    if (batch->recovered)
        return RH_OK; /* it was written when the batch was committed */
    const rh_reject_entry entry = {
        .record = record,
        .reject = reject,
        .file = stretch->file->row.name,
        .chosen_table = run->chosen_table,
        .time_ms = batch->row.load_ms,
        .original_bytes = stretch->fragment ? stretch->segment.length : 0,
    };
    const size_t start = piece->rejects.len;
    rh_reject_entry_write(&piece->rejects, &run->settings, &entry);
    if (run->settings.last_mismatch && reject->destination) {
        piece->last_mismatch.len = 0;
        rh_buf_add(&piece->last_mismatch, piece->rejects.data + start, piece->rejects.len - start);
    }
    tally_reject(piece, entry.file, record, reject);
    stretch->rejected++;
    /* A batch is condemned when the run is stopping or dropping input, which no limit may hinder;
     * or for the one record that the server refused, which has a destination. */
    if (batch->condemned && !batch->condemned->destination)
        return RH_OK;
    return ++builder->rejected < REJECTS_PER_CHECK ? RH_OK : check_reject_limit(builder);
}

static bool has_waited_enough(const rh_builder *builder, const rh_stretch *stretch)
{
    const int64_t now = builder->piece->batch->row.load_ms;
    const int64_t waited = stretch->held_since ? now - stretch->held_since : 0;
    return (double)waited >= builder->run->settings.pending_max_age * 1000;
}

static rh_status map_record(rh_builder *builder, rh_stretch *stretch, const rh_record *record,
                            uint32_t ordinal)
{
    const rh_batch *batch = builder->piece->batch;
    const uint32_t number = stretch->segment.first + ordinal;
    if (RH_UNLIKELY((number - batch->row.apart_first < batch->row.apart_count) != builder->apart)) {
        rh_mapper_flush(builder->mapper);
        builder->apart = !builder->apart;
    }
    rh_reject reject;
    switch (rh_mapper_add(builder->mapper, record, stretch->file->row.name, number, &reject,
                          &builder->err)) {
    case RH_MAPPED_ROW:
        stretch->rows++;
        return RH_OK;
    case RH_MAPPED_FILTERED:
        stretch->filtered++;
        rh_set_add(&stretch->filtered_set, ordinal);
        return RH_OK;
    case RH_MAPPED_HELD:
        if (has_waited_enough(builder, stretch))
            break;
        stretch->held++;
        rh_set_add(&stretch->held_set, ordinal);
        return RH_OK;
    case RH_MAPPED_REJECT:
        break;
    case RH_MAPPED_FAILURE:
        return builder->err.status;
    }
    return add_reject(builder, stretch, record, &reject);
}

/* The record that was just parsed, and those that can be had with it. */
static rh_status map_run(rh_builder *builder, rh_stretch *stretch, uint32_t *ordinal)
{
    rh_mapper *const mapper = builder->mapper;
    const rh_record *const records = builder->parsed;
    const size_t most = rh_mapper_wants_many(mapper) ? RH_MOST_RECORDS : RH_RUN_RECORDS;
    const uint32_t count =
        1 + (uint32_t)rh_parser_more(builder->parser, builder->parsed + 1, most - 1);
    const uint32_t first = *ordinal, first_number = stretch->segment.first + first;
    *ordinal += count;
    builder->seen += stretch->counted ? 0 : count;
    bool taken[RH_MOST_RECORDS];
    stretch->rows += rh_mapper_add_routed(mapper, records, count, first_number, taken);
    for (uint32_t at = 0; at < count;) {
        const size_t rows =
            rh_mapper_add_usual(mapper, records + at, count - at, first_number + at);
        stretch->rows += rows;
        if (!rows && !taken[at])
            RH_TRY(map_record(builder, stretch, &records[at], first + at));
        at += rows ? (uint32_t)rows : 1;
    }
    return RH_OK;
}

/* `only` is unpacked from the stretch's segment. Gives how many records were passed. */
static rh_status build_records(rh_builder *builder, rh_stretch *stretch, rh_numbers only,
                               uint32_t *count)
{
    const rh_batch *batch = builder->piece->batch;
    const bool in_runs = !only.count && !batch->condemned && !batch->row.apart_count;
    rh_record *const record = builder->parsed;
    rh_reject reject;
    for (size_t taken = 0; !only.count || taken < only.count;) {
        const rh_parsed parsed = rh_parser_next(builder->parser, record, &reject);
        if (parsed == RH_PARSED_END)
            break;
        if (parsed == RH_PARSED_RECORD && in_runs) {
            RH_TRY(map_run(builder, stretch, count));
            continue;
        }
        const uint32_t ordinal = (*count)++;
        if (only.count && only.items[taken] != ordinal)
            continue;
        taken++;
        builder->seen += !stretch->counted;
        if (parsed == RH_PARSED_FILTERED) {
            stretch->filtered++;
            rh_set_add(&stretch->filtered_set, ordinal);
        } else if (parsed == RH_PARSED_REJECT) {
            RH_TRY(add_reject(builder, stretch, record, &reject));
        } else if (batch->condemned) {
            RH_TRY(add_reject(builder, stretch, record, batch->condemned));
        } else {
            RH_TRY(map_record(builder, stretch, record, ordinal));
        }
    }
    return RH_OK;
}

static rh_status build_stretch(rh_builder *builder, rh_stretch *stretch, uint32_t *count)
{
    const rh_segment *segment = &stretch->segment;
    if (!stretch->text_length)
        return RH_OK;
    const rh_str text = {builder->piece->text.data + stretch->text_at, stretch->text_length};
    if (stretch->fragment) {
        const rh_record record = rh_framing_fragment(&segment->start, text);
        builder->seen++;
        return add_reject(builder, stretch, &record, stretch->fragment);
    }
    rh_parser_begin(builder->parser, &segment->start, text);
    const rh_numbers only = rh_set_unpack(rh_buf_str(&segment->only));
    const rh_status status = build_records(builder, stretch, only, count);
    free(only.items);
    return status;
}

static void ignore_finding(void *context, rh_finding_kind kind, rh_str subject, const char *example,
                           uint64_t count)
{
    (void)context, (void)kind, (void)subject, (void)example, (void)count;
}

static void collect_counts(rh_builder *builder, bool counted_before)
{
    rh_counters ignored = {0};
    rh_mapper_collect(builder->mapper, counted_before ? &ignored : &builder->piece->counters,
                      counted_before ? ignore_finding : rh_ledger_add_finding,
                      &builder->run->ledger);
}

static rh_status build_stretches(rh_builder *builder)
{
    rh_piece *piece = builder->piece;
    const bool numbered = piece->batch->derived || piece->batch->recovered;
    uint64_t next = 0;
    bool counted = false;
    RH_EACH_STRETCH (stretch, piece) {
        if (stretch->counted != counted)
            collect_counts(builder, counted);
        counted = stretch->counted;
        if (!numbered)
            stretch->segment.first = (piece->index << RH_PIECE_SHIFT) + (uint32_t)next;
        uint32_t count = 0;
        RH_TRY(build_stretch(builder, stretch, &count));
        if (!numbered)
            stretch->segment.count = count;
        next += count;
        if (next >> RH_PIECE_SHIFT)
            return rh_fail(
                &builder->err, RH_BAD_INPUT,
                "%s:%lu: over 16 million records in one value: lower limits.record_bytes",
                stretch->file->row.name, stretch->segment.start.line);
    }
    rh_mapper_flush(builder->mapper);
    collect_counts(builder, counted);
    return check_reject_limit(builder);
}

bool rh_build_piece(rh_builder *builder, rh_piece *piece)
{
    const rh_batch *batch = piece->batch;
    use_view(builder, batch->view, keep_block);
    builder->piece = piece;
    builder->apart = false;
    rh_dict_truncate(&builder->partitions, 0);
    rh_mapper_begin(builder->mapper, (rh_batch_id){batch->row.load_ms, batch->job->marker},
                    (uint64_t)batch->job->id);
    const rh_status status = build_stretches(builder);
    if (status != RH_OK)
        use_view(builder, NULL, NULL); /* with its half-filled blocks */
    piece->output_bytes += piece->rejects.len + piece->stretch_count * sizeof *piece->stretches;
    return rh_run_check(builder->run, status, &builder->err);
}

bool rh_build_batch(rh_run *run, rh_batch *batch)
{
    rh_builder *builder = rh_builder_new(run);
    bool built = true;
    RH_EACH_PIECE (piece, batch)
        built = built && rh_build_piece(builder, piece);
    rh_builder_free(builder);
    return built;
}
