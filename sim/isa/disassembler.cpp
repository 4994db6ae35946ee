#include "sim/isa/disassembler.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <iterator>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/isa/decoder.hpp"
#include "sim/isa/opcode.hpp"
#include "sim/isa/vector_addresses.hpp"

namespace triveni::gcn {
namespace {

std::string register_range(std::string_view file, unsigned first, unsigned count) {
  return count == 1 ? fmt::format("{}{}", file, first) : fmt::format("{}[{}:{}]", file, first, first + count - 1);
}

std::string vector_name(unsigned first, unsigned count) { return register_range("v", first, count); }

std::string scalar_name(unsigned first, unsigned count) {
  constexpr unsigned first_temporary = 112;
  if (first < operand::flat_scratch || first == operand::m0 + 1) return register_range("s", first, count);
  if (first == operand::m0) return "m0";
  if (first >= first_temporary && first < operand::m0) return register_range("ttmp", first - first_temporary, count);
  const std::string pair = first >= operand::exec
                               ? "exec"
                               : std::array{"flat_scratch", "vcc", "tba", "tma"}[(first - operand::flat_scratch) / 2];
  return count > 1 ? pair : pair + (first % 2 == 0 ? "_lo" : "_hi");
}

// Small numbers read better in decimal.
std::string number_text(u32 value) {
  const auto signed_value = static_cast<i32>(value);
  return signed_value >= -16 && signed_value <= 64 ? std::to_string(signed_value) : fmt::format("{:#x}", value);
}

// An instruction's text is its name, operands between commas, and options between spaces.
class Printer {
public:
  explicit Printer(const Instruction& instruction)
      : instruction_(instruction), opcode_(*instruction.opcode), name_(opcode_.name) {
    switch (opcode_.encoding) {
      case Encoding::sop2:
      case Encoding::sop1:
      case Encoding::sopc: print_scalar(); break;
      case Encoding::sopk: print_scalar_with_immediate(); break;
      case Encoding::sopp: print_program_control(); break;
      case Encoding::smrd: print_scalar_memory(); break;
      case Encoding::vop2:
      case Encoding::vop1:
      case Encoding::vopc:
      case Encoding::vop3: print_vector(); break;
      case Encoding::ds: print_local_memory(); break;
      case Encoding::flat: print_flat(); break;
      case Encoding::mubuf:
      case Encoding::mtbuf: print_buffer(); break;
      case Encoding::mimg: print_image(); break;
      case Encoding::vintrp: print_interpolation(); break;
      case Encoding::exp: print_export(); break;
    }
  }

  std::string text() const {
    return fmt::format("{}{}{}{}", name_, operands_.empty() ? "" : " ", fmt::join(operands_, ", "), options_);
  }

private:
  u32 field(unsigned first_bit, unsigned width) const { return instruction_.field(first_bit, width); }
  bool bit(unsigned index) const { return field(index, 1) != 0; }
  void add(std::string text) { operands_.push_back(std::move(text)); }

  void option(bool present, std::string_view text) {
    if (present) options_ += fmt::format(" {}", text);
  }
  void numbered_option(std::string_view key, u32 value) { option(value != 0, fmt::format("{}:{}", key, value)); }

  std::string plain_source(unsigned index, unsigned registers) const {
    const unsigned number = instruction_.sources[index];
    if (number >= operand::v0) return vector_name(number - operand::v0, registers);
    if (number < operand::scalar_file_size) return scalar_name(number, registers);
    if (number <= operand::last_integer) return number_text(instruction_.constants[index]);
    if (number <= operand::last_float) {
      return std::array{"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"}[number - operand::first_float];
    }
    if (number == operand::literal) return fmt::format("{:#x}", field(32, 32));
    return std::array{"src_vccz", "src_execz", "src_scc", "src_lds_direct"}[number - operand::vccz];
  }

  void add_source(unsigned index) {
    if (!opcode_.sources[index]) return;
    std::string text = plain_source(index, opcode_.sources[index].registers);
    const unsigned modifiers = instruction_.modifiers >> index;
    const bool constant =
        instruction_.sources[index] >= operand::zero && instruction_.sources[index] <= operand::last_float;
    if ((modifiers & modifier::absolute) != 0) text = "|" + text + "|";
    // A minus sign before a constant would make it another constant.
    if ((modifiers & modifier::negate) != 0) text = constant && text[0] != '|' ? "neg(" + text + ")" : "-" + text;
    add(text);
  }

  void add_sources() {
    const unsigned shown = opcode_.source_count() - (opcode_.is(trait::accumulates) ? 1 : 0);
    for (unsigned index = 0; index < shown; ++index) add_source(index);
  }

  void add_scalar_destination() {
    if (opcode_.result) add(scalar_name(instruction_.destination, opcode_.result.registers));
  }
  void add_vector_destination() {
    if (opcode_.result) add(vector_name(instruction_.destination, opcode_.result.registers));
  }

