#include "job/build/batch.h"

rh_batch *rh_batch_new(rh_run *run)
{
    rh_batch *batch = rh_alloc(1, sizeof *batch);
    batch->row.load_ms = rh_run_next_load_time(run);
    batch->job = &run->job;
    batch->view = rh_run_view(run);
    return batch;
}

rh_piece *rh_batch_add_piece(rh_batch *batch, uint32_t index)
{
    rh_piece *piece = batch->pieces[index] = rh_alloc(1, sizeof *piece);
    piece->batch = batch;
    piece->index = index;
    batch->piece_count = index + 1;
    return piece;
}

static void free_piece(rh_piece *piece, bool with_text)
{
    RH_EACH_STRETCH (stretch, piece) {
        rh_buf_free(&stretch->segment.only);
        rh_buf_free(&stretch->pendings);
        rh_buf_free(&stretch->filtered_set.packed);
        rh_buf_free(&stretch->held_set.packed);
    }
    if (with_text)
        rh_buf_free(&piece->text);
    rh_buf_free(&piece->rejects);
    rh_buf_free(&piece->last_mismatch);
    rh_arena_free(&piece->arena);
    free(piece->stretches);
    for (size_t i = 0; i < piece->block_count; i++)
        free(piece->blocks[i].body.slices);
    free(piece->blocks);
    free(piece->tallies);
    free(piece);
}

void rh_batch_free(rh_run *run, rh_batch *batch)
{
    RH_EACH_PIECE (piece, batch)
        free_piece(piece, !batch->derived);
    for (size_t i = 0; i < batch->shipment_count; i++) {
        rh_slabs_release(&run->slabs, &batch->shipments[i].slabs);
        rh_arena_free(&batch->shipments[i].arena);
        free(batch->shipments[i].gathered);
        free(batch->shipments[i].frozen);
        free(batch->shipments[i].body.slices);
    }
    free(batch->shipments);
    rh_slabs_release(&run->slabs, &batch->slabs);
    rh_slabs_release(&run->slabs, &batch->frozen_slabs);
    rh_arena_free(&batch->arena);
    rh_view_release(batch->view);
    free(batch);
}

static void derive_stretch(rh_batch *batch, const rh_piece *parent, const rh_stretch *source,
                           rh_buf only)
{
    rh_piece *piece = batch->pieces[parent->index];
    if (!piece)
        piece = rh_batch_add_piece(batch, parent->index);
    piece->text = parent->text;
    rh_stretch *stretch = RH_PUSH(piece->stretches, piece->stretch_count);
    *stretch = (rh_stretch){.segment = source->segment,
                            .file = source->file,
                            .text_at = source->text_at,
                            .text_length = source->text_length,
                            .fragment = source->fragment,
                            .counted = true};
    stretch->segment.only = only;
}

rh_batch *rh_batch_derive(rh_run *run, const rh_batch *parent, const rh_numbers *records,
                          bool once_only)
{
    rh_batch *batch = rh_batch_new(run);
    batch->retained = batch->derived = true;
    RH_EACH_PIECE (piece, parent) {
        RH_EACH_STRETCH (stretch, piece) {
            const rh_segment *segment = &stretch->segment;
            if (once_only && !stretch->file->once)
                continue;
            rh_buf only = {0};
            if (records)
                only = rh_numbers_pack(
                    rh_numbers_between(*records, segment->first, segment->first + segment->count),
                    segment->first);
            if (only.len || !records)
                derive_stretch(batch, piece, stretch, only);
        }
    }
    return batch;
}

rh_stretch *rh_batch_stretch_of(const rh_batch *batch, uint32_t record)
{
    const rh_piece *piece = batch->pieces[record >> RH_PIECE_SHIFT];
    size_t low = 0;
    for (size_t high = piece->stretch_count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (piece->stretches[middle].segment.first <= record)
            low = middle;
        else
            high = middle;
    }
    return &piece->stretches[low];
}
