kernel void ENTRY(iota)(global T *result, long offset, long length, long share)
{
  const long first = get_global_id(0) * share;
  for (long k = first; k < min(first + share, length); k++) result[offset + k] = k;
}