  void print_scalar() {
    add_scalar_destination();
    add_sources();
  }

  std::string hardware_register() const {
    constexpr std::array names{"MODE", "STATUS", "TRAPSTS", "HW_ID", "GPR_ALLOC", "LDS_ALLOC", "IB_STS"};
    const u32 id = field(0, 6);
    const std::string name =
        id >= 1 && id <= names.size() ? fmt::format("HW_REG_{}", names[id - 1]) : std::to_string(id);
    if (field(6, 5) == 0 && field(11, 5) == 31) return fmt::format("hwreg({})", name);
    return fmt::format("hwreg({}, {}, {})", name, field(6, 5), field(11, 5) + 1);
  }

  void print_scalar_with_immediate() {
    const std::string named =
        scalar_name(field(16, 7), std::max(opcode_.result.registers, opcode_.sources[1].registers));
    if (!opcode_.is(trait::names_register)) {
      operands_ = {named, opcode_.is(trait::relative_target) ? std::to_string(field(0, 16))
                                                             : fmt::format("{:#x}", field(0, 16))};
    } else if (opcode_.result) {
      operands_ = {named, hardware_register()};
    } else {
      operands_ = {hardware_register(), opcode_.is(trait::literal_second) ? number_text(field(32, 32)) : named};
    }
  }

  void print_program_control() {
    const u32 immediate = field(0, 16);
    if (opcode_.control == Control::wait_count) {
      // Counts that do not wait are left out, unless none does.
      const bool all = (immediate & 0xf7f) == 0xf7f;
      option(all || field(0, 4) != 15, fmt::format("vmcnt({})", field(0, 4)));
      option(all || field(4, 3) != 7, fmt::format("expcnt({})", field(4, 3)));
      option(all || field(8, 4) != 15, fmt::format("lgkmcnt({})", field(8, 4)));
    } else if (!opcode_.is(trait::no_immediate) || immediate != 0) {
      add(opcode_.is(trait::relative_target | trait::no_immediate) ? std::to_string(immediate)
                                                                   : number_text(immediate));
    }
  }

  void print_scalar_memory() {
    add_scalar_destination();
    add_source(0);
    if (opcode_.sources[1] && bit(8)) return add(fmt::format("{:#x}", field(0, 8)));
    add_source(1);
  }

  void print_vector() {
    const bool long_form = bit(31);
    const bool has_both_forms = opcode_.encoding != Encoding::vop3 && !opcode_.is(trait::short_form_only);
    if (has_both_forms && opcode_.sources[0]) name_ += long_form ? "_e64" : "_e32";
    if (opcode_.is(trait::scalar_result)) {
      add_scalar_destination();
    } else {
      add_vector_destination();
    }
    if (opcode_.is(trait::writes_mask)) add(scalar_name(instruction_.mask_destination, 2));
    add_sources();
    option((instruction_.modifiers & modifier::clamp) != 0, "clamp");
    option((instruction_.modifiers & modifier::scale) != 0, std::array{"", "mul:2", "mul:4", "div:2"}[field(59, 2)]);
  }

  void print_local_memory() {
    add_vector_destination();
    add_sources();
    if (opcode_.is(trait::two_addresses)) {
      numbered_option("offset0", field(0, 8));
      numbered_option("offset1", field(8, 8));
    } else {
      numbered_option("offset", field(0, 16));
    }
    option(bit(17), "gds");
  }

  void print_flat() {
    if (!opcode_.is(trait::atomic) || bit(16)) add_vector_destination();
    add_sources();
    option(bit(16), "glc");
    option(bit(17), "slc");
    option(bit(55), "tfe");
  }

  void print_buffer_format() {
    constexpr std::array data{"INVALID",     "8",        "16",          "8_8",        "32",      "16_16",
                              "10_11_11",    "11_11_10", "10_10_10_2",  "2_10_10_10", "8_8_8_8", "32_32",
                              "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"};
    constexpr std::array number{"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SNORM_OGL", "FLOAT"};
    std::vector<std::string> parts;
    if (field(19, 4) != 1) parts.push_back(fmt::format("BUF_DATA_FORMAT_{}", data[field(19, 4)]));
    if (field(23, 3) != 0) parts.push_back(fmt::format("BUF_NUM_FORMAT_{}", number[field(23, 3)]));
    option(!parts.empty(), fmt::format("format:[{}]", fmt::join(parts, ",")));
  }

