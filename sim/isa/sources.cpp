#include "sim/isa/sources.hpp"

#include <elf.h>

#include <cstring>
#include <optional>
#include <utility>

namespace triveni::gcn {
namespace {

// The section holds names and texts by turns, each with a final zero. Another layout would take another type.
constexpr Elf64_Word sources_section_type = SHT_LOUSER + 0x5352'4301;

template <typename Header>
std::optional<Header> header_at(std::string_view file, std::uint64_t offset) {
  if (offset > file.size() || file.size() - offset < sizeof(Header)) return std::nullopt;
  Header header;
  std::memcpy(&header, file.data() + offset, sizeof header);
  return header;
}

std::string take_text(std::string_view& section) {
  const std::string_view text = section.substr(0, section.find('\0'));
  section.remove_prefix(std::min(text.size() + 1, section.size()));
  return std::string(text);
}

}  // namespace

// The table of sections moves to the new end of the file, and gains an entry.
void append_sources(std::string& elf_file, const Sources& sources) {
  Elf64_Ehdr header = header_at<Elf64_Ehdr>(elf_file, 0).value();
  const std::string table = elf_file.substr(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  Elf64_Shdr section{.sh_type = sources_section_type, .sh_offset = elf_file.size(), .sh_addralign = 1};
  for (const auto& [name, text] : sources) elf_file += name + '\0' + text.substr(0, text.find('\0')) + '\0';
  section.sh_size = elf_file.size() - section.sh_offset;
  elf_file.append(-elf_file.size() % alignof(Elf64_Shdr), '\0');
  header.e_shoff = elf_file.size();
  ++header.e_shnum;
  elf_file.append(table).append(reinterpret_cast<const char*>(&section), sizeof section);
  std::memcpy(elf_file.data(), &header, sizeof header);
}

Sources sources_in(std::span<const std::byte> elf_file) {
  const std::string_view file(reinterpret_cast<const char*>(elf_file.data()), elf_file.size());
  const std::optional<Elf64_Ehdr> header = header_at<Elf64_Ehdr>(file, 0);
  if (!header || !file.starts_with(ELFMAG)) return {};
  Sources sources;
  for (std::size_t index = 0; index < header->e_shnum; ++index) {
    const auto section = header_at<Elf64_Shdr>(file, header->e_shoff + index * sizeof(Elf64_Shdr));
    if (!section || section->sh_type != sources_section_type || section->sh_offset > file.size()) continue;
    for (std::string_view rest = file.substr(section->sh_offset, section->sh_size); !rest.empty();) {
      std::string name = take_text(rest);
      sources.emplace(std::move(name), take_text(rest));
    }
  }
  return sources;
}

}  // namespace triveni::gcn
