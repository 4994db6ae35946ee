#include "sim/isa/code_object.hpp"

#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "sim/core/error.hpp"
#include "sim/isa/cpu_kernel.hpp"
#include "sim/isa/device_queue_layout.hpp"
#include "sim/isa/fpga_metadata.hpp"

namespace triveni::gcn {
namespace {

// From LLVM's "User Guide for AMDGPU Backend".
constexpr unsigned hsa_os_abi = 64;
constexpr unsigned abi_of_version_4 = 2;
constexpr unsigned gfx700_machine = 0x22;
constexpr unsigned metadata_note_type = 32;
enum RelocationType { no_relocation = 0, absolute_low = 1, absolute_high = 2, absolute_64 = 3, relative_64 = 13 };

// The x86-64 types that do the same.
std::uint64_t relocation_of_x86(std::uint64_t type) {
  if (type == R_X86_64_64) return absolute_64;
  if (type == R_X86_64_RELATIVE) return relative_64;
  throw Error("it has a relocation of type {}", type);
}

void check_gpu_header(const Elf64_Ehdr& header) {
  if (header.e_machine != EM_AMDGPU || header.e_ident[EI_OSABI] != hsa_os_abi) {
    throw Error("it is not for the target amdgcn-amd-amdhsa");
  }
  if ((header.e_flags & 0xff) != gfx700_machine) {
    throw Error("it is for another GPU (machine {:#x}); compile with -mcpu=kaveri", header.e_flags & 0xff);
  }
  if (header.e_ident[EI_ABIVERSION] != abi_of_version_4) {
    throw Error("it has version {}; compile with -mcode-object-version=4", header.e_ident[EI_ABIVERSION] + 2);
  }
}

struct Segment {
  std::uint64_t offset;
  std::span<const std::byte> bytes;
};

// Writes `size` bytes of (base + target) >> shift.
struct Relocation {
  std::uint64_t offset;
  std::uint64_t target;
  unsigned size;
  unsigned shift;
};

template <typename Result>
Result* from_libelf(Result* result) {
  if (result == nullptr) throw Error("it is damaged: {}", elf_errmsg(-1));
  return result;
}

bool fits(std::uint64_t offset, std::uint64_t size, std::uint64_t limit) {
  return offset <= limit && size <= limit - offset;
}

}  // namespace

struct CodeObject::Contents {
  std::vector<std::byte> file;
  std::unique_ptr<Elf, decltype(&elf_end)> elf{nullptr, elf_end};
  bool for_cpu = false;
  std::optional<fpga::Program> graphs;
  std::vector<Segment> segments;
  std::uint64_t image_size = 0;
  std::vector<Relocation> relocations;
  std::vector<Symbol> symbols;
  std::optional<Metadata> metadata;
  std::vector<KernelInfo> blocks;
  std::vector<std::uint64_t> handle_offsets;  // one for each block
  std::once_flag lines_read;
  std::map<std::uint64_t, std::string> lines;  // each holds up to the next

  void read_fpga_image();
  void read_header();
  void read_segments();
  void read_sections();
  void read_symbols(Elf_Data* data, const GElf_Shdr& header);
  void read_relocations(Elf_Data* data, const GElf_Shdr& header);
  void read_notes(Elf_Data* data);
  void find_descriptors();
  void read_lines();
  void read_lines_of(Dwarf_Die& unit);
  std::span<const std::byte> bytes_of(const Symbol& symbol) const;
};

void CodeObject::Contents::read_fpga_image() {
  fpga::Image image = fpga::decode_image(file);
  metadata = metadata_of(image);
  const fpga::Program& program = graphs.emplace(std::move(image.program));
  image_size = program.data.size();
  segments.push_back({0, std::as_bytes(std::span(program.data))});
  symbols.push_back({.name = "data", .size = image_size, .is_writable = true});
  for (const std::uint64_t offset : program.relocations) {
    std::uint64_t target = 0;
    std::memcpy(&target, &program.data[offset], sizeof target);
    relocations.push_back({offset, target, sizeof target, 0});
  }
}

void CodeObject::Contents::read_header() {
  if (file.size() < sizeof(Elf64_Ehdr) || std::memcmp(file.data(), ELFMAG, SELFMAG) != 0) {
    throw Error("it is not an ELF file");
  }
  Elf64_Ehdr header;
  std::memcpy(&header, file.data(), sizeof header);
  for_cpu = header.e_machine == EM_X86_64;
  if (!for_cpu) check_gpu_header(header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw Error("it is not a 64-bit little-endian file");
  }
  if (header.e_type != ET_DYN) throw Error("it is not linked");
  if (!fits(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), file.size())) throw Error("it is cut short");
  elf_version(EV_CURRENT);
  elf.reset(from_libelf(elf_memory(reinterpret_cast<char*>(file.data()), file.size())));
}