  void print_buffer() {
    if (opcode_.control != Control::none) return;
    const BufferFields fields(instruction_);
    const bool to_lds = opcode_.encoding == Encoding::mubuf && bit(16);
    if (!to_lds)
      add(vector_name(field(40, 8), std::max(opcode_.result.registers, opcode_.sources[1].registers) + field(55, 1)));
    add(fields.address_registers() == 0 ? "off" : plain_source(0, fields.address_registers()));
    add(scalar_name(fields.resource, 4));
    add(plain_source(2, 1));
    if (opcode_.encoding == Encoding::mtbuf) print_buffer_format();
    option(fields.has_index, "idxen");
    option(fields.has_offset, "offen");
    option(fields.has_address, "addr64");
    numbered_option("offset", fields.offset);
    option(bit(14), "glc");
    option(bit(54), "slc");
    option(to_lds, "lds");
    option(bit(55), "tfe");
  }

  void print_image() {
    const unsigned values = opcode_.is(trait::gathers) ? 4 : std::max(std::popcount(field(8, 4)), 1);
    add(vector_name(field(40, 8), values + field(16, 1)));
    add(vector_name(field(32, 8), opcode_.sources[0].registers));
    add(scalar_name(4 * field(48, 5), 8));
    if (opcode_.is(trait::samples)) add(scalar_name(4 * field(53, 5), 4));
    option(field(8, 4) != 0, fmt::format("dmask:{:#x}", field(8, 4)));
    option(bit(12), "unorm");
    option(bit(13), "glc");
    option(bit(25), "slc");
    option(bit(15), "r128");
    option(bit(16), "tfe");
    option(bit(17), "lwe");
    option(bit(14), "da");
  }

  void print_interpolation() {
    add(vector_name(field(18, 8), 1));
    add(opcode_.sources[0] ? vector_name(field(0, 8), 1) : std::array{"p10", "p20", "p0", "invalid"}[field(0, 2)]);
    add(fmt::format("attr{}.{}", field(10, 6), "xyzw"[field(8, 2)]));
  }

  void print_export() {
    const u32 target = field(4, 6);
    name_ += target < 8    ? fmt::format(" mrt{}", target)
             : target < 12 ? (target == 8 ? " mrtz" : " null")
             : target < 32 ? fmt::format(" pos{}", target - 12)
                           : fmt::format(" param{}", target - 32);
    const bool compressed = bit(10);
    for (unsigned index = 0; index < 4; ++index) {
      add(bit(index) ? vector_name(field(32 + 8 * (compressed ? index / 2 : index), 8), 1) : "off");
    }
    option(bit(11), "done");
    option(compressed, "compr");
    option(bit(12), "vm");
  }

  const Instruction& instruction_;
  const Opcode& opcode_;
  std::string name_;
  std::vector<std::string> operands_;
  std::string options_;
};

// Appends one line, and returns the bytes that it covers. What is no instruction is shown as data.
unsigned list_instruction(std::string& listing, std::span<const std::byte> code, u64 offset) {
  try {
    const Instruction instruction = decode(code);
    std::string note = instruction.size == 8 ? fmt::format(" {:08x}", instruction.field(32, 32)) : "";
    if (instruction.opcode->is(trait::relative_target)) {
      note += fmt::format(" to {:06x}", offset + 4 + 4 * i64{static_cast<i16>(instruction.field(0, 16))});
    }
    listing +=
        fmt::format("  {:<60} ; {:06x}: {:08x}{}\n", disassemble(instruction), offset, instruction.field(0, 32), note);
    return instruction.size;
  } catch (const Error&) {
    const auto data = code.first(std::min<std::size_t>(code.size(), 4));
    const auto* first = reinterpret_cast<const u8*>(data.data());
    listing += fmt::format("  {:<60} ; {:06x}\n",
                           fmt::format(".byte {:#04x}", fmt::join(first, first + data.size(), ", ")), offset);
    return data.size();
  }
}

}  // namespace

std::string_view mnemonic(const Instruction& instruction) { return instruction.opcode->name; }

std::string disassemble(const Instruction& instruction) { return Printer(instruction).text(); }

std::string disassemble(const CodeObject& object, std::string_view only) {
  std::string listing;
  for (const Symbol& symbol : object.symbols()) {
    if (!symbol.is_function || (!only.empty() && symbol.name != only)) continue;
    listing += fmt::format("{}{}:\n", listing.empty() ? "" : "\n", symbol.name);
    if (const KernelInfo* kernel = object.find_kernel(symbol.name)) {
      listing += fmt::format("; kernel: {} scalar and {} vector registers, {} bytes of LDS, {} of scratch memory\n",
                             kernel->scalar_registers, kernel->vector_registers, kernel->descriptor.lds_bytes,
                             kernel->descriptor.scratch_bytes);
    }
    const std::span<const std::byte> code = object.code_of(symbol);
    std::string shown_line;
    for (std::size_t done = 0; done < code.size();) {
      const std::string line = object.source_line(symbol.offset + done);
      if (!line.empty() && line != shown_line) listing += fmt::format("; {}\n", line);
      shown_line = line;
      done += list_instruction(listing, code.subspan(done), symbol.offset + done);
    }
  }
  return listing;
}

}  // namespace triveni::gcn
