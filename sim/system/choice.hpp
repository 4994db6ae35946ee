// Picking one of a few names, with help for those who misspell it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/core/simulation.hpp"

namespace triveni {

// The position of `word` among `names`, whatever its letter case. Otherwise it throws an Error such as
// "unknown mode 'cycles'; did you mean 'cycle'?".
std::size_t choose(std::string_view what, std::string_view word, const std::vector<std::string>& names);

// The file of a folder that `word` names, without the extension that all candidates have.
std::filesystem::path choose_file(std::string_view what, std::string_view word, const std::filesystem::path& folder,
                                  std::string_view extension = {});

Mode parse_mode(std::string_view word);
Engine parse_engine(std::string_view word);
const std::string& name_of(Mode mode);
const std::string& name_of(Engine engine);

// Calls `work`, and puts the place in front of the text of any Error from it.
template <typename Work>
decltype(auto) at_place(std::string_view place, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}: {}", place, error.what());
  }
}

}  // namespace triveni
