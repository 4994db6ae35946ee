#include "sim/driver/focus/plan.hpp"

#include <xxhash.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace triveni::driver {
namespace {

using Members = std::vector<const Survey::Launch*>;

std::string key_of(const Survey::Launch& launch, const std::vector<std::size_t>& traits) {
  std::string key(1, static_cast<char>(launch.freedom));
  for (const std::size_t trait : traits) key += launch.traits[trait];
  return key;
}

// Each stratum needs its own samples, so only traits with few values tell them apart. Those with the fewest come
// first: an argument that makes a rare launch much longer is one of them. The shape counts for more than arguments.
std::vector<std::size_t> telling_traits(const Members& members, double share) {
  const auto most_strata = std::max<std::size_t>(4, share * members.size() / 8);
  std::vector<std::pair<char, std::size_t>> candidates;  // the highest value, and the trait
  for (std::size_t trait = 0; trait < members.front()->traits.size(); ++trait) {
    char highest = 0;
    for (const Survey::Launch* launch : members) highest = std::max(highest, launch->traits[trait]);
    if (highest > 0 && highest < Survey::many) candidates.emplace_back(trait == 0 ? 0 : highest, trait);
  }
  std::ranges::sort(candidates);
  std::vector<std::size_t> traits;
  std::size_t strata = 1;
  for (const auto& [highest, trait] : candidates) {
    traits.push_back(trait);
    std::set<std::string> keys;
    for (const Survey::Launch* launch : members) keys.insert(key_of(*launch, traits));
    if (keys.size() <= std::max({strata, most_strata, trait == 0 ? members.size() / 8 : 0})) {
      strata = keys.size();
    } else {
      traits.pop_back();
    }
  }
  return traits;
}

// The first two launches, and one from the middle half of each of some equal blocks. Strata of one size get the same
// places, so that the samples of a loop's kernels warm each other up.
void place_samples(Plan::Stratum& stratum, double share) {
  constexpr std::uint64_t fewest_blocks = 3;
  constexpr std::uint64_t most_blocks = 1000;
  const std::uint64_t first = std::min<std::uint64_t>(2, stratum.launches);
  const std::uint64_t rest = stratum.launches - first;
  // Each takes another launch to warm up.
  const auto blocks = std::min(rest, std::clamp<std::uint64_t>(share * rest / 2, fewest_blocks, most_blocks));
  stratum.samples.resize(first);
  std::iota(stratum.samples.begin(), stratum.samples.end(), 0);
  for (std::uint64_t block = 0; block < blocks; ++block) {
    const std::uint64_t start = block * rest / blocks;
    const std::uint64_t size = (block + 1) * rest / blocks - start;
    stratum.samples.push_back(first + start + static_cast<std::uint64_t>(size * (0.25 + jitter(rest, block) / 2)));
  }
  stratum.share = share * stratum.launches / (1 + blocks);
}

// Skipping leaves the caches as they are, so the launch before a sample is enough. Functional launches empty them, and
// then it takes a round of the program's loop.
void place_warm_ups(Plan& plan) {
  const std::size_t most = std::ranges::any_of(plan.strata, &Plan::Stratum::must_execute) ? 4 : 1;
  std::vector<std::uint64_t> seen(plan.strata.size());
  for (std::size_t index = 0; index < plan.launches.size(); ++index) {
    const std::uint32_t stratum = plan.launches[index].stratum;
    if (!std::ranges::binary_search(plan.strata[stratum].samples, seen[stratum]++)) continue;
    for (std::size_t back = 1; back <= std::min(most, index); ++back) {
      Plan::Launch& earlier = plan.launches[index - back];
      if (!earlier.warms_up) earlier.warms_up = stratum;
      if (plan.strata[earlier.stratum].kernel.name == plan.strata[stratum].kernel.name) break;
    }
  }
}

}  // namespace

double jitter(std::uint64_t series, std::uint64_t index) {
  return static_cast<double>(XXH3_64bits_withSeed(&index, sizeof index, series) >> 11) * 0x1p-53;
}

Plan make_plan(const Survey& survey, double share) {
  std::map<std::uint32_t, Members> by_kernel;
  for (const Survey::Launch& launch : survey.launches) {
    if (launch.freedom != Survey::Freedom::none) by_kernel[launch.kernel].push_back(&launch);
  }
  std::map<std::uint32_t, std::vector<std::size_t>> traits;
  for (const auto& [kernel, members] : by_kernel) traits[kernel] = telling_traits(members, share);

  Plan plan{share};
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> numbers;
  for (const Survey::Launch& launch : survey.launches) {
    if (launch.freedom == Survey::Freedom::none) continue;
    const auto [number, is_new] =
        numbers.try_emplace({launch.kernel, key_of(launch, traits[launch.kernel])}, plan.strata.size());
    if (is_new) plan.strata.push_back({survey.kernels[launch.kernel], launch.freedom == Survey::Freedom::execute});
    ++plan.strata[number->second].launches;
    plan.launches.push_back({launch.command, number->second});
  }
  for (Plan::Stratum& stratum : plan.strata) place_samples(stratum, share);

  place_warm_ups(plan);
  return plan;
}

}  // namespace triveni::driver
