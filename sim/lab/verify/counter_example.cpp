#include "sim/lab/verify/counter_example.hpp"

#include <ranges>

#include "sim/lab/bench.hpp"

namespace triveni::lab {
namespace {

using Kind = Operation::Kind;

// Once a move is impossible or something has gone wrong, it makes no more.
class Recorder {
public:
  explicit Recorder(const Setup& setup) : script_{.setup = setup}, bench_(setup) {}

  const Bench& bench() const { return bench_; }

  void move(const Step& step) {
    has_ended_ = has_ended_ || !bench_.fault().empty() || !bench_.move(step);
    if (!has_ended_) script_.steps.push_back(step);
  }

  // By the second agent of that place, if the first is busy.
  void start(Operation operation) {
    if (operation.kind != Kind::evict && !bench_.can_start(operation) && operation.agent != "fpga")
      operation.agent += ".1";
    move({.kind = Step::Kind::start, .operation = std::move(operation)});
  }

  // The script names the message, even if the caller does not.
  void deliver(MessagePattern message) {
    for (const Step& choice : bench_.choices()) {
      const bool fits = choice.message.from == message.from && choice.message.to == message.to;
      if (fits && message.name.empty()) message.name = choice.message.name;
    }
    move({.kind = Step::Kind::deliver, .message = std::move(message)});
  }

  // Oldest first, with those that they lead to. Returns false if there seems to be no end to them.
  bool deliver_all(auto is_wanted) {
    constexpr int patience = 60;
    for (int count = 0; count < patience; ++count) {
      const std::vector<Step> choices = bench_.choices();
      const auto next = std::ranges::find_if(choices, is_wanted, &Step::message);
      if (next == choices.end() || has_ended_) return true;
      move(*next);
    }
    return false;
  }
  bool settle() {
    return deliver_all([](const MessagePattern& /*message*/) { return true; });
  }

  // Returns how the expectation has failed, or nothing.
  std::string expect_read(const std::string& agent, Word value) {
    const std::span<const Word> values = bench_.values_read(agent);
    if (has_ended_ || values.empty() || values.back() == value) return {};
    script_.steps.push_back(
        {.kind = Step::Kind::expect, .expectation = {.kind = Expectation::Kind::read, .place = agent, .value = value}});
    return fmt::format("{} has read {}, and should have read {}", agent, values.back(), value);
  }

  // The script names only the agents and variables that it needs.
  CounterExample finish(const std::string& otherwise_shown, auto is_needed_idle) {
    const auto is_used = [&](const std::string& name) {
      return std::ranges::any_of(script_.steps, [&](const Step& step) {
        return step.operation.agent == name || step.operation.variable == name;
      });
    };
    Setup& setup = script_.setup;
    std::erase_if(setup.agents, [&](const std::string& agent) { return !is_used(agent) && !is_needed_idle(agent); });
    std::erase_if(setup.variables, [&](const Variable& other) { return other.name != "x" && !is_used(other.name); });
    Bench again(setup);
    for (const Step& step : script_.steps) again.move(step);
    return {script_, again.fault().empty() ? otherwise_shown : again.fault()};
  }

private:
  Script script_;
  Bench bench_;
  bool has_ended_ = false;
};

bool is_livelock(const Exploration& exploration) { return exploration.error.find("livelock") != std::string::npos; }

std::string settle_or_go_round(Recorder& recorder) {
  return recorder.settle() ? "" : "the messages go round and round, and the access never ends";
}

class CoherentReplay {
public:
  CoherentReplay(const MurphiModel& model, const Exploration& exploration, const std::string& protocol)
      : model_(model), exploration_(exploration), recorder_(make_setup(protocol)) {}

