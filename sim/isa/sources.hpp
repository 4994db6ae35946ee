// A code object's own source text, which lies in a section that is never loaded. So a trace has it too.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>

namespace triveni::gcn {

// The text of each file, by its name without a folder.
using Sources = std::map<std::string, std::string>;

void append_sources(std::string& elf_file, const Sources& sources);

// There are none if the file lacks the section, or is damaged.
Sources sources_in(std::span<const std::byte> elf_file);

}  // namespace triveni::gcn
