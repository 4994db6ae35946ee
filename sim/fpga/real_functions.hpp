// The maths functions of OpenCL C that the C library lacks, or defines otherwise (OpenCL C 2.0, section 7.5.1).
#pragma once

#include <climits>
#include <cmath>
#include <numbers>

namespace triveni::fpga::reals {

template <typename Real>
Real over_pi(Real angle) {
  return angle / std::numbers::pi_v<Real>;
}

// The argument is reduced exactly, before it meets pi.
template <typename Real>
Real sinpi(Real x) {
  Real turn = std::remainder(x, Real{2});
  if (std::fabs(turn) > Real{0.5}) turn = std::copysign(Real{1}, turn) - turn;
  return turn == 0 ? std::copysign(Real{0}, x) : std::sin(turn * std::numbers::pi_v<Real>);
}

template <typename Real>
Real cospi(Real x) {
  return sinpi(Real{0.5} - std::fabs(std::remainder(x, Real{2})));
}

template <typename Real>
Real tanpi(Real x) {
  return sinpi(x) / cospi(x);
}

template <typename Real>
Real powr(Real x, Real y) {
  const bool undefined = (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  return x < 0 || undefined || std::isunordered(x, y) ? Real{NAN} : std::pow(std::fabs(x), y);
}

template <typename Real>
Real rootn(Real x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  const Real root = std::pow(std::fabs(x), Real{1} / n);
  return n % 2 == 0 ? root : std::copysign(root, x);
}

template <typename Real>
int ilogb(Real x) {
  return std::isnan(x) ? INT_MAX : std::ilogb(x);
}

template <typename Real>
struct WithInteger {
  Real value{};
  int integer = 0;
};

template <typename Real>
WithInteger<Real> frexp(Real x) {
  WithInteger<Real> parts;
  parts.value = std::frexp(x, &parts.integer);
  return parts;
}

// The plain lgamma would write the program's own `signgam`.
inline WithInteger<long double> lgamma(long double x) {
  WithInteger<long double> parts;
  parts.value = lgammal_r(x, &parts.integer);
  if (!std::isfinite(x) || (x <= 0 && x == std::floor(x))) parts.integer = 0;
  return parts;
}

// Seven bits of remquo's quotient, and its sign. The C library gives only three.
inline int low_quotient(long double x, long double y) {
  if (!std::isfinite(x) || !std::isfinite(y) || y == 0) return 0;
  const long double divisor = std::fabs(y);
  const long double dividend = std::fmod(std::fabs(x), 128 * divisor);
  const int quotient = static_cast<int>(std::lrint((dividend - std::remainder(dividend, divisor)) / divisor)) % 128;
  return std::signbit(x) == std::signbit(y) ? quotient : -quotient;
}

}  // namespace triveni::fpga::reals
