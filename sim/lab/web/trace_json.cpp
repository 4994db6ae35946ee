#include "sim/lab/web/trace_json.hpp"

namespace triveni::lab {
namespace {

template <typename Range, typename Convert>
Json array_of(const Range& range, Convert convert) {
  Json array = Json::array();
  for (const auto& item : range) array.push_back(convert(item));
  return array;
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// What decides how a state is drawn.
std::string_view access_in(const protocol::Controller& table, protocol::State state) {
  constexpr std::array<std::string_view, 3> permissions{"none", "read", "write"};
  if (table.role == protocol::Role::fenced_cache && state != protocol::absent && !table.is_transient(state))
    return "fenced";
  return permissions.at(static_cast<std::size_t>(table.states[state].permission));
}

Json table_json(const protocol::Controller& table, const protocol::Protocol& protocol) {
  Json states = Json::array();
  for (std::size_t index = 0; index < table.states.size(); ++index) {
    const protocol::StateInfo& state = table.states[index];
    states.push_back({{"name", state.name},
                      {"doc", state.doc},
                      {"transient", state.transient},
                      {"access", access_in(table, index)}});
  }
  Json rules = Json::array();
  for (const protocol::Transition& transition : table.transitions) {
    if (!transition.defined) continue;
    const protocol::Case& rule = table.cases[transition.number];
    const protocol::Row& row = table.rows[rule.row];
    rules[transition.number] = {
        {"from", rule.state},         {"event", table.events[rule.event]},
        {"condition", row.condition}, {"actions", actions_of(transition, table.role, protocol)},
        {"to", transition.next},      {"origin", std::filesystem::path(row.origin).filename().string()}};
  }
  return {{"name", table.name}, {"states", std::move(states)}, {"rules", std::move(rules)}};
}

Json sentence_json(const Sentence& sentence) {
  Json json{{"text", sentence.text}};
  if (sentence.is_warning) json["warns"] = true;
  if (const auto& event = sentence.transition)
    json["taken"] = {{"place", event->place}, {"line", event->line}, {"rule", event->transition.number}};
  return json;
}

Json agent_json(const AgentView& agent) {
  return {{"waits", agent.waits_for},
          {"buffer", agent.store_buffer},
          {"read", agent.values_read},
          {"drains", agent.can_drain}};
}

Json frame_json(const Frame& frame, const Layout& layout) {
  const auto cell_json = [&](const Cell& cell) {
    return Json::array({cell.state, to_text(cell.values, layout), cell.remark});
  };
  const auto pending_json = [](const Pending& pending) -> Json {
    return {{"message", pending.message}, {"choice", pending.choice ? to_text(*pending.choice) : ""}};
  };
  return {{"step", frame.step},
          {"headline", frame.headline},
          {"agent", frame.move.operation.agent},
          {"move", to_text(frame.move)},
          {"delivered", or_null(frame.delivered)},
          {"story", array_of(frame.story, sentence_json)},
          {"faults", frame.faults},
          {"cells", array_of(frame.cells, [&](const std::vector<Cell>& cells) { return array_of(cells, cell_json); })},
          {"agents", array_of(frame.agents, agent_json)},
          {"pending", array_of(frame.pending, pending_json)}};
}

Json message_json(const SentMessage& sent, const Layout& layout) {
  const Flight& flight = sent.flight;
  return {{"name", flight.name},
          {"from", flight.from},
          {"to", flight.to},
          {"line", or_null(flight.line)},
          {"has_data", flight.has_data},
          {"values", to_text(flight.values, layout)},
          {"sent", sent.frame}};
}

Json outcome_json(const StepOutcome& outcome) {
  constexpr std::array<std::string_view, 4> verdicts{"done", "skipped", "held", "failed"};
  return {{"verdict", verdicts.at(static_cast<std::size_t>(outcome.verdict))},
          {"found", outcome.found},
          {"last_frame", outcome.last_frame}};
}

std::string_view name_of_memory(MemoryType type) { return memory_type_names.at(static_cast<std::size_t>(type)); }

Json variable_json(const Variable& variable) {
  Json json{{"name", variable.name}, {"initial", variable.initial}};
  if (variable.beside.empty()) json["memory"] = name_of_memory(variable.memory);
  if (!variable.beside.empty()) json["beside"] = variable.beside;
  return json;
}

}  // namespace

Json script_json(const Script& script, Shelf& shelf) {
  const Setup& setup = script.setup;
  return {{"title", script.title},
          {"note", script.note},
          {"protocol", shelf.label_for(setup.protocol)},
          {"compare", script.compare.empty() ? "" : shelf.label_for(script.compare)},
          {"agents", setup.agents},
          {"variables", array_of(setup.variables, variable_json)},
          {"store_buffers", setup.store_buffers},
          {"probe_filter", setup.probe_filter},
          {"coherent_gpu", setup.coherent_gpu},
          {"steps", array_of(script.steps, [](const Step& step) { return to_text(step); })}};
}

Json trace_json(const Playback& playback, Shelf& shelf, Json& tables) {
  const Machine& machine = playback.machine();
  const Layout& layout = machine.layout();
  const auto place_json = [&](const Machine::Station& station) -> Json {
    if (station.controller == nullptr) return {{"name", station.name}, {"table", ""}};
    const protocol::Controller& table = station.controller->table();
    const std::string key = fmt::format("{}/{}", shelf.label_for(playback.script().setup.protocol), table.name);
    if (!tables.contains(key)) tables[key] = table_json(table, machine.protocol());
    return {{"name", station.name}, {"table", key}};
  };
  const auto line_json = [&](const Layout::Line& line) -> Json {
    return {{"name", line.name},
            {"memory", name_of_memory(line.memory)},
            {"variables", array_of(line.variables, [&](std::size_t index) { return layout.name_of(index); })}};
  };
  return {
      {"script", script_json(playback.script(), shelf)},
      {"places", array_of(machine.stations(), place_json)},
      {"lines", array_of(layout.lines(), line_json)},
      {"frames", array_of(playback.frames(), [&](const Frame& frame) { return frame_json(frame, layout); })},
      {"messages", array_of(playback.messages(), [&](const SentMessage& sent) { return message_json(sent, layout); })},
      {"outcomes", array_of(playback.outcomes(), outcome_json)},
      {"traffic", messages_by_name(playback)},
      {"totals", traffic_totals(playback)}};
}

}  // namespace triveni::lab
