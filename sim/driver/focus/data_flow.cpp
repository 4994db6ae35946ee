// A forward analysis over the kernel's branches, to a fixed point.
#include "sim/driver/focus/data_flow.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/core/error.hpp"
#include "sim/isa/decoder.hpp"
#include "sim/isa/image_access.hpp"
#include "sim/isa/opcode.hpp"
#include "sim/isa/vector_addresses.hpp"

namespace triveni::driver {
namespace {

using gcn::Encoding;
using gcn::Instruction;

// Places that only the analysis knows.
constexpr Places argument_block = 1 << 2;  // exactly its start
constexpr Places launch_data = 1 << 3;     // the packet, or somewhere in the arguments
constexpr Places queue_data = 1 << 4;      // has the flat addresses of local and private memory
constexpr Places private_memory = 1 << 5;
constexpr Places local_memory = 1 << 6;
constexpr Places own_memory = private_memory | local_memory;
constexpr Places behind_l1 = 1 << 7;  // marks what such a load has read
constexpr unsigned first_pointer_bit = 8;
constexpr Places real_places = ~Places{0} << first_pointer_bit | place::anywhere | place::program;

// What is known of a register, or of a kind of memory.
struct Value {
  Places points_to = 0;
  Places depends_on = 0;

  Value operator|(const Value& other) const { return {points_to | other.points_to, depends_on | other.depends_on}; }
  bool operator==(const Value&) const = default;
  // Returns whether it has grown.
  bool absorb(const Value& other) {
    const Value before = std::exchange(*this, *this | other);
    return before != *this;
  }
};

struct Registers {
  std::array<Value, gcn::operand::v0 + 256> values{};  // by operand number
  // Some lanes are off and no branch passes over this code, so they keep what their registers held.
  bool partly_masked = false;

  bool absorb(const Registers& other) {
    bool grew = other.partly_masked && !std::exchange(partly_masked, true);
    for (std::size_t index = 0; index < values.size(); ++index) grew |= values[index].absorb(other.values[index]);
    return grew;
  }

  Registers with_vectors_of(const Registers& other) const {
    Registers result = *this;
    std::ranges::copy(std::span(other.values).subspan(gcn::operand::v0), result.values.begin() + gcn::operand::v0);
    return result;
  }
};

bool is_named(const Instruction& instruction, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return instruction.opcode->name.find(part) != std::string::npos; });
}

class FlowTracer {
public:
  FlowTracer(const gcn::CodeObject& code, const gcn::KernelInfo& kernel) : kernel_(kernel) {
    using enum gcn::ArgumentKind;
    for (const gcn::KernelArgument& argument : kernel.arguments) {
      const bool is_offset = argument.kind >= hidden_global_offset_x && argument.kind <= hidden_none;
      if (argument.kind == by_value || argument.kind == dynamic_shared_pointer || is_offset) continue;
      // Very many arguments share bits.
      const unsigned bit = first_pointer_bit + flow_.pointers.size() % (64 - first_pointer_bit);
      flow_.pointers.push_back({argument.offset, Places{1} << bit});
    }
    const std::uint64_t entry = kernel.descriptor_offset + kernel.descriptor.entry_offset;
    for (const gcn::Symbol& symbol : code.symbols()) {
      if (symbol.is_function && symbol.offset == entry) code_ = code.code_of(symbol);
    }
  }

  DataFlow result() {
    try {
      trace();
    } catch (const Error&) {
      flow_.reads = flow_.writes = flow_.steering = ~Places{0};
    }
    flow_.may_spin = (flow_.steering & behind_l1) != 0;
    for (Places* places : {&flow_.reads, &flow_.writes, &flow_.steering}) *places &= real_places;
    return flow_;
  }

private:
  static constexpr unsigned scc = gcn::operand::scc;
  static constexpr unsigned v0 = gcn::operand::v0;

  enum class Lanes : std::uint8_t { all, of_first_arm, of_second_arm };

  void trace() {
    entries_[0] = first_registers();
    do {
      memory_grew_ = false;
      for (const auto& [offset, registers] : entries_) pending_.insert(offset);
      while (!pending_.empty()) follow(pending_.extract(pending_.begin()).value());
    } while (memory_grew_);
  }