void CodeObject::Contents::read_segments() {
  std::size_t count = 0;
  elf_getphdrnum(elf.get(), &count);
  for (std::size_t index = 0; index < count; ++index) {
    GElf_Phdr header;
    from_libelf(gelf_getphdr(elf.get(), static_cast<int>(index), &header));
    if (header.p_type != PT_LOAD) continue;
    if (!fits(header.p_offset, header.p_filesz, file.size()) || header.p_filesz > header.p_memsz) {
      throw Error("segment {} lies outside the file", index);
    }
    if (!fits(header.p_vaddr, header.p_memsz, largest_image)) throw Error("segment {} ends beyond 1 GiB", index);
    segments.push_back({header.p_vaddr, std::span(file).subspan(header.p_offset, header.p_filesz)});
    image_size = std::max(image_size, header.p_vaddr + header.p_memsz);
  }
}

void CodeObject::Contents::read_sections() {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    from_libelf(gelf_getshdr(section, &header));
    const auto data = [&] { return from_libelf(elf_getdata(section, nullptr)); };
    if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) read_symbols(data(), header);
    if (header.sh_type == SHT_RELA && (header.sh_flags & SHF_ALLOC) != 0) read_relocations(data(), header);
    if (header.sh_type == SHT_NOTE) read_notes(data());
  }
  if (!metadata && for_cpu) throw Error("it is x86-64 code, but not from triveni's compiler");
  if (!metadata) throw Error("it has no metadata note");
  // Exported symbols are in both tables.
  const auto key = [](const Symbol& symbol) { return std::tie(symbol.offset, symbol.name); };
  std::ranges::sort(symbols, {}, key);
  const auto repeated = std::ranges::unique(symbols, {}, key);
  symbols.erase(repeated.begin(), repeated.end());
}

void CodeObject::Contents::read_symbols(Elf_Data* data, const GElf_Shdr& header) {
  GElf_Sym entry;
  for (int index = 0; gelf_getsym(data, index, &entry) != nullptr; ++index) {
    const unsigned type = GELF_ST_TYPE(entry.st_info);
    if ((type != STT_FUNC && type != STT_OBJECT) || entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS) continue;
    const char* name = from_libelf(elf_strptr(elf.get(), header.sh_link, entry.st_name));
    if (!fits(entry.st_value, entry.st_size, image_size)) throw Error("symbol {} lies outside the image", name);
    GElf_Shdr section{};
    gelf_getshdr(elf_getscn(elf.get(), entry.st_shndx), &section);
    symbols.push_back({name, entry.st_value, entry.st_size, type == STT_FUNC, (section.sh_flags & SHF_WRITE) != 0});
  }
}

