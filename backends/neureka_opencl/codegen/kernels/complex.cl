// Complex functions on C, a vector of two REALs whose x is the real part. TYPED appends REAL's name to a function's.

static inline C TYPED(cmul)(C a, C b) { return (C)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// Smith's method, which does not square the divisor.
static inline C TYPED(cdiv)(C a, C b) {
  if (b.x == 0 && b.y == 0) return a / fabs(b.x);
  if (fabs(b.x) >= fabs(b.y)) {
    const REAL ratio = b.y / b.x;
    return (C)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
  }
  const REAL ratio = b.x / b.y;
  return (C)(a.x * ratio + a.y, a.y * ratio - a.x) / (b.x * ratio + b.y);
}

static inline C TYPED(times_i)(C z) { return (C)(-z.y, z.x); }
static inline C TYPED(over_i)(C z) { return (C)(z.y, -z.x); }

static inline C TYPED(cexp)(C z) {
  if (z.y == 0) return (C)(exp(z.x), z.y);
  if (isinf(z.x) && !isfinite(z.y)) return z.x < 0 ? (C)0 : (C)(z.x, NAN);
  const REAL root = exp(z.x / 2);  // exp(z.x) itself may overflow although the result does not.
  return (C)(cos(z.y), sin(z.y)) * root * root;
}

static inline C TYPED(cexpm1)(C z) {
  if (z.y == 0) return (C)(z.x == 0 ? 0 : expm1(z.x), z.y);
  if (!(fabs(z.x) < 1)) return TYPED(cexp)(z) - (C)(1, 0);
  const REAL s = sin(z.y / 2);
  return (C)(expm1(z.x) * cos(z.y) - 2 * s * s, exp(z.x) * sin(z.y));
}

static inline C TYPED(clog)(C z) {
  const REAL size = hypot(z.x, z.y);
  return (C)(isinf(size) ? log(hypot(z.x / 2, z.y / 2)) + log((REAL)2) : log(size), atan2(z.y, z.x));
}

static inline C TYPED(clog1p)(C z) {
  if (!(hypot(z.x, z.y) < 0.5f)) return TYPED(clog)((C)(1 + z.x, z.y));
  return (C)(log1p(z.x * (2 + z.x) + z.y * z.y) / 2, atan2(z.y, 1 + z.x));
}

static inline C TYPED(clog2)(C z) { return TYPED(clog)(z) / log((REAL)2); }
static inline C TYPED(clog10)(C z) { return TYPED(clog)(z) / log((REAL)10); }

static inline C TYPED(cpow)(C a, C b) {
  if (b.y == 0 && b.x == 0) return (C)(1, 0);
  if (b.y == 0 && b.x == 1) return a;
  if (b.y == 0 && b.x == 2) return TYPED(cmul)(a, a);
  if (a.x == 0 && a.y == 0) return b.x > 0 ? (C)0 : (C)NAN;
  return TYPED(cexp)(TYPED(cmul)(b, TYPED(clog)(a)));
}

static inline C TYPED(csqrt)(C z) {
  if (isinf(z.y)) return (C)(INFINITY, z.y);
  if (z.x == 0 && z.y == 0) return (C)(0, z.y);
  const REAL scale = fabs(z.x) > 1 || fabs(z.y) > 1 ? 0.25f : 4.0f;
  const REAL larger = sqrt((fabs(z.x * scale) + hypot(z.x * scale, z.y * scale)) / 2) / sqrt(scale);
  const REAL smaller = fabs(z.y) / (2 * larger);
  return z.x >= 0 ? (C)(larger, copysign(smaller, z.y)) : (C)(smaller, copysign(larger, z.y));
}

// size * turn, except that a zero `size` (or an infinite one, if asked) wins over the NaN of an infinite angle.
static inline REAL TYPED(scaled)(REAL size, REAL turn, bool keeps_infinity) {
  return isnan(turn) && (size == 0 || (keeps_infinity && isinf(size))) ? size : turn == 0 ? turn * copysign((REAL)1, size) : size * turn;
}

static inline C TYPED(csinh)(C z) { return (C)(TYPED(scaled)(sinh(z.x), cos(z.y), isinf(z.x)), TYPED(scaled)(cosh(z.x), sin(z.y), false)); }
static inline C TYPED(ccosh)(C z) { return (C)(TYPED(scaled)(cosh(z.x), cos(z.y), isinf(z.x)), TYPED(scaled)(sinh(z.x), sin(z.y), false)); }

// This and the inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions".
static inline C TYPED(ctanh)(C z) {
  if (z.y == 0) return (C)(tanh(z.x), z.y);
  if (z.x == 0) return (C)(z.x, tan(z.y));
  if (isinf(z.x)) return copysign((C)(1, 0), z);
  if (fabs(z.x) > 20 && isfinite(z.y)) return (C)(sign(z.x), 4 * sin(z.y) * cos(z.y) * exp(-2 * fabs(z.x)));
  const REAL t = tan(z.y), s = sinh(z.x), secant2 = 1 + t * t;
  return (C)(secant2 * sqrt(1 + s * s) * s, t) / (1 + secant2 * s * s);
}

static inline C TYPED(csin)(C z) { return TYPED(over_i)(TYPED(csinh)(TYPED(times_i)(z))); }
static inline C TYPED(ccos)(C z) { return TYPED(ccosh)(TYPED(times_i)(z)); }
static inline C TYPED(ctan)(C z) { return TYPED(over_i)(TYPED(ctanh)(TYPED(times_i)(z))); }

// From here on, infinity included, the first term of an inverse function's series is exact to rounding.
static inline bool TYPED(is_far)(C z) { return hypot(z.x, z.y) > 1e9f; }
static inline C TYPED(log_of_twice)(C z) { return TYPED(clog)(z) + (C)(log((REAL)2), -0.0f); }

static inline C TYPED(casin)(C z) {
  if (z.x == 0) return (C)(z.x, asinh(z.y));
  if (TYPED(is_far)(z)) return copysign(TYPED(log_of_twice)(fabs(z.yx)).yx, z);
  const C below = TYPED(csqrt)((C)(1 - z.x, -z.y)), above = TYPED(csqrt)((C)(1 + z.x, z.y));
  return (C)(atan2(z.x, below.x * above.x - below.y * above.y), asinh(below.x * above.y - below.y * above.x));
}

static inline C TYPED(cacosh)(C z) {
  if (z.x == 0 && isnan(z.y)) return (C)(NAN, acos(z.x));
  if (TYPED(is_far)(z)) return TYPED(log_of_twice)(z);
  const C below = TYPED(csqrt)((C)(z.x - 1, z.y)), above = TYPED(csqrt)((C)(z.x + 1, z.y));
  return (C)(asinh(below.x * above.x + below.y * above.y), 2 * atan2(below.y, above.x));
}

static inline C TYPED(cacos)(C z) {
  const C w = TYPED(cacosh)(z);
  return (C)(fabs(w.y), copysign(w.x, -z.y));
}

static inline C TYPED(catanh)(C z) {
  if (z.x == 0) return (C)(z.x, atan(z.y));
  if (!TYPED(is_far)(z)) return (TYPED(clog1p)(z) - TYPED(clog1p)(-z)) / 2;
  const REAL size = hypot(z.x, z.y);
  const C inverse = isinf(size) ? copysign((C)0, z) : z / size / size;
  return (C)(inverse.x, isnan(z.y) ? z.y : copysign(acos((REAL)0), z.y) - inverse.y);
}

static inline C TYPED(casinh)(C z) { return TYPED(over_i)(TYPED(casin)(TYPED(times_i)(z))); }
static inline C TYPED(catan)(C z) { return TYPED(over_i)(TYPED(catanh)(TYPED(times_i)(z))); }
