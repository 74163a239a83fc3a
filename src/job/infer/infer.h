/* From a sample to a table's columns. */
#pragma once

#include "job/infer/sample.h"
#include "schema/ddl.h"

/* Adds a column for each field that deserves one and each that --map names, and tells the table
 * which field is the event time. */
void rh_infer_columns(rh_design *design, const rh_sample *sample);