  Registers first_registers() const {
    Registers registers;
    unsigned next = 0;
    const auto give = [&](bool wanted, unsigned count, Places place) {
      for (; wanted && count > 0; --count) registers.values[next++].points_to = place;
    };
    give(kernel_.descriptor.wants_scratch_resource, 4, private_memory);
    give(kernel_.descriptor.wants_packet_address, 2, launch_data);
    give(kernel_.descriptor.wants_queue_address, 2, queue_data);
    give(kernel_.descriptor.wants_kernarg_address, 2, argument_block);
    return registers;
  }

  void reach(std::uint64_t offset, const Registers& registers) {
    const auto [entry, is_new] = entries_.try_emplace(offset, registers);
    if (is_new || entry->second.absorb(registers)) pending_.insert(offset);
  }

  // The wavefront runs both arms of an `if`, but each lane exactly one. So what the first arm has left in vector
  // registers passes over the second, which sees those from before the first.
  void follow(std::uint64_t offset) {
    now_ = entries_.at(offset);
    const auto before_if = before_ifs_.find(offset);
    if (before_if == before_ifs_.end()) return run_from(offset, Lanes::all);
    run_from(offset, Lanes::of_first_arm);
    now_ = entries_.at(offset).with_vectors_of(before_if->second);
    run_from(offset, Lanes::of_second_arm);
  }

  // Whether the code here turns to the lanes of an `else`, in one of the compiler's two ways.
  bool begins_else(std::uint64_t offset) const {
    using Names = std::vector<std::string_view>;
    Names masking;
    while (offset < code_.size()) {
      const Instruction instruction = gcn::decode(code_.subspan(offset));
      if (instruction.unit == gcn::Unit::branch || instruction.control == gcn::Control::end_program) {
        return instruction.opcode->name == "s_cbranch_execz" &&
               (masking == Names{"s_andn2_saveexec_b64"} || masking == Names{"s_or_saveexec_b64", "s_xor_b64"});
      }
      if (instruction.has(gcn::flag::writes_exec)) masking.emplace_back(instruction.opcode->name);
      offset += instruction.size;
    }
    return false;
  }

  void run_from(std::uint64_t offset, Lanes lanes) {
    do {
      if (offset >= code_.size()) throw Error("the kernel leaves its function");
      const Instruction instruction = gcn::decode(code_.subspan(offset));
      offset += instruction.size;
      if (instruction.control == gcn::Control::end_program || is_named(instruction, {"s_trap"})) return;
      if (instruction.unit != gcn::Unit::branch) {
        step(instruction);
      } else if (!branch(instruction, offset, lanes) || std::exchange(lanes, Lanes::all) == Lanes::of_first_arm) {
        return;
      }
    } while (!entries_.contains(offset));
    reach(offset, now_);
  }

  // Returns whether it may fall through.
  bool branch(const Instruction& instruction, std::uint64_t next, Lanes lanes) {
    if (instruction.opcode->encoding != Encoding::sopp) throw Error("the kernel calls a function");
    if (instruction.has(gcn::flag::branches_on_scc)) steer_by(now_.values[scc]);
    if (is_named(instruction, {"vcc"})) steer_by(read(gcn::operand::vcc, 2));
    if (is_named(instruction, {"exec"})) now_.partly_masked = false;
    const std::uint64_t target = next + 4 * std::int64_t{static_cast<std::int16_t>(instruction.field(0, 16))};
    const bool is_to_else = instruction.opcode->name == "s_cbranch_execz" && begins_else(target);
    if (is_to_else && before_ifs_[target].absorb(now_)) pending_.insert(target);
    const bool takes_lanes = lanes == Lanes::of_first_arm || (lanes == Lanes::all && !is_to_else);
    reach(target, takes_lanes ? now_ : now_.with_vectors_of({}));
    return instruction.opcode->name != "s_branch";
  }

  void step(const Instruction& instruction) {
    if (instruction.control == gcn::Control::read_clock) return write(instruction.destination, 2, {});
    if (instruction.control != gcn::Control::none) return;
    switch (instruction.unit) {
      case gcn::Unit::scalar_memory: return load_scalars(instruction);
      case gcn::Unit::vector_memory: return access_memory(instruction);
      case gcn::Unit::local_memory: return access_local_memory(instruction);
      default: is_named(instruction, {"movrel", "readlane", "writelane"}) ? move(instruction) : compute(instruction);
    }
  }

