#include "sim/fpga/validation.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <string_view>

#include "sim/core/error.hpp"

namespace triveni::fpga {
namespace {

void require_that(bool holds, std::string_view fault) {
  if (!holds) throw Error("{}", fault);
}

void require_within(std::string_view what, std::uint64_t value, std::uint64_t least, std::uint64_t most) {
  if (value < least || value > most) throw Error("{} is {}, but must be from {} to {}", what, value, least, most);
}

template <typename Enumeration>
void require_known(std::string_view what, Enumeration value, Enumeration last) {
  require_within(what, static_cast<std::uint64_t>(value), 0, static_cast<std::uint64_t>(last));
}

template <typename Item>
const Item& listed(std::string_view what, const std::vector<Item>& list, std::uint64_t index) {
  if (index >= list.size()) throw Error("there is no {} {}", what, index);
  return list[index];
}

bool gives_result(const Node& node) { return node.bits != 0 && node.kind != Kind::store && node.kind != Kind::pack; }

// Walks a kernel's nodes in order.
class GraphChecker {
public:
  GraphChecker(const Program& program, const Kernel& kernel)
      : program_(program), kernel_(kernel), loop_of_(kernel.nodes.size()), words_(kernel.nodes.size()) {}

  void check() {
    for (at_ = 0; at_ < kernel_.nodes.size(); ++at_) {
      listed("place", program_.places, node().place);
      try {
        loop_of_[at_] = open_.empty() ? no_value : open_.back();
        require_within("its width", node().bits, 0, 64);
        check_node();
      } catch (const Error& fault) {
        throw Error("node {} ({}): {}", at_, program_.source_of(node().place), fault.what());
      }
    }
    require_that(open_.empty(), "a loop has no end");
  }

private:
  const Node& node() const { return kernel_.nodes[at_]; }

  void has_operands(std::size_t count) const {
    for (std::size_t index = 0; index < node().operands.size(); ++index) {
      if ((node().operands[index] != no_value) != (index < count)) throw Error("it must have {} operands", count);
    }
  }

  void has_bits(unsigned least, unsigned most) const { require_within("its width", node().bits, least, most); }

  const Node& earlier(std::size_t operand) const {
    if (node().operands[operand] >= at_) throw Error("operand {} does not come before it", operand);
    return kernel_.nodes[node().operands[operand]];
  }

  unsigned bits_of(std::size_t operand) const {
    if (!gives_result(earlier(operand))) throw Error("operand {} has no result", operand);
    return earlier(operand).bits;
  }

  void takes(std::size_t operand, unsigned bits) const {
    if (bits_of(operand) != bits) throw Error("operand {} has {} bits, not {}", operand, bits_of(operand), bits);
  }

  void check_node() {
    switch (node().kind) {
      case Kind::constant:
      case Kind::argument:
      case Kind::query: return check_source();
      case Kind::operation: return check_operation();
      case Kind::load:
      case Kind::store:
      case Kind::atomic: return check_access();
      case Kind::fence:
      case Kind::barrier: return check_fence();
      case Kind::read:
      case Kind::try_read:
      case Kind::write:
      case Kind::try_write: return check_channel_end();
      case Kind::unpack: return check_unpack();
      case Kind::pack: return check_pack();
      case Kind::loop: return open_loop();
      case Kind::carry: return check_carry();
      case Kind::repeat: return close_loop();
    }
    throw Error("its kind is unknown");
  }

  void check_source() const {
    has_operands(0);
    has_bits(1, 64);
    const std::uint64_t immediate = node().immediate;
    if (node().kind == Kind::constant) {
      require_that(std::bit_width(immediate) <= node().bits, "the constant is wider than the node");
    } else if (node().kind == Kind::query) {
      require_within("its query", immediate, 0, query_count - 1);
    } else {
      require_that(immediate < kernel_.argument_bytes && immediate + (node().bits + 7) / 8 <= kernel_.argument_bytes,
                   "it lies outside the arguments");
    }
  }