void CodeObject::Contents::read_relocations(Elf_Data* data, const GElf_Shdr& header) {
  const auto symbol_offset = [&](const GElf_Rela& entry) {
    Elf_Scn* table = from_libelf(elf_getscn(elf.get(), header.sh_link));
    GElf_Sym symbol;
    from_libelf(gelf_getsym(from_libelf(elf_getdata(table, nullptr)), GELF_R_SYM(entry.r_info), &symbol));
    if (symbol.st_shndx != SHN_UNDEF) return symbol.st_value;
    GElf_Shdr table_header;
    from_libelf(gelf_getshdr(table, &table_header));
    throw Error("it uses {}, which is not defined",
                from_libelf(elf_strptr(elf.get(), table_header.sh_link, symbol.st_name)));
  };
  GElf_Rela entry;
  for (int index = 0; gelf_getrela(data, index, &entry) != nullptr; ++index) {
    const auto type = for_cpu ? relocation_of_x86(GELF_R_TYPE(entry.r_info)) : GELF_R_TYPE(entry.r_info);
    if (type == no_relocation) continue;
    const bool half = type == absolute_low || type == absolute_high;
    if (!half && type != absolute_64 && type != relative_64) throw Error("it has a relocation of type {}", type);
    const std::uint64_t target = entry.r_addend + (type == relative_64 ? 0 : symbol_offset(entry));
    relocations.push_back({entry.r_offset, target, half ? 4U : 8U, type == absolute_high ? 32U : 0U});
    if (!fits(entry.r_offset, relocations.back().size, image_size)) throw Error("a relocation lies outside the image");
  }
}

void CodeObject::Contents::read_notes(Elf_Data* data) {
  const auto* bytes = static_cast<const char*>(data->d_buf);
  GElf_Nhdr note;
  std::size_t name = 0;
  std::size_t content = 0;
  for (std::size_t next = 0; (next = gelf_getnote(data, next, &note, &name, &content)) != 0;) {
    const std::string_view owner(bytes + name, note.n_namesz);
    if (for_cpu ? !owner.starts_with(x86::note_owner)
                : note.n_type != metadata_note_type || !owner.starts_with("AMDGPU"))
      continue;
    if (for_cpu && note.n_type != x86::code_version) {
      throw Error("it has version {}, not {}; compile it again", note.n_type, x86::code_version);
    }
    if (metadata) throw Error("it has several metadata notes; link its parts as bitcode");
    metadata = Metadata::parse(std::as_bytes(std::span(bytes + content, note.n_descsz)));
  }
}

std::span<const std::byte> CodeObject::Contents::bytes_of(const Symbol& symbol) const {
  for (const Segment& segment : segments) {
    const std::uint64_t start = symbol.offset - segment.offset;
    if (fits(start, symbol.size, segment.bytes.size())) return segment.bytes.subspan(start, symbol.size);
  }
  throw Error("symbol {} has no bytes in the file", symbol.name);
}

void CodeObject::Contents::find_descriptors() {
  std::map<std::string_view, const Symbol*> by_name;
  for (const Symbol& symbol : symbols) by_name.emplace(symbol.name, &symbol);
  for (KernelInfo& kernel : metadata->kernels) {
    const auto found = by_name.find(kernel.symbol);
    if (found == by_name.end() ||
        (for_cpu ? !found->second->is_function : found->second->size != KernelDescriptor::size)) {
      throw Error("kernel {} has no {}", kernel.name, for_cpu ? "code" : "descriptor");
    }
    kernel.descriptor_offset = found->second->offset;
    if (for_cpu) continue;
    kernel.descriptor = KernelDescriptor::parse(bytes_of(*found->second).first<KernelDescriptor::size>());
    if (kernel.descriptor_offset + kernel.descriptor.entry_offset >= image_size) {
      throw Error("kernel {} starts outside the image", kernel.name);
    }
    if (kernel.enqueue_symbol.empty()) continue;
    const auto handle = by_name.find(kernel.enqueue_symbol);
    if (handle == by_name.end() || handle->second->size < sizeof(enqueue::BlockHandle)) {
      throw Error("block {} has no handle", kernel.name);
    }
    blocks.push_back(kernel);
    handle_offsets.push_back(handle->second->offset);
  }
  std::erase_if(metadata->kernels, [](const KernelInfo& kernel) { return !kernel.enqueue_symbol.empty(); });
}

// Lines only decorate messages, so a table that is missing or damaged just gives none.
void CodeObject::Contents::read_lines() {
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr),
                                                           dwarf_end);
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  while (dwarf && dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0) read_lines_of(root);
  // A function that starts without a line does not go on with the last one of the function before.
  for (const Symbol& symbol : symbols) lines.emplace(symbol.offset, "");
}

