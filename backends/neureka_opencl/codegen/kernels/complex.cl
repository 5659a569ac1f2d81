// Complex functions on vectors of two: x is the real part.

#define C REAL2

static inline C cmul_REAL(C a, C b) { return (C)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// Smith's method, which does not square the divisor.
static inline C cdiv_REAL(C a, C b) {
  if (b.x == 0 && b.y == 0) return a / fabs(b.x);
  if (fabs(b.x) >= fabs(b.y)) {
    const REAL ratio = b.y / b.x;
    return (C)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
  }
  const REAL ratio = b.x / b.y;
  return (C)(a.x * ratio + a.y, a.y * ratio - a.x) / (b.x * ratio + b.y);
}

static inline C times_i_REAL(C z) { return (C)(-z.y, z.x); }
static inline C over_i_REAL(C z) { return (C)(z.y, -z.x); }

static inline C cexp_REAL(C z) {
  if (z.y == 0) return (C)(exp(z.x), z.y);
  if (isinf(z.x) && !isfinite(z.y)) return z.x < 0 ? (C)0 : (C)(z.x, NAN);
  const REAL root = exp(z.x / 2);  // The whole power may overflow where its products do not.
  return (C)(cos(z.y), sin(z.y)) * root * root;
}

static inline C cexpm1_REAL(C z) {
  if (z.y == 0) return (C)(z.x == 0 ? 0 : expm1(z.x), z.y);
  if (!(fabs(z.x) < 1)) return cexp_REAL(z) - (C)(1, 0);
  const REAL s = sin(z.y / 2);
  return (C)(expm1(z.x) * cos(z.y) - 2 * s * s, exp(z.x) * sin(z.y));
}

static inline C clog_REAL(C z) {
  const REAL size = hypot(z.x, z.y);
  return (C)(isinf(size) ? log(hypot(z.x / 2, z.y / 2)) + log((REAL)2) : log(size), atan2(z.y, z.x));
}

static inline C clog1p_REAL(C z) {
  if (!(hypot(z.x, z.y) < 0.5f)) return clog_REAL((C)(1 + z.x, z.y));
  return (C)(log1p(z.x * (2 + z.x) + z.y * z.y) / 2, atan2(z.y, 1 + z.x));
}

static inline C clog2_REAL(C z) { return clog_REAL(z) / log((REAL)2); }
static inline C clog10_REAL(C z) { return clog_REAL(z) / log((REAL)10); }

static inline C cpow_REAL(C a, C b) {
  if (b.y == 0 && b.x == 0) return (C)(1, 0);
  if (b.y == 0 && b.x == 1) return a;
  if (b.y == 0 && b.x == 2) return cmul_REAL(a, a);
  if (a.x == 0 && a.y == 0) return b.x > 0 ? (C)0 : (C)NAN;
  return cexp_REAL(cmul_REAL(b, clog_REAL(a)));
}

static inline C csqrt_REAL(C z) {
  if (isinf(z.y)) return (C)(INFINITY, z.y);
  if (z.x == 0 && z.y == 0) return (C)(0, z.y);
  const REAL scale = fabs(z.x) > 1 || fabs(z.y) > 1 ? 0.25f : 4.0f;
  const REAL larger = sqrt((fabs(z.x * scale) + hypot(z.x * scale, z.y * scale)) / 2) / sqrt(scale);
  const REAL smaller = fabs(z.y) / (2 * larger);
  return z.x >= 0 ? (C)(larger, copysign(smaller, z.y)) : (C)(smaller, copysign(larger, z.y));
}

// A product in which a zero or an infinite `size` outweighs the NaN that an infinite angle gives.
static inline REAL scaled_REAL(REAL size, REAL turn, bool keeps_infinity) {
  return isnan(turn) && (size == 0 || (keeps_infinity && isinf(size))) ? size : turn == 0 ? turn * copysign((REAL)1, size) : size * turn;
}

static inline C csinh_REAL(C z) { return (C)(scaled_REAL(sinh(z.x), cos(z.y), isinf(z.x)), scaled_REAL(cosh(z.x), sin(z.y), false)); }
static inline C ccosh_REAL(C z) { return (C)(scaled_REAL(cosh(z.x), cos(z.y), isinf(z.x)), scaled_REAL(sinh(z.x), sin(z.y), false)); }

// This and the inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions".
static inline C ctanh_REAL(C z) {
  if (z.y == 0) return (C)(tanh(z.x), z.y);
  if (z.x == 0) return (C)(z.x, tan(z.y));
  if (isinf(z.x)) return copysign((C)(1, 0), z);
  if (fabs(z.x) > 20 && isfinite(z.y)) return (C)(sign(z.x), 4 * sin(z.y) * cos(z.y) * exp(-2 * fabs(z.x)));
  const REAL t = tan(z.y), s = sinh(z.x), secant2 = 1 + t * t;
  return (C)(secant2 * sqrt(1 + s * s) * s, t) / (1 + secant2 * s * s);
}

static inline C csin_REAL(C z) { return over_i_REAL(csinh_REAL(times_i_REAL(z))); }
static inline C ccos_REAL(C z) { return ccosh_REAL(times_i_REAL(z)); }
static inline C ctan_REAL(C z) { return over_i_REAL(ctanh_REAL(times_i_REAL(z))); }

// From here on, infinity included, the first term of an inverse function's series is exact to rounding.
static inline bool is_far_REAL(C z) { return hypot(z.x, z.y) > 1e9f; }
static inline C log_of_twice_REAL(C z) { return clog_REAL(z) + (C)(log((REAL)2), -0.0f); }

static inline C casin_REAL(C z) {
  if (z.x == 0) return (C)(z.x, asinh(z.y));
  if (is_far_REAL(z)) return copysign(log_of_twice_REAL(fabs(z.yx)).yx, z);
  const C below = csqrt_REAL((C)(1 - z.x, -z.y)), above = csqrt_REAL((C)(1 + z.x, z.y));
  return (C)(atan2(z.x, below.x * above.x - below.y * above.y), asinh(below.x * above.y - below.y * above.x));
}

static inline C cacosh_REAL(C z) {
  if (z.x == 0 && isnan(z.y)) return (C)(NAN, acos(z.x));
  if (is_far_REAL(z)) return log_of_twice_REAL(z);
  const C below = csqrt_REAL((C)(z.x - 1, z.y)), above = csqrt_REAL((C)(z.x + 1, z.y));
  return (C)(asinh(below.x * above.x + below.y * above.y), 2 * atan2(below.y, above.x));
}

static inline C cacos_REAL(C z) {
  const C w = cacosh_REAL(z);
  return (C)(fabs(w.y), copysign(w.x, -z.y));
}

static inline C catanh_REAL(C z) {
  if (z.x == 0) return (C)(z.x, atan(z.y));
  if (!is_far_REAL(z)) return (clog1p_REAL(z) - clog1p_REAL(-z)) / 2;
  const REAL size = hypot(z.x, z.y);
  const C inverse = isinf(size) ? copysign((C)0, z) : z / size / size;
  return (C)(inverse.x, isnan(z.y) ? z.y : copysign(acos((REAL)0), z.y) - inverse.y);
}

static inline C casinh_REAL(C z) { return over_i_REAL(casin_REAL(times_i_REAL(z))); }
static inline C catan_REAL(C z) { return over_i_REAL(catanh_REAL(times_i_REAL(z))); }

#undef C
