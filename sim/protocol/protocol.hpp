// A protocol file: the tables of its controllers, and the messages that they exchange.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>

#include "sim/protocol/table.hpp"

namespace triveni {
class Model;
class Simulation;
}  // namespace triveni

namespace triveni::protocol {

inline constexpr auto class_names = std::to_array<std::string_view>({"request", "probe", "response"});

struct MessageInfo {
  std::string name;
  std::string doc;
  MessageClass message_class = MessageClass::request;
  bool has_data = false;
};

enum class Invariant : std::uint8_t {
  single_writer,   // a line has one writer or any number of readers, and each sees the last value written
  scoped_release,  // the same among coherent caches; a fenced cache sees what was released before its last acquire
};
inline constexpr auto invariant_names = std::to_array<std::string_view>({"single_writer", "scoped_release"});

// The controllers that a protocol has all of or none.
struct CoherentControllers {
  Controller cache;
  Controller directory;
  Controller bridge;
};

struct Protocol {
  Invariant invariant = Invariant::scoped_release;
  std::array<bool, message_classes> in_order{};  // whether a class must keep its order between any two agents
  std::vector<MessageInfo> messages;
  std::optional<CoherentControllers> coherent;
  std::map<std::string, Controller> fenced;
};

// Reads and compiles a bundled protocol or a file. A mistake in it is an Error that names the file and line.
Protocol load(const std::string& name_or_path);

// The protocol that a model's `protocol` parameter names. The models of one machine share one reading of it.
std::shared_ptr<const Protocol> load_for(const Model& model, const std::string& name_or_path);

// Before models are added: they get this reading for the name, for as long as the result is kept.
[[nodiscard]] std::shared_ptr<const Protocol> share(const Simulation& simulation, const std::string& name_or_path,
                                                    const std::shared_ptr<const Protocol>& protocol);

}  // namespace triveni::protocol
