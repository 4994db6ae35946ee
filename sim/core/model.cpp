#include "sim/core/model.hpp"

namespace triveni {
namespace {

Clock find_clock(Settings& settings, const std::string& key) {
  std::string domain = key;
  while (!settings.is_given(domain + ".clock")) {
    const std::size_t dot = domain.rfind('.');
    if (dot == std::string::npos) throw Error("'{}' has no clock: set {}.clock", key, domain);
    domain.resize(dot);
  }
  return Clock(settings.declare(domain + ".clock", NumberSpec{Unit::frequency, 0, 1'000'000, 20'000'000'000,
                                                              "Clock of this model and of those named under it"}));
}

}  // namespace

Model::Model(const Setup& setup)
    : simulation_(setup.simulation),
      core_(simulation_.core()),
      key_(setup.key),
      copy_(setup.copy),
      clock_(find_clock(simulation_.settings(), key_)) {}

void Model::refuse(std::string_view reason, std::initializer_list<std::string_view> parameters) const {
  std::string text = fmt::format("{}: {}", key_, reason);
  for (const std::string_view name : parameters) text += "\n  " + simulation_.settings().describe(key_of(name));
  throw Error("{}", text);
}

Counter::Counter(Model* owner, std::string_view name, Unit unit, std::string_view doc) {
  CounterGroup& group = owner->simulation().counters()[owner->key_of(name)];
  group.unit = unit;
  group.doc = doc;
  group.members.push_back(this);
}

}  // namespace triveni