  CounterExample run() {
    const std::vector<Firing>& trace = exploration_.trace;
    const std::size_t blind_store = find_blind_store();
    for (std::size_t index = 1; index < trace.size(); ++index)
      play(trace[index], trace[index - 1].state, index == blind_store ? "y" : "x");
    const std::string shown = settle_or_go_round(recorder_);
    // The bench sees a stale copy only when a load reads it after the store has ended.
    if (trace.back().state.at("culprit.access") != "Undefined") {
      recorder_.start({last_agent(), Kind::load, "x"});
      recorder_.settle();
    }
    // Every cache is probed, whether or not its core does anything.
    return recorder_.finish(is_livelock(exploration_) ? shown : "",
                            [](const std::string& agent) { return agent != "fpga" && agent == lab::place_of(agent); });
  }

private:
  // Caches are numbered as they come in.
  Setup make_setup(const std::string& protocol) {
    for (const Firing& firing : exploration_.trace) {
      if (firing.parameters.contains("c")) cores_.emplace(firing.parameters.at("c"), cores_.size());
    }
    for (std::size_t cache = 0; cache < model_.caches; ++cache)
      cores_.emplace(fmt::format("Cache_{}", cache), cores_.size());
    // A copy that was never filled holds zeros. z is another line of the same region.
    Setup setup{.protocol = protocol, .variables = {{"x", 1}, {"y", 1, "x"}, {"z", 1}}};
    setup.probe_filter = exploration_.trace.front().state.at("has_filter") == "true";
    for (std::size_t core = 0; core < cores_.size(); ++core) setup.agents.push_back(fmt::format("core{}", core));
    setup.agents.emplace_back("fpga");
    for (std::size_t index = 1; index < exploration_.trace.size(); ++index) {
      const Firing& firing = exploration_.trace[index];
      if (firing.rule != "start" || exploration_.trace[index - 1].state.at(line_of(firing) + ".access") == "none")
        continue;
      const std::string sibling = place_of(firing) + ".1";
      if (std::ranges::count(setup.agents, sibling) == 0) setup.agents.push_back(sibling);
    }
    return setup;
  }

  static std::string line_of(const Firing& firing) {
    return firing.parameters.contains("c") ? fmt::format("cache[{}]", firing.parameters.at("c")) : "bridge";
  }
  std::string place_of(const Firing& firing) const {
    return firing.parameters.contains("c") ? fmt::format("core{}", cores_.at(firing.parameters.at("c"))) : "fpga";
  }

  // Whose access the last step has performed. The directory performs only the device's.
  std::string last_agent() const {
    const Firing& last = exploration_.trace.back();
    return last.rule == "up" ? "fpga" : place_of(last);
  }

  // A store into a stale copy does its harm to the line's other words. So it goes to y, and x is read after it.
  std::size_t find_blind_store() const {
    const std::vector<Firing>& trace = exploration_.trace;
    const Firing& last = trace.back();
    if (exploration_.error != "stale" || last.state.at("culprit.access") != "store") return 0;
    for (std::size_t index = trace.size() - 1; index > 0; --index) {
      if (trace[index].parameters.contains("access") && place_of(trace[index]) == last_agent()) return index;
    }
    return 0;
  }

  void play(const Firing& firing, const Valuation& before, const std::string& variable) {
    const bool is_of_cache = firing.parameters.contains("c");
    if (firing.rule == "start" || firing.rule == "send") {
      start(firing, variable);
    } else if (firing.rule == "up" || firing.rule == "down") {
      deliver(firing, before);
    } else if (firing.rule == "evict") {
      recorder_.start({is_of_cache ? place_of(firing) : "directory", Kind::evict, "x"});
    } else if (firing.rule == "memory") {
      const std::string asker = is_of_cache ? place_of(firing) : "directory";
      recorder_.deliver({.from = asker, .to = "memory"});
      recorder_.deliver({.from = "memory", .to = asker});
    } else {
      for (const Kind kind : {Kind::load, Kind::evict}) {
        recorder_.start({place_of(firing), kind, "z"});
        recorder_.deliver_all([](const MessagePattern& message) { return message.variable == "z"; });
      }
    }
    recorder_.deliver_all([](const MessagePattern& message) { return message.to == "fpga"; });
  }

  void start(const Firing& firing, const std::string& variable) {
    const std::string& access = firing.parameters.at("access");
    const Kind kind = access == "load" ? Kind::load : access == "store" ? Kind::store : Kind::swap;
    recorder_.start({place_of(firing), kind, variable, kind == Kind::load ? 0 : ++newest_});
    if (firing.rule != "send") return;
    recorder_.deliver({.from = "fpga", .to = "bridge"});
    recorder_.deliver({.from = "bridge", .to = "directory"});
  }

  void deliver(const Firing& firing, const Valuation& before) {
    const auto name_at = [&](int slot) {
      return model_.events.at(
          std::stoul(before.at(fmt::format("{}.{}.at[{}].event", line_of(firing), firing.rule, slot))));
    };
    const int slot = std::stoi(firing.parameters.at("slot"));
    MessagePattern message{name_at(slot), firing.parameters.contains("c") ? place_of(firing) : "bridge", "directory"};
    if (firing.rule == "down") std::swap(message.from, message.to);
    message.skipping = std::ranges::count(std::views::iota(0, slot), message.name, name_at);
    recorder_.deliver(message);
  }

  const MurphiModel& model_;
  const Exploration& exploration_;
  std::map<std::string, std::size_t> cores_;  // by the checker's name for the cache
  Recorder recorder_;
  Word newest_ = 1;
};

// The model's `old` is 0 and its `new` is 1. The bench has no scalar cache, so a vector L1 stands in for it.
class FencedReplay {
public:
  FencedReplay(const MurphiModel& model, const Exploration& exploration, const std::string& protocol)
      : model_(model), exploration_(exploration), setup_(make_setup(protocol)), recorder_(setup_) {}

