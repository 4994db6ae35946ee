// The GPU's library calls __ocml_NAME_f32 or _f64 for each scalar maths function. Where the fabric has an operator of
// that name, the back end uses it. These are the functions that take several operators.

#define OPERATOR __attribute__((const))

#define COMPOUNDS(T, suffix)                                  \
  OPERATOR T __ocml_frexp_fraction_##suffix(T x);             \
  OPERATOR int __ocml_frexp_exponent_##suffix(T x);           \
  OPERATOR int __ocml_lgamma_sign_##suffix(T x);              \
  OPERATOR int __ocml_remquo_quotient_##suffix(T x, T y);     \
  T __ocml_mad_##suffix(T a, T b, T c) { return a * b + c; }  \
  T __ocml_sincos_##suffix(T x, private T* cosine) {          \
    *cosine = cos(x);                                         \
    return sin(x);                                            \
  }                                                           \
  T __ocml_frexp_##suffix(T x, private int* exponent) {       \
    *exponent = __ocml_frexp_exponent_##suffix(x);            \
    return __ocml_frexp_fraction_##suffix(x);                 \
  }                                                           \
  T __ocml_lgamma_r_##suffix(T x, private int* sign) {        \
    *sign = __ocml_lgamma_sign_##suffix(x);                   \
    return lgamma(x);                                         \
  }                                                           \
  T __ocml_remquo_##suffix(T x, T y, private int* quotient) { \
    *quotient = __ocml_remquo_quotient_##suffix(x, y);        \
    return remainder(x, y);                                   \
  }                                                           \
  T __ocml_fract_##suffix(T x, private T* whole) {            \
    const T below_one = nextafter((T)1, (T)0);                \
    const T part = x - (*whole = floor(x));                   \
    if (isinf(x) || x == 0) return copysign((T)0, x);         \
    return part > below_one ? below_one : part;               \
  }

COMPOUNDS(float, f32)
COMPOUNDS(double, f64)

float2 __ocml_mad_2f32(float2 a, float2 b, float2 c) { return a * b + c; }
float2 __ocml_fma_2f32(float2 a, float2 b, float2 c) { return __builtin_elementwise_fma(a, b, c); }
float __ockl_median3_f32(float x, float least, float most) { return fmin(fmax(x, least), most); }
int __ockl_median3_i32(int x, int least, int most) { return min(max(x, least), most); }
uint __ockl_median3_u32(uint x, uint least, uint most) { return min(max(x, least), most); }

// The fabric has one precision of each operator.
#define QUICK_UNARY(T, name)                      \
  BUILT_IN T half_##name(T x) { return name(x); } \
  BUILT_IN T native_##name(T x) { return name(x); }
#define QUICK_FORMS(T, prefix)                           \
  BUILT_IN T prefix##_recip(T x) { return 1 / x; }       \
  BUILT_IN T prefix##_divide(T x, T y) { return x / y; } \
  BUILT_IN T prefix##_powr(T x, T y) { return powr(x, y); }
// clang-format off
#define QUICK(T) \
  QUICK_UNARY(T, sin) QUICK_UNARY(T, cos) QUICK_UNARY(T, tan) QUICK_UNARY(T, sqrt) QUICK_UNARY(T, rsqrt) \
  QUICK_UNARY(T, exp) QUICK_UNARY(T, exp2) QUICK_UNARY(T, exp10) QUICK_UNARY(T, log) QUICK_UNARY(T, log2) \
  QUICK_UNARY(T, log10) QUICK_FORMS(T, half) QUICK_FORMS(T, native)
// clang-format on

FOR_WIDTHS(QUICK, float)

// The fabric's conversions saturate by themselves.
OPERATOR int __ocml_to_signed_f32(float x);
OPERATOR uint __ocml_to_unsigned_f32(float x);
BUILT_IN int convert_int(float x) { return __ocml_to_signed_f32(x); }
BUILT_IN uint convert_uint(float x) { return __ocml_to_unsigned_f32(x); }

// The settings that the GPU's libraries read.
constant bool __oclc_finite_only_opt = false;
constant bool __oclc_unsafe_math_opt = false;
constant bool __oclc_daz_opt = false;
constant int __oclc_ISA_version = 7000;
