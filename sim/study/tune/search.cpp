#include "sim/study/tune/search.hpp"

#include <algorithm>
#include <random>

#include "sim/study/batch/process.hpp"

namespace triveni::tune {
namespace {

constexpr std::size_t default_budget = 100;
constexpr std::size_t largest_batch = 1000;
constexpr int most_barren_generations = 200;

class Searcher {
public:
  Searcher(const Search& search, const Candidates& candidates)
      : search_(search), candidates_(candidates), taken_(candidates.size()), random_(search.seed) {}

  std::size_t batch_size() const {
    if (search_.strategy != Strategy::evolutionary && !search_.seconds) return largest_batch;
    return search_.generation * (parents_.empty() ? 2 : 1);
  }

  // At least `count` candidates are still untried.
  std::vector<Choice> propose(std::size_t count) {
    std::vector<Choice> batch;
    if (search_.strategy == Strategy::evolutionary && parents_.size() > 1) add_children(count, batch);
    while (batch.size() < count) {
      take(search_.strategy == Strategy::exhaustive ? next_++ : random_() % candidates_.size(), batch);
    }
    return batch;
  }

  // The best trials so far are the parents of the next generation.
  void learn(const std::vector<Trial>& trials) {
    if (search_.strategy != Strategy::evolutionary) return;
    std::vector<Trial> pool = std::move(parents_);
    std::ranges::copy_if(trials, std::back_inserter(pool),
                         [](const Trial& trial) { return trial.verdict == Verdict::correct; });
    std::vector<Scores> scores(pool.size());
    std::ranges::transform(pool, scores.begin(), &Trial::scores);
    parents_.clear();
    for (const std::size_t place : order_of_merit(scores)) {
      const std::size_t room = std::max<std::size_t>(search_.generation, 2) * scores[place].size();
      if (parents_.size() < room) parents_.push_back(pool[place]);
    }
  }

private:
  void take(std::size_t number, std::vector<Choice>& batch) {
    if (!taken_[number]) batch.push_back(candidates_.at(number));
    taken_[number] = true;
  }

  // A child that breaks a condition, or has been tried, costs nothing.
  void add_children(std::size_t count, std::vector<Choice>& batch) {
    std::vector<Choice> genes(parents_.size());
    std::ranges::transform(parents_, genes.begin(), &Trial::choice);
    for (int generation = 0; generation < most_barren_generations && batch.size() < count; ++generation) {
      for (const Choice& child : breed(genes, candidates_.counts(), static_cast<unsigned>(random_()))) {
        if (const auto number = candidates_.number_of(child); number && batch.size() < count) take(*number, batch);
      }
    }
  }

  const Search& search_;
  const Candidates& candidates_;
  std::vector<bool> taken_;
  std::mt19937_64 random_;
  std::size_t next_ = 0;
  std::vector<Trial> parents_;
};

}  // namespace

std::size_t budget_of(const Search& search, const Candidates& candidates) {
  const bool is_unbounded = search.strategy == Strategy::exhaustive || search.fraction || search.seconds;
  std::size_t budget =
      std::min(candidates.size(), search.count.value_or(is_unbounded ? candidates.size() : default_budget));
  if (search.fraction) {
    const double share = *search.fraction * static_cast<double>(candidates.size()) + 1e-9;  // 0.29 * 100 is under 29
    budget = std::clamp<std::size_t>(static_cast<std::size_t>(share), 1, budget);
  }
  return budget;
}

std::vector<Trial> run_search(const Search& search, const Candidates& candidates, const Evaluator& evaluate) {
  const double start = study::seconds_now();
  const std::size_t budget = budget_of(search, candidates);
  Searcher searcher(search, candidates);
  std::vector<Trial> trials;
  while (trials.size() < budget) {
    const std::vector<Choice> batch = searcher.propose(std::min(searcher.batch_size(), budget - trials.size()));
    const std::vector<Trial> tried = evaluate(batch);
    searcher.learn(tried);
    trials.insert(trials.end(), tried.begin(), tried.end());
    if (tried.size() < batch.size() || (search.seconds && study::seconds_now() - start >= *search.seconds)) break;
  }
  return trials;
}

std::vector<const Trial*> pareto_front(const std::vector<Trial>& trials) {
  std::vector<const Trial*> sorted;
  for (const Trial& trial : trials) {
    if (trial.verdict == Verdict::correct) sorted.push_back(&trial);
  }
  // In this order, whatever beats a trial comes before it.
  std::ranges::sort(sorted,
                    [](const Trial* a, const Trial* b) { return std::tie(a->scores, a) < std::tie(b->scores, b); });
  std::vector<const Trial*> front;
  for (const Trial* trial : sorted) {
    const auto covers = [&](const Trial* other) {
      return std::ranges::equal(other->scores, trial->scores, std::less_equal{});
    };
    if (std::ranges::none_of(front, covers)) front.push_back(trial);
  }
  return front;
}

}  // namespace triveni::tune
