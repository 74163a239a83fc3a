#include "job/build/body.h"

rh_body_writer rh_body_writer_open(rh_run *run)
{
    const bool asked_for = run->settings.compress == RH_COMPRESS_ZSTD;
    return (rh_body_writer){.run = run,
                            .compressor = run->compress ? rh_compressor_new(asked_for) : NULL};
}

void rh_body_writer_close(rh_body_writer *writer)
{
    rh_compressor_free(writer->compressor);
    rh_buf_free(&writer->compressed);
}

rh_str rh_body_encode(rh_body_writer *writer, rh_str plain)
{
    if (!writer->compressor || !plain.len)
        return plain;
    writer->compressed.len = 0;
    rh_compress(writer->compressor, plain, &writer->compressed);
    return rh_buf_str(&writer->compressed);
}

size_t rh_body_add(rh_body_writer *writer, rh_slabs *slabs, rh_str plain, rh_body *body)
{
    rh_str rest = rh_body_encode(writer, plain);
    const size_t size = rest.len;
    while (rest.len)
        *RH_PUSH(body->slices, body->count) = rh_slabs_store(&writer->run->slabs, slabs, &rest);
    return size;
}

typedef struct {
    rh_body_writer writer;
    rh_shipment *shipment;
} merging;

static void take_merged(void *context, rh_buf *plain)
{
    merging *m = context;
    m->shipment->batch->merged_bytes +=
        rh_body_add(&m->writer, &m->shipment->slabs, rh_buf_str(plain), &m->shipment->body);
    plain->len = 0;
}

static void borrow_frozen(void *context, rh_str bytes, const rh_gather *gather)
{
    rh_shipment *shipment = ((merging *)context)->shipment;
    if (gather)
        *RH_PUSH(shipment->gathered, shipment->gathered_count) =
            (rh_gathered_slice){shipment->body.count, gather};
    *RH_PUSH(shipment->body.slices, shipment->body.count) = bytes;
    shipment->batch->lent = true;
}

/* Slabs are used again, and so spare the faults of fresh pages. */
static void *make_room(void *context, size_t size)
{
    const merging *m = context;
    void *room = rh_slabs_take(&m->writer.run->slabs, &m->shipment->slabs, size);
    return room ? room : rh_arena_alloc(&m->shipment->arena, size);
}

static rh_str gather_slice(const void *context, size_t slice, size_t *row, rh_buf *out)
{
    const rh_gathered_slice *gathered = ((const rh_shipment *)context)->gathered;
    while (gathered->slice != slice)
        gathered++;
    return rh_gather_some(gathered->gather, row, out);
}

rh_slice_maker rh_shipment_slice_maker(const rh_shipment *shipment)
{
    return (rh_slice_maker){gather_slice, shipment};
}

bool rh_shipment_merge(rh_run *run, rh_shipment *shipment)
{
    if (!shipment->frozen)
        return false;
    merging m = {rh_body_writer_open(run), shipment};
    /* In the search for refused rows, a row's number must lead back to its record. */
    const bool searching = shipment->batch->row.apart_count;
    rh_wire_write_merged(
        shipment->frozen, shipment->frozen_count,
        searching ? (rh_sort_key){0} : shipment->form->sort_key,
        (rh_drain){take_merged, run->compress ? NULL : borrow_frozen, make_room, &m});
    rh_body_writer_close(&m.writer);
    free(shipment->frozen);
    shipment->frozen = NULL;
    /* A recovered batch packs its shipments one at a time, so more may follow. */
    rh_batch *batch = shipment->batch;
    if (--batch->unmerged || batch->recovered)
        return false;
    if (!batch->lent)
        rh_slabs_release(&run->slabs, &batch->frozen_slabs);
    return true;
}
