// A protocol's tables as Murphi models, made by filling the gaps in the files of configs/murphi.
#pragma once

#include "sim/protocol/protocol.hpp"

namespace triveni::lab {

inline constexpr std::size_t fewest_caches = 2;
inline constexpr std::size_t usual_caches = 3;
inline constexpr std::size_t most_caches = 4;

struct MurphiModel {
  enum class Part : std::uint8_t { coherent, fenced };

  struct State {
    std::string table;
    std::string name;
  };

  Part part = Part::coherent;
  std::size_t caches = 0;
  std::string subject;  // "3 caches, a directory and a bridge"
  std::string text;
  std::vector<std::string> rows;    // "file:line: cache: load in I"; row n of the model is rows[n - 1]
  std::vector<std::string> events;  // these two by their numbers in the model
  std::vector<State> states;

  std::string_view name() const { return part == Part::coherent ? "coherent" : "fenced"; }
};

// One for the coherent agents and one for the GPU's caches, if the protocol has tables for them.
std::vector<MurphiModel> export_to_murphi(const protocol::Protocol& protocol, std::size_t caches);

// The protocol's fenced controllers that have no place in a model.
std::vector<std::string> unchecked_controllers(const protocol::Protocol& protocol);

}  // namespace triveni::lab