  CounterExample run() {
    const std::vector<Firing>& trace = exploration_.trace;
    std::map<std::string, std::size_t> reads;
    for (std::size_t index = 1; index < trace.size(); ++index) {
      for (const std::string& agent : setup_.agents) reads[agent] = recorder_.bench().values_read(agent).size();
      // A fence has been played to its end at once.
      if (trace[index - 1].state.at("fence.kind") == "no_fence") play(trace[index]);
    }
    std::string shown = is_livelock(exploration_) ? settle_or_go_round(recorder_) : "";
    if (exploration_.error.find("lost") != std::string::npos) {
      recorder_.start({"core0", Kind::load, "x"});
      recorder_.deliver_all([](const MessagePattern& message) { return !is_request_of_cache(message); });
    }
    for (const auto& [agent, count] : reads) {
      if (shown.empty() && recorder_.bench().values_read(agent).size() > count) shown = recorder_.expect_read(agent, 1);
    }
    return recorder_.finish(shown, [](const std::string& agent) { return agent == "cu0"; });
  }

private:
  Setup make_setup(const std::string& protocol) const {
    const bool is_uncached = exploration_.trace.front().state.at("is_uncached") == "true";
    Setup setup{.protocol = protocol, .agents = {"core0", "cu0", "cu0.1"}};
    setup.variables = {{.name = "x", .memory = is_uncached ? MemoryType::uncached : MemoryType::snooped},
                       {"y", 0, "x"}};
    for (const Firing& firing : exploration_.trace) {
      if (!firing.parameters.contains("unit")) continue;
      const std::string unit = place_named(firing.parameters.at("unit"));
      if (std::ranges::count(setup.agents, unit) == 0) setup.agents.insert(setup.agents.end(), {unit, unit + ".1"});
    }
    return setup;
  }

  std::string place_named(const std::string& number) const {
    return number == std::to_string(model_.caches) ? "l2" : "cu" + number;
  }

  static bool is_request_of_cache(const MessagePattern& message) {
    return (message.from == "l2" || message.from.starts_with("cu")) && message.name != "data" && message.name != "done";
  }

  void play(const Firing& firing) {
    const Valuation& parameters = firing.parameters;
    if (firing.rule == "fence") {
      const std::string& kind = parameters.at("kind");
      recorder_.start({.agent = place_named(parameters.at("unit")),
                       .kind = kind.starts_with("acquire") ? Kind::acquire : Kind::release,
                       .scope = kind.ends_with("system") ? Scope::system : Scope::device});
      recorder_.settle();
      return;
    }
    if (firing.rule == "start") start(parameters);
    if (firing.rule == "host stores") recorder_.start({"core0", Kind::store, "x", 1});
    if (firing.rule == "evict") recorder_.start({place_named(parameters.at("p")), Kind::evict, "x"});
    if (firing.rule == "fill") recorder_.deliver({.name = "data", .to = place_named(parameters.at("p"))});
    if (firing.rule == "request") {
      const std::string from = place_named(parameters.at("p"));
      recorder_.deliver({.from = from, .to = from == "l2" ? "bridge" : "l2"});
    }
    // In the model, only the caches' requests and their fills take time.
    recorder_.deliver_all([&](const MessagePattern& message) {
      const std::string place = message.to == "l2" ? std::to_string(model_.caches) : message.to.substr(2);
      const auto fill = firing.state.find(fmt::format("cache[{}].fill.travels", place));
      const bool is_fill = message.name == "data" && fill != firing.state.end() && fill->second == "true";
      return !is_fill && !is_request_of_cache(message);
    });
  }

  void start(const Valuation& parameters) {
    const std::string& access = parameters.at("access");
    Operation operation{place_named(parameters.at("unit")), Kind::load, access == "store_y" ? "y" : "x"};
    if (access == "load_x_device") operation.scope = Scope::device;
    if (access == "add_x") operation.kind = Kind::add;
    if (access.starts_with("store")) {
      operation.kind = Kind::store;
      operation.value = access == "store_y" || parameters.at("value") == "new" ? 1 : 0;
    }
    recorder_.start(operation);
  }

  const MurphiModel& model_;
  const Exploration& exploration_;
  Setup setup_;
  Recorder recorder_;
};

}  // namespace

CounterExample replay(const MurphiModel& model, const Exploration& exploration, const std::string& protocol) {
  return model.part == MurphiModel::Part::coherent ? CoherentReplay(model, exploration, protocol).run()
                                                   : FencedReplay(model, exploration, protocol).run();
}

}  // namespace triveni::lab
