// The order of elements, read from their bits. T is an unsigned type of the elements' size.
// Keys compare as the elements do, with NaN as the largest and the two zeros equal.

#define key_of PRIVATE(key_of)
#define SIGN ((T)((T)1 << (8 * sizeof(T) - 1)))

static inline T key_of(T bits) {
#if KIND == 'f'
  const T size = bits & (T)~SIGN, negative = (T)0 - (bits >> (8 * sizeof(T) - 1));
  const T key = (T)(SIGN + ((size ^ negative) - negative)) | (T)((T)0 - (size > INFINITE_BITS));
#else
  const T key = KIND == 'i' ? bits ^ SIGN : bits;
#endif
  return DESCENDING ? ~key : key;
}
