//! Gives a batch its own copy of its strings.
//!
//! A string is a view into a buffer of the index. DataFusion charges that whole buffer to each batch
//! that a sort or a join holds, so a few rows would use up the limit on memory. An Arrow stream would
//! carry it whole too.

use std::sync::Arc;

use datafusion::arrow::array::{
    Array, ArrayRef, AsArray, ListArray, RecordBatch, RecordBatchOptions,
};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::Result;

pub fn detached(batch: &RecordBatch) -> Result<RecordBatch> {
    let columns = batch.columns().iter().map(detached_column).collect();
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(batch.schema(), columns, &options)?)
}

pub(crate) fn detached_column(column: &ArrayRef) -> ArrayRef {
    match column.data_type() {
        DataType::Utf8View => {
            let texts = column.as_string_view();
            let held: usize = texts.data_buffers().iter().map(|it| it.capacity()).sum();
            let holds_more = held > texts.total_buffer_bytes_used();
            if holds_more { Arc::new(texts.gc()) } else { column.clone() }
        }
        DataType::List(_) => {
            let (field, offsets, values, nulls) = column.as_list::<i32>().clone().into_parts();
            Arc::new(ListArray::new(field, offsets, detached_column(&values), nulls))
        }
        _ => column.clone(),
    }
}

#[cfg(test)]
mod tests {
    use datafusion::arrow::array::{StringViewArray, UInt32Array};
    use datafusion::arrow::buffer::OffsetBuffer;
    use datafusion::arrow::compute::take_record_batch;
    use datafusion::arrow::datatypes::Field;

    use super::*;

    #[test]
    fn a_few_rows_hold_only_their_own_strings() {
        let texts = (0..10_000).map(|number| format!("{number:100}"));
        let texts: ArrayRef = Arc::new(StringViewArray::from_iter_values(texts));
        let item = Arc::new(Field::new_list_field(DataType::Utf8View, true));
        let lengths = OffsetBuffer::from_lengths(vec![1; texts.len()]);
        let lists = Arc::new(ListArray::new(item, lengths, texts.clone(), None));
        let all = RecordBatch::try_from_iter([("text", texts), ("list", lists as _)]).unwrap();
        let few = take_record_batch(&all, &UInt32Array::from(vec![7, 9_000])).unwrap();

        let own = detached(&few).unwrap();
        assert_eq!(own, few);
        assert!(own.get_array_memory_size() * 100 < few.get_array_memory_size());
    }
}
