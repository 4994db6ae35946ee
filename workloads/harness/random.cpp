#include "workloads/harness/random.hpp"

namespace workload {

std::vector<std::uint32_t> Random::words(std::size_t count) {
  std::vector<std::uint32_t> values(count);
  for (std::uint32_t& value : values) value = word();
  return values;
}

std::vector<float> Random::floats(std::size_t count, float low, float high) {
  std::vector<float> values(count);
  for (float& value : values) value = between(low, high);
  return values;
}

}  // namespace workload