  Value read(unsigned first, unsigned count) const {
    if (first == gcn::operand::vccz) return now_.values[gcn::operand::vcc] | now_.values[gcn::operand::vcc + 1];
    if (first >= gcn::operand::scalar_file_size && first < v0) return now_.values[first];
    Value value;
    for (const Value& part : span_of(now_.values, first, count)) value.absorb(part);
    return value;
  }

  Value source(const Instruction& instruction, unsigned index) const {
    const gcn::OperandType type = instruction.opcode->sources[index];
    return type ? read(instruction.sources[index], type.registers) : Value{};
  }

  // As much of a range of registers as lies in their file.
  template <typename File>
  static auto span_of(File& values, unsigned first, unsigned count) -> decltype(std::span(values).subspan(0, 0)) {
    const std::size_t end = first < v0 ? gcn::operand::scalar_file_size : values.size();
    return std::span(values).subspan(first, std::min<std::size_t>(count, end - first));
  }

  void write(unsigned first, unsigned count, const Value& value) {
    for (Value& part : span_of(now_.values, first, count)) {
      part = first >= v0 && now_.partly_masked ? part | value : value;
    }
  }

  void steer_by(const Value& value) { flow_.steering |= value.depends_on; }

  void compute(const Instruction& instruction) {
    const gcn::Opcode& opcode = *instruction.opcode;
    Value value = source(instruction, 0) | source(instruction, 1) | source(instruction, 2);
    if (is_named(instruction, {"s_addc", "s_subb", "s_cselect", "s_cmov"})) value.absorb(now_.values[scc]);
    if (is_named(instruction, {"v_div_fmas"})) value.absorb(read(gcn::operand::vcc, 2));
    if ((value.points_to & argument_block) != 0 && !is_named(instruction, {"s_mov_"})) {
      value.points_to = (value.points_to & ~argument_block) | launch_data;
    }
    // A loaded number that is scaled is an index, and no pointer.
    if (!is_named(instruction, {"mov", "add_", "addc", "cndmask", "cselect", "lane"}) ||
        is_named(instruction, {"_f"})) {
      value.points_to &= ~place::anywhere;
    }
    if (opcode.name == "s_getpc_b64") value.points_to = place::program;
    if (instruction.has(gcn::flag::writes_exec) || is_named(instruction, {"s_setreg", "v_cmpx"})) {
      steer_by(std::exchange(value, {}));
      now_.partly_masked = opcode.name != "s_or_b64" && opcode.name != "s_or_saveexec_b64";
    }
    const Value flag{.depends_on = value.depends_on};
    const bool to_vector = instruction.unit == gcn::Unit::vector_alu && !opcode.is(gcn::trait::scalar_result);
    write(instruction.destination + (to_vector ? v0 : 0), opcode.result.registers, value);
    if (opcode.is(gcn::trait::writes_mask)) write(instruction.mask_destination, 2, flag);
    if (instruction.has(gcn::flag::writes_scc) || is_named(instruction, {"s_cmp", "s_bitcmp"})) now_.values[scc] = flag;
  }

  // The compiler spills scalar registers to single lanes, and keeps small arrays in registers.
  void move(const Instruction& instruction) {
    constexpr unsigned all = 256;
    const unsigned destination = instruction.destination + (instruction.unit == gcn::Unit::vector_alu ? v0 : 0);
    const bool names_constant_lane = instruction.sources[1] >= gcn::operand::zero;
    Value value = source(instruction, 0) | source(instruction, 1);
    if (is_named(instruction, {"writelane"})) {
      if (!names_constant_lane) throw Error("a lane is chosen at run time");
      memory_grew_ |= lanes_[{destination, instruction.constants[1]}].absorb(value);
    } else if (is_named(instruction, {"readlane"})) {
      if (names_constant_lane) value.absorb(lanes_[{instruction.sources[0], instruction.constants[1]}]);
      write(instruction.destination, 1, value);
    } else {
      value.absorb(read(gcn::operand::m0, 1));
      if (is_named(instruction, {"movrels"})) value.absorb(read(instruction.sources[0], all));
      const bool anywhere = is_named(instruction, {"movreld", "movrelsd"});
      for (Value& part : span_of(now_.values, destination, anywhere ? all : instruction.opcode->result.registers)) {
        part.absorb(value);
      }
    }
  }

  Places places_at(const Value& address) {
    steer_by(address);
    return address.points_to != 0 ? address.points_to : place::anywhere | own_memory;
  }

