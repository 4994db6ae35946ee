#include "sim/driver/sharing/host_symbols.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>
#include <filesystem>

namespace triveni::driver {
namespace {

// The usual search may ask a server.
int find_no_separate_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                                const char* /*file*/, const char* /*link*/, GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

// Without parameters and template arguments, which can fill a screen.
std::string short_name(const char* symbol) {
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  std::string name;
  int depth = 0;
  for (const char letter : boost::erase_all_copy(boost::core::demangle(symbol), "(anonymous namespace)::")) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) name += letter;
    if ((letter == '>' || letter == ')') && depth > 0) --depth;
  }
  return name;
}

struct SourceLine {
  std::filesystem::path file;
  Dwarf_Word number = 0;

  bool is_in_system_header() const {
    return file.lexically_normal().string().starts_with("/usr/") ||
           file.string().find("/include/c++/") != std::string::npos;
  }
};

// The call that an inlined function stands in for.
std::optional<SourceLine> caller_of(Dwarf_Die& scope, Dwarf_Files* files) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0;
  SourceLine line;
  if (dwarf_formudata(dwarf_attr(&scope, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&scope, DW_AT_call_line, &attribute), &line.number) != 0)
    return std::nullopt;
  const char* name = dwarf_filesrc(files, file, nullptr, nullptr);
  if (name == nullptr) return std::nullopt;
  line.file = name;
  return line;
}

// The access of a std::atomic is in a library's header, so this looks outwards for the program's own line. libdw's
// own search for scopes does not enter namespaces.
void leave_system_headers(Dwarf_Die& scope, Dwarf_Addr pc, Dwarf_Files* files, SourceLine& line) {
  Dwarf_Die inner;
  for (int end = dwarf_child(&scope, &inner); end == 0; end = dwarf_siblingof(&inner, &inner)) {
    if (dwarf_tag(&inner) == DW_TAG_namespace || dwarf_haspc(&inner, pc) > 0)
      leave_system_headers(inner, pc, files, line);
  }
  if (line.is_in_system_header()) line = caller_of(scope, files).value_or(line);
}

// Clang writes no table from addresses to units, so each is asked.
std::optional<SourceLine> line_at(Dwfl_Module* module, Address pc) {
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    Dwarf_Line* row = dwarf_haspc(unit, pc - bias) > 0 ? dwarf_getsrc_die(unit, pc - bias) : nullptr;
    const char* file = row != nullptr ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
    int number = 0;
    if (file == nullptr || dwarf_lineno(row, &number) != 0 || number <= 0) continue;
    SourceLine line{file, static_cast<Dwarf_Word>(number)};
    Dwarf_Files* files = nullptr;
    if (line.is_in_system_header() && dwarf_getsrcfiles(unit, &files, nullptr) == 0)
      leave_system_headers(*unit, pc - bias, files, line);
    return line;
  }
  return std::nullopt;
}

}  // namespace

Dwfl* HostSymbols::modules() {
  static const Dwfl_Callbacks callbacks{.find_elf = dwfl_linux_proc_find_elf,
                                        .find_debuginfo = find_no_separate_debug_file};
  if (is_live_ && modules_ == nullptr) {
    modules_.reset(dwfl_begin(&callbacks), dwfl_end);
    dwfl_linux_proc_report(modules_.get(), getpid());
    dwfl_report_end(modules_.get(), nullptr, nullptr);
  }
  return modules_.get();
}

std::string HostSymbols::source_of(Address pc) {
  Dwfl_Module* module = dwfl_addrmodule(modules(), pc);
  if (module == nullptr) return fmt::format("code at {:#x}", pc);
  if (const std::optional<SourceLine> line = line_at(module, pc))
    return fmt::format("{}:{}", line->file.filename().string(), line->number);
  if (const char* symbol = dwfl_module_addrname(module, pc)) return short_name(symbol);
  const char* file = dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  return "code in " + std::filesystem::path(file).filename().string();
}

std::optional<HostSymbols::Variable> HostSymbols::variable_at(Address address) {
  Dwfl_Module* module = dwfl_addrmodule(modules(), address);
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name =
      module != nullptr ? dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr) : nullptr;
  if (name == nullptr || offset >= symbol.st_size) return std::nullopt;
  return Variable{short_name(name), address - offset, symbol.st_size};
}

}  // namespace triveni::driver
