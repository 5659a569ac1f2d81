// Matrix product for CPU runtimes. A work-item owns `rows` rows of one panel of the result. It packs that
// panel of b, DEPTH rows at a time, and keeps a tile of TILE_ROWS by TILE_VECTORS vectors in registers.

#define PANEL (TILE_VECTORS * WIDTH)
#define UNROLLED _Pragma("unroll")

kernel void matmul(
    global const T *a, long a_offset, global const T *b, long b_offset, global T *c, long c_offset,
    long m, long n, long depth, long a_batch, long a_row, long a_column, long b_batch, long b_row, long b_column,
    long rows)
{
  const long first_column = get_global_id(0) * PANEL, first_row = get_global_id(1) * rows;
  const long last_row = min(first_row + rows, m);
  const int columns = min((long)PANEL, n - first_column);
  a += a_offset + get_global_id(2) * a_batch;
  b += b_offset + get_global_id(2) * b_batch + first_column * b_column;
  c += c_offset + get_global_id(2) * m * n + first_column;

  VECTOR packed[DEPTH * TILE_VECTORS];
  T *packed_lanes = (T *)packed;
  for (long start = 0; start < depth; start += DEPTH) {
    const int count = min((long)DEPTH, depth - start);
    global const T *part = b + start * b_row;
    if (b_column == 1 && columns == PANEL) {
      for (int k = 0; k < count; k++)
        UNROLLED for (int v = 0; v < TILE_VECTORS; v++) packed[k * TILE_VECTORS + v] = LOAD(v, part + k * b_row);
    } else {
      if (columns < PANEL)
        for (int k = 0; k < count * TILE_VECTORS; k++) packed[k] = 0;
      for (int k0 = 0; k0 < count; k0 += 16)
        for (int j = 0; j < columns; j++)
          for (int k = k0; k < min(k0 + 16, count); k++) packed_lanes[k * PANEL + j] = part[k * b_row + j * b_column];
    }

    for (long row = first_row; row < last_row; row += TILE_ROWS) {
      global const T *lines[TILE_ROWS];
      VECTOR tile[TILE_ROWS][TILE_VECTORS];
      UNROLLED for (int i = 0; i < TILE_ROWS; i++) {
        lines[i] = a + min(row + i, m - 1) * a_row + start * a_column;
        UNROLLED for (int v = 0; v < TILE_VECTORS; v++) tile[i][v] = 0;
      }
      for (int k = 0; k < count; k++)
        UNROLLED for (int i = 0; i < TILE_ROWS; i++) {
          const VECTOR factor = lines[i][k * a_column];
          UNROLLED for (int v = 0; v < TILE_VECTORS; v++) tile[i][v] += factor * packed[k * TILE_VECTORS + v];
        }

      UNROLLED for (int i = 0; i < TILE_ROWS; i++) {
        if (row + i >= last_row) continue;
        global T *target = c + (row + i) * n;
        if (columns == PANEL) {
          UNROLLED for (int v = 0; v < TILE_VECTORS; v++) STORE(start ? tile[i][v] + LOAD(v, target) : tile[i][v], v, target);
        } else {
          T lanes[PANEL];
          UNROLLED for (int v = 0; v < TILE_VECTORS; v++) STORE(tile[i][v], v, lanes);
          for (int j = 0; j < columns; j++) target[j] = start ? target[j] + lanes[j] : lanes[j];
        }
      }
    }
  }
}