  void check_operation() const {
    const OperatorRow& row = row_of(node().op);
    has_operands(row.arity);
    has_bits(1, 64);
    for (std::size_t operand = 1; operand < row.arity; ++operand) bits_of(operand);
    if (node().op == Operator::select) {
      takes(0, 1);
      takes(1, node().bits);
      takes(2, node().bits);
    }
    if (row.function_for(bits_of(0), node().bits) == nullptr) {
      throw Error("{} has no form from {} bits to {}", row.name, bits_of(0), node().bits);
    }
  }

  void check_access() const {
    const Access& access = listed("access", kernel_.accesses, node().immediate);
    std::size_t count = node().kind == Kind::load ? 2 : 3;
    if (node().kind == Kind::atomic && access.atomic == Atomic::compare_exchange) count = 4;
    has_operands(count);
    require_that(node().bits >= 8 && std::has_single_bit(node().bits), "its width must be 8, 16, 32 or 64");
    takes(0, 1);
    bits_of(1);
    for (std::size_t operand = 2; operand < count; ++operand) takes(operand, node().bits);
    require_that(node().kind == Kind::load || !kernel_.memories[access.memory].is_table, "it writes to a table");
  }

  void check_fence() const {
    has_operands(0);
    has_bits(0, 0);
    require_within("its mask", node().immediate, 0, fenced_local | fenced_global | fenced_channels);
    require_that(node().kind == Kind::fence || !kernel_.single_work_item, "a single work-item has no barriers");
  }

  void check_channel_end() const {
    const Channel& channel = listed("channel", program_.channels, node().immediate);
    const bool writes = node().kind == Kind::write || node().kind == Kind::try_write;
    has_operands(writes ? 2 : 1);
    has_bits(1, 1);
    takes(0, 1);
    if (!writes) return;
    require_that(earlier(1).kind == Kind::pack, "it must write a pack");
    require_within("its number of words", words_[node().operands[1]], channel.words, channel.words);
  }

  void check_unpack() const {
    has_operands(1);
    has_bits(1, 64);
    const Node& read = earlier(0);
    require_that(read.kind == Kind::read || read.kind == Kind::try_read, "it must unpack a read");
    require_that(loop_of_[node().operands[0]] == loop_of_[at_], "its read is in another loop");
    require_within("its word", node().immediate, 0, program_.channels[read.immediate].words - 1);
  }

  void check_pack() {
    const bool first = node().operands[1] == no_value;
    has_operands(first ? 1 : 2);
    bits_of(0);
    require_that(first || earlier(1).kind == Kind::pack, "it must follow a pack");
    words_[at_] = first ? 1 : words_[node().operands[1]] + 1;
    require_within("its number of words", words_[at_], 1, limits::channel_words);
  }

  void open_loop() {
    has_operands(0);
    has_bits(0, 0);
    listed("loop", kernel_.loops, node().immediate);
    open_.push_back(at_);
    require_within("the depth of loops", open_.size(), 1, limits::loop_depth);
  }

  void check_carry() const {
    has_operands(2);
    const bool heads_loop = !open_.empty() && (open_.back() == at_ - 1 || kernel_.nodes[at_ - 1].kind == Kind::carry);
    require_that(heads_loop, "a carry must follow its loop at once");
    require_that(node().operands[0] < open_.back(), "its initial value is not from before the loop");
    require_that(node().immediate == 0, "a carry has no immediate");
    takes(0, node().bits);
  }

  void close_loop() {
    has_operands(1);
    has_bits(0, 0);
    takes(0, 1);
    require_that(!open_.empty(), "no loop is open");
    for (Value carry = open_.back() + 1; kernel_.nodes[carry].kind == Kind::carry; ++carry) {
      const Value next = kernel_.nodes[carry].operands[1];
      if (next >= at_ || !gives_result(kernel_.nodes[next]) || kernel_.nodes[next].bits != kernel_.nodes[carry].bits) {
        throw Error("carry {} has no next value of its width by the end of its loop", carry);
      }
    }
    open_.pop_back();
  }