void CodeObject::Contents::read_lines_of(Dwarf_Die& unit) {
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrclines(&unit, &rows, &count) != 0) return;
  for (std::size_t index = 0; index < count; ++index) {
    Dwarf_Line* row = dwarf_onesrcline(rows, index);
    Dwarf_Addr offset = 0;
    int number = 0;
    bool ends = false;
    dwarf_lineaddr(row, &offset);
    dwarf_lineno(row, &number);
    dwarf_lineendsequence(row, &ends);
    const char* source = dwarf_linesrc(row, nullptr, nullptr);
    if (ends) {
      lines.emplace(offset, "");
    } else if (number != 0 && source != nullptr) {
      // Without the folder, which is often a temporary one.
      const std::string_view path = source;
      lines[offset] = fmt::format("{}:{}", path.substr(path.rfind('/') + 1), number);
    }
  }
}

CodeObject::CodeObject(std::span<const std::byte> file) : contents_(std::make_shared<Contents>()) {
  contents_->file.assign(file.begin(), file.end());
  const bool for_fpga = fpga::is_for_fpga(file);
  try {
    if (for_fpga) {
      contents_->read_fpga_image();
      return;
    }
    contents_->read_header();
    contents_->read_segments();
    contents_->read_sections();
    contents_->find_descriptors();
  } catch (const Error& cause) {
    throw Error("cannot use the {}: {}", for_fpga ? "FPGA image" : "code object", cause.what());
  }
}

void CodeObject::load(std::span<std::byte> image, std::uint64_t base) const {
  if (image.size() < image_size()) throw Error("a code object of {} bytes does not fit {}", image_size(), image.size());
  std::ranges::fill(image.first(image_size()), std::byte{0});
  for (const Segment& segment : contents_->segments) std::ranges::copy(segment.bytes, image.data() + segment.offset);
  for (const Relocation& relocation : contents_->relocations) {
    const std::uint64_t value = (base + relocation.target) >> relocation.shift;
    std::memcpy(&image[relocation.offset], &value, relocation.size);
  }
  for (std::size_t index = 0; index < contents_->blocks.size(); ++index) {
    const KernelInfo& block = contents_->blocks[index];
    const enqueue::BlockHandle handle{base + block.descriptor_offset,
                                      static_cast<std::uint32_t>(block.descriptor.private_bytes()),
                                      block.descriptor.lds_bytes};
    std::memcpy(&image[contents_->handle_offsets[index]], &handle, sizeof handle);
  }
}

std::span<const std::byte> CodeObject::file() const { return contents_->file; }
bool CodeObject::for_cpu() const { return contents_->for_cpu; }
const fpga::Program* CodeObject::fpga_program() const { return contents_->graphs ? &*contents_->graphs : nullptr; }
std::uint64_t CodeObject::image_size() const { return contents_->image_size; }
const std::vector<KernelInfo>& CodeObject::kernels() const { return contents_->metadata->kernels; }
const std::vector<PrintfFormat>& CodeObject::printf_formats() const { return contents_->metadata->printf_formats; }
const std::vector<Symbol>& CodeObject::symbols() const { return contents_->symbols; }
std::span<const std::byte> CodeObject::code_of(const Symbol& function) const { return contents_->bytes_of(function); }

const KernelInfo* CodeObject::kernel_at(std::uint64_t descriptor_offset) const {
  for (const auto* list : {&contents_->metadata->kernels, &contents_->blocks}) {
    const auto found = std::ranges::find(*list, descriptor_offset, &KernelInfo::descriptor_offset);
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

std::uint64_t CodeObject::variable_bytes() const {
  std::uint64_t bytes = 0;
  for (const Symbol& symbol : symbols()) bytes += symbol.is_writable ? symbol.size : 0;
  return bytes;
}

const KernelInfo* CodeObject::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(kernels(), name, &KernelInfo::name);
  return found == kernels().end() ? nullptr : &*found;
}

std::string CodeObject::source_line(std::uint64_t offset) const {
  std::call_once(contents_->lines_read, &Contents::read_lines, contents_.get());
  const auto after = contents_->lines.upper_bound(offset);
  return after == contents_->lines.begin() ? "" : std::prev(after)->second;
}

}  // namespace triveni::gcn
