// The search for one device's best parameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <vector>

namespace triveni::online {

// For each parameter, the position of a value in its list.
using Setting = std::vector<std::size_t>;

// Changes one parameter at a time, until no such change improves on the best setting.
class Search {
public:
  void add_parameter(std::size_t values) {
    sizes_.push_back(values);
    best_.push_back(0);
  }

  const Setting& best() const { return best_; }
  // The setting to measure next, if the search is not over.
  const std::optional<Setting>& trial() const { return trial_; }

  void start() {
    tried_ = {best_};
    parameter_ = 0;
    advance();
  }
  void stop() { trial_.reset(); }

  // Takes the trial's time over that of the best setting. Returns the factor by which the best has now improved.
  double observe(double ratio) {
    // A setting gets two runs, since its first may compile a kernel.
    if (!first_ratio_) {
      first_ratio_ = ratio;
      return 1;
    }
    ratio = std::min(ratio, *first_ratio_);
    const bool better = ratio < 1 - least_gain;
    if (better) best_ = *trial_;
    advance();
    return better ? ratio : 1;
  }

private:
  static constexpr double least_gain = 0.03;

  void advance() {
    first_ratio_.reset();
    for (std::size_t looked = 0; looked < sizes_.size(); ++looked, parameter_ = (parameter_ + 1) % sizes_.size()) {
      Setting next = best_;
      for (next[parameter_] = 0; next[parameter_] < sizes_[parameter_]; ++next[parameter_]) {
        if (!tried_.insert(next).second) continue;
        trial_ = next;
        return;
      }
    }
    stop();
  }

  std::vector<std::size_t> sizes_;
  Setting best_;
  std::optional<Setting> trial_;
  std::optional<double> first_ratio_;
  std::set<Setting> tried_;
  std::size_t parameter_ = 0;
};

}  // namespace triveni::online
