// Work in a row, such as a kernel's launches or a grid's work-groups, of which only samples are timed. The rest is
// estimated by joining the samples' rates, in time for each unit of work, with straight lines.
#pragma once

#include <cstddef>
#include <vector>

namespace triveni::driver {

// Student's t for an interval of 95% confidence.
double t_95(std::size_t degrees_of_freedom);

class Series {
public:
  struct Sample {
    double position = 0;
    double work = 0;
    double rate = 0;
    double weight = 0;  // the untimed work that it stands for
  };

  struct Spread {
    double standard_error = 0;
    std::size_t degrees_of_freedom = 0;

    double half_width() const { return degrees_of_freedom == 0 ? 0 : standard_error * t_95(degrees_of_freedom); }
  };

  // Positions must grow, and the first must be a sample's.
  void add_sample(double position, double work, double time);
  // Returns a guess at its time. The next sample corrects that in total().
  double add_untimed(double position, double work);

  const std::vector<Sample>& samples() const { return samples_; }
  // Of the untimed work.
  double total() const { return settled_ + guessed_; }
  Spread spread() const;

private:
  Spread spread_around_mean() const;
  Spread spread_around_neighbours() const;

  std::vector<Sample> samples_;
  double slope_ = 0;    // of the rate, if the samples show a trend
  double settled_ = 0;  // the time of the work before the last sample
  // The work after it, the sum of its positions, and the guesses.
  double open_work_ = 0;
  double open_moment_ = 0;
  double guessed_ = 0;
};

}  // namespace triveni::driver