  Value load(Places places, unsigned registers) {
    Value value{.depends_on = places & real_places};
    flow_.reads |= places;
    if (registers > 1 && value.depends_on != 0) value.points_to = place::anywhere;
    if ((places & queue_data) != 0) value.points_to |= own_memory;
    if ((places & private_memory) != 0) value.absorb(private_);
    if ((places & local_memory) != 0) value.absorb(local_);
    return value;
  }

  void load_scalars(const Instruction& instruction) {
    const Value address = source(instruction, 0) | source(instruction, 1);
    const unsigned registers = instruction.opcode->result.registers;
    if (address.points_to != argument_block || instruction.sources[1] != gcn::operand::literal) {
      return write(instruction.destination, registers, load(places_at(address), registers));
    }
    write(instruction.destination, registers, {});
    for (const DataFlow::Pointer& pointer : flow_.pointers) {
      for (const std::uint64_t half : {pointer.offset, pointer.offset + 4}) {
        const std::uint64_t index = (half - instruction.constants[1]) / 4;
        if (index < registers) write(instruction.destination + index, 1, {.points_to = pointer.place});
      }
    }
  }

  void access_memory(const Instruction& instruction) {
    const gcn::Opcode& opcode = *instruction.opcode;
    if (opcode.encoding == Encoding::mimg) return access_image(instruction);
    const bool is_flat = opcode.encoding == Encoding::flat;
    Value address = source(instruction, 0);
    if (!is_flat) {
      if (opcode.encoding == Encoding::mubuf && instruction.field(16, 1) != 0) throw Error("it loads to the LDS");
      const gcn::BufferFields fields(instruction);
      address = read(instruction.sources[0], fields.address_registers()) | read(fields.resource, 4) |
                read(instruction.sources[2], 1);
    }
    const Places places = places_at(address);
    if (opcode.sources[1]) {
      flow_.writes |= places;
      const Value stored = source(instruction, 1);
      if ((places & private_memory) != 0) memory_grew_ |= private_.absorb(stored);
      if ((places & local_memory) != 0) memory_grew_ |= local_.absorb(stored);
    }
    if (!opcode.result) return;
    Value value = load(places, opcode.result.registers);
    const bool glc = instruction.field(is_flat ? 16 : 14, 1) != 0;
    const bool atomic = opcode.is(gcn::trait::atomic);
    if (glc && !atomic && (places & real_places) != 0) value.depends_on |= behind_l1;
    if (glc || !atomic) write(v0 + instruction.destination, opcode.result.registers, value);
  }

  // An image's texels lie wherever its descriptor says.
  void access_image(const Instruction& instruction) {
    constexpr unsigned most_registers = 4;
    const gcn::ImageFields fields(instruction);
    steer_by(read(instruction.sources[0], most_registers) | read(fields.resource, 8));
    if (instruction.opcode->is(gcn::trait::samples)) steer_by(read(fields.sampler, 4));
    if (is_named(instruction, {"store", "atomic"})) flow_.writes |= place::anywhere;
    if (is_named(instruction, {"store"})) return;
    const Value texel = load(place::anywhere, 1);
    for (Value& part : span_of(now_.values, v0 + instruction.destination, most_registers)) part.absorb(texel);
  }

  // Its addresses steer too, since they decide the bank conflicts.
  void access_local_memory(const Instruction& instruction) {
    steer_by(source(instruction, 0));
    memory_grew_ |= local_.absorb(source(instruction, 1) | source(instruction, 2));
    write(v0 + instruction.destination, instruction.opcode->result.registers, local_);
  }

  const gcn::KernelInfo& kernel_;
  std::span<const std::byte> code_;
  DataFlow flow_;
  std::map<std::uint64_t, Registers> entries_;     // at the targets of branches
  std::map<std::uint64_t, Registers> before_ifs_;  // by where their `else` begins
  std::set<std::uint64_t> pending_;
  Registers now_;

  // These only grow, wherever the kernel is.
  Value local_;
  Value private_;
  std::map<std::pair<unsigned, std::uint64_t>, Value> lanes_;
  bool memory_grew_ = false;
};

}  // namespace

DataFlow trace_data_flow(const gcn::CodeObject& code, const gcn::KernelInfo& kernel) {
  return FlowTracer(code, kernel).result();
}

}  // namespace triveni::driver
