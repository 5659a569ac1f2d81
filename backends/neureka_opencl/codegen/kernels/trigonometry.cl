// Sine and cosine of 16 floats. For angles below 8192 these are faster than PoCL's, and within 2.5 ulp.
// The runtimes' own exp, log and tanh are as fast as such polynomials, so those are used as they are.

#define shifted_sine PRIVATE(shifted_sine)
#define any_lane PRIVATE(any_lane)
#define quick_sin PRIVATE(quick_sin)
#define quick_cos PRIVATE(quick_cos)
#define MAD(a, b, c) mad(a, (float16)(b), (float16)(c))

// sin(x + quarters * pi / 2)
static inline float16 shifted_sine(float16 x, int quarters) {
  const float16 turns = x * M_2_PI_F + 0x1.8p23f - 0x1.8p23f;  // Rounded to an integer.
  // pi / 2 in pieces of 11 bits, whose products with `turns` are exact.
  const float16 near = MAD(turns, -0x1.fb4p-12f, MAD(turns, -0x1.92p+0f, x));
  const float16 r = MAD(turns, -0x1.68c234p-39f, MAD(turns, -0x1.444p-24f, near));
  const float16 s = r * r;
  const float16 odd = MAD(s, MAD(s, MAD(s, 1.0f / 362880, -1.0f / 5040), 1.0f / 120), -1.0f / 6);
  const float16 even = MAD(s, MAD(s, MAD(s, -1.0f / 3628800, 1.0f / 40320), -1.0f / 720), 1.0f / 24);
  const float16 sine = MAD(r * s, odd, r), cosine = MAD(s, MAD(s, even, -0.5f), 1.0f);
  const int16 quadrant = convert_int16(turns) + quarters;
  return as_float16(as_int16((quadrant & 1) != 0 ? cosine : sine) ^ ((quadrant & 2) << 30));
}

// PoCL's `any` looks at one lane after another.
static inline bool any_lane(int16 mask) {
  const long4 folded = as_long4(mask.lo | mask.hi);
  return (folded.x | folded.y | folded.z | folded.w) != 0;
}

// A lane's value does not depend on its neighbours, so it is the same in every kernel.
static inline float16 quick_sin(float16 x) {
  const int16 is_far = !(fabs(x) < 8192.0f);
  const float16 near = x == 0.0f ? x : shifted_sine(x, 0);
  return any_lane(is_far) ? select(near, sin(x), is_far) : near;
}

static inline float16 quick_cos(float16 x) {
  const int16 is_far = !(fabs(x) < 8192.0f);
  const float16 near = shifted_sine(x, 1);
  return any_lane(is_far) ? select(near, cos(x), is_far) : near;
}
