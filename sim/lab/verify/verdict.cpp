#include "sim/lab/verify/verdict.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

namespace triveni::lab {
namespace {

// By a word in what the model says. {0} is a table, {1} a state and {2} an event.
constexpr auto fault_sentences = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"single writer", "single writer: a cache may write the line while another may use it"},
    {"stale", "right values: an access finds a copy that lacks a store which it must see"},
    {"lost", "right values: memory lacks a store that has been released"},
    {"not performed", "right values: a device is answered, but its access was never performed"},
    {"deadlock", "deadlock: a controller waits, and no message that it could take is on its way"},
    {"livelock", "livelock: messages move, but in no order do all accesses end"},
    {"no row", "missing row: '{0}' has none for event {2} in state {1}"},
    {"keeps evicted", "bad row: on {2} in state {1}, a cache keeps a line that it has evicted"},
    {"does not await", "bad row: on {2} in state {1}, the directory ends its work while answers are due"},
    {"circle", "livelock: {2} in the directory's state {1} leads to {2} again and again"},
    {"no access", "bad row: the directory is to perform an access, and has none from a device"},
});

std::string describe_fault(const MurphiModel& model, const Exploration& exploration) {
  if (exploration.error == "crowded")
    throw Error("no verdict: this protocol can put more messages on one link than the model has room for");
  const Valuation& last = exploration.trace.back().state;
  const bool has_culprit = last.at("culprit.state") != "Undefined";
  const MurphiModel::State& state = model.states.at(has_culprit ? std::stoul(last.at("culprit.state")) : 0);
  const std::string& event = model.events.at(has_culprit ? std::stoul(last.at("culprit.event")) : 0);
  for (const auto& [word, sentence] : fault_sentences) {
    if (exploration.error.find(word) == std::string::npos) continue;
    return fmt::format(fmt::runtime(sentence), state.table, state.name, event);
  }
  throw Error("no verdict: the checker has stopped with '{}'", exploration.error);
}

bool stores_whole_line(const Firing& firing) {
  return firing.parameters.contains("access") && firing.parameters.at("access") == "store_line";
}

Verdict of_fault(const MurphiModel& model, Exploration exploration, const std::string& protocol) {
  // The bench has no such store, and there is mostly a longer way to the same fault.
  if (std::ranges::any_of(exploration.trace, stores_whole_line)) {
    const std::string text = boost::replace_first_copy(model.text, "WHOLE_LINES: true", "WHOLE_LINES: false");
    if (Exploration longer = explore(text, Tracing::on); !longer.error.empty()) exploration = std::move(longer);
  }
  Verdict verdict{.fault = describe_fault(model, exploration), .example = replay(model, exploration, protocol)};
  verdict.example.script.title = "A counter-example for " + std::filesystem::path(protocol).stem().string();
  verdict.example.script.note = fmt::format("The checker has found a fault, {}.", verdict.fault);
  return verdict;
}

}  // namespace

Verdict check(const MurphiModel& model, const std::string& protocol) {
  const bool is_small = model.caches == fewest_caches;
  const Exploration exploration = explore(model.text, is_small ? Tracing::on : Tracing::off);
  if (!exploration.error.empty()) {
    if (is_small) return of_fault(model, exploration, protocol);
    // Most faults need only two caches, and then a third would just be noise.
    for (const MurphiModel& smaller : export_to_murphi(protocol::load(protocol), fewest_caches)) {
      Verdict verdict = smaller.part == model.part ? check(smaller, protocol) : Verdict{};
      if (!verdict.fault.empty()) return verdict;
    }
    return of_fault(model, explore(model.text, Tracing::on), protocol);
  }
  Verdict verdict{exploration.states};
  for (std::size_t row = 0; row < model.rows.size(); ++row) {
    // The start state has counted each once.
    if (exploration.covers.at(std::to_string(row + 1)) == 1) verdict.rows_never_taken.push_back(model.rows[row]);
  }
  return verdict;
}

}  // namespace triveni::lab
