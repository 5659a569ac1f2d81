// Copies matrices from column-major to row-major order. Each group passes one tile
// through local memory, so that both the reads and the writes are coalesced.

kernel void ENTRY(transpose)(
    global const T *source, long source_offset, global T *target, long target_offset,
    long rows, long columns, long source_batch, long source_column, long target_batch, long target_row,
    long first_group)
{
  local T tile[SIDE][SIDE + 1];
  const long across = (columns + SIDE - 1) / SIDE, down = (rows + SIDE - 1) / SIDE;
  const long group = first_group + get_group_id(0);
  const long first_column = group % across * SIDE, first_row = group / across % down * SIDE;
  source += source_offset + group / across / down * source_batch;
  target += target_offset + group / across / down * target_batch;
  for (int at = get_local_id(0); at < SIDE * SIDE; at += get_local_size(0)) {
    const long row = first_row + at % SIDE, column = first_column + at / SIDE;
    if (row < rows && column < columns) tile[at % SIDE][at / SIDE] = source[column * source_column + row];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int at = get_local_id(0); at < SIDE * SIDE; at += get_local_size(0)) {
    const long row = first_row + at / SIDE, column = first_column + at % SIDE;
    if (row < rows && column < columns) target[row * target_row + column] = tile[at / SIDE][at % SIDE];
  }
}