  const Program& program_;
  const Kernel& kernel_;
  Value at_ = 0;
  std::vector<Value> open_;           // loops, the innermost last
  std::vector<Value> loop_of_;        // for each node
  std::vector<std::uint32_t> words_;  // for each pack, with those before it
};

void check_memory(const Program& program, const Memory& memory) {
  listed("place", program.places, memory.place);
  require_known("a memory's space", memory.space, Space::private_memory);
  require_known("a memory's storage", memory.storage, Memory::Storage::registers);
  require_within("the size of " + memory.name, memory.bytes, 0, limits::memory_bytes);
  require_within("the number of banks of " + memory.name, memory.banks, 0, limits::banks);
  require_within("the bank width of " + memory.name, memory.bank_bytes, 0, limits::banks);
  require_within("the pumping of " + memory.name, memory.pumps, 0, 2);
  require_within("the number of ports of " + memory.name, std::max(memory.read_ports, memory.write_ports), 0,
                 limits::banks);
  require_that(!memory.is_table || (memory.space == Space::global && memory.bytes <= program.data.size()),
               "a table is not in the program's data");
}

void check_lists(const Program& program, const Kernel& kernel) {
  for (const Memory& memory : kernel.memories) check_memory(program, memory);
  for (const Access& access : kernel.accesses) {
    listed("memory", kernel.memories, access.memory);
    require_known("an atomic", access.atomic, Atomic::unsigned_maximum);
    require_known("an access's hint", access.hint, Access::Hint::cached);
    require_within("a cache's size", access.cache_bytes, 0, limits::memory_bytes);
  }
  for (const Loop& loop : kernel.loops) {
    require_within("a loop's unrolling", loop.unrolled, 1, limits::nodes);
    require_within("a loop's interval", loop.interval, 0, limits::interval);
    for (const Independence& independence : loop.independent) {
      if (independence.memory) listed("memory", kernel.memories, *independence.memory);
    }
  }
  for (const UnrolledLoop& loop : kernel.unrolled_loops) listed("place", program.places, loop.place);
}

void check_kernel(const Program& program, const Kernel& kernel) {
  listed("place", program.places, kernel.place);
  require_within("the number of lanes", kernel.lanes, 1, limits::lanes);
  require_within("the number of compute units", kernel.compute_units, 1, limits::compute_units);
  require_within("the size of the arguments", kernel.argument_bytes, 0, limits::argument_bytes);
  require_within("the size of local memory", kernel.local_bytes, 0, limits::memory_bytes);
  require_within("the size of private memory", kernel.private_bytes, 0, limits::memory_bytes);
  std::uint64_t items = 1;
  for (const std::uint32_t size : kernel.required_group_size.value_or(std::array{1U, 1U, 1U})) {
    require_within("the required work-group size", items *= size, 1, limits::group_size);
  }
  check_lists(program, kernel);
  GraphChecker(program, kernel).check();
}

void check_channel(const Program& program, const Channel& channel) {
  listed("place", program.places, channel.place);
  require_within("the number of words of channel " + channel.name, channel.words, 1, limits::channel_words);
  require_within("the width of channel " + channel.name, channel.bits, 0, 64 * limits::channel_words);
  require_within("the depth of channel " + channel.name, channel.depth, 0, limits::channel_depth);
}

}  // namespace

void validate(const Program& program) {
  require_that(!program.places.empty(), "the program has no places");
  require_within("the number of kernels", program.kernels.size(), 0, limits::kernels);
  require_within("the number of channels", program.channels.size(), 0, limits::channels);
  require_within("the size of the program's data", program.data.size(), 0, limits::memory_bytes);
  for (const std::uint64_t offset : program.relocations) {
    require_that(offset < program.data.size() && program.data.size() - offset >= sizeof(std::uint64_t),
                 "a relocation lies outside the program's data");
  }
  for (const Channel& channel : program.channels) check_channel(program, channel);

  std::map<std::string_view, bool> autorun;
  std::uint64_t nodes = 0;
  for (const Kernel& kernel : program.kernels) {
    try {
      const auto [other, is_new] = autorun.emplace(kernel.name, kernel.autorun);
      require_that(is_new || (kernel.autorun && other->second), "another kernel has its name");
      check_kernel(program, kernel);
      nodes += kernel.nodes.size() * kernel.lanes * kernel.compute_units;
      require_within("the number of operations so far", nodes, 0, limits::nodes);
    } catch (const Error& fault) {
      throw Error("kernel {}: {}", kernel.name, fault.what());
    }
  }
}

}  // namespace triveni::fpga
