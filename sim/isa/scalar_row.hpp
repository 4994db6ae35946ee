// Turns what a scalar instruction means into a row of the table.
//
// The meaning is a lambda. Its parameters give the sources' types, in order, and a last bool receives SCC. It returns
// a number, a bool for SCC, or both as Flagged.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "sim/isa/operands.hpp"

namespace triveni::gcn {

template <typename Value>
void write_scalar(Wavefront& wavefront, unsigned first, Value value) {
  std::memcpy(&wavefront.scalars[first], &value, sizeof value);
}

template <typename Meaning, typename = SignatureOf<Meaning>>
struct ScalarJob;

template <typename Meaning, typename Result, typename... Parameters>
struct ScalarJob<Meaning, Signature<Result, Parameters...>> {
  template <typename Value>
  static Value read(const Instruction& instruction, unsigned source, const Wavefront& wavefront) {
    if constexpr (std::is_same_v<Value, bool>) {
      return wavefront.scc;
    } else {
      return read_uniform<std::make_unsigned_t<Value>>(instruction, source, wavefront);
    }
  }

  static void run(const Instruction& instruction, Wavefront& wavefront) {
    const Result result = [&]<std::size_t... source>(std::index_sequence<source...>) {
      return Meaning{}(read<Parameters>(instruction, source, wavefront)...);
    }(std::index_sequence_for<Parameters...>{});
    if constexpr (std::is_same_v<Result, bool>) {
      wavefront.scc = result;
    } else if constexpr (gives_flag<Result>) {
      write_scalar(wavefront, instruction.destination, result.value);
      wavefront.scc = result.flag;
    } else {
      write_scalar(wavefront, instruction.destination, result);
    }
  }

  static Opcode& describe(Opcode& row) {
    row.with_operands(type_of<Result>, {type_of<Parameters>...});
    return row.with_flags(gives_flag<Result> ? flag::writes_scc : 0).run_by(run);
  }
};

// Adds the rows of one scalar encoding. In SOPK the first source is the immediate, and the second the register.
struct ScalarRows {
  OpcodeTable& table;
  Encoding encoding;

  template <typename Meaning>
  Opcode& operator()(unsigned number, std::string name, Meaning /*meaning*/) const {
    return ScalarJob<Meaning>::describe(table.add(encoding, number, std::move(name), Unit::scalar_alu));
  }
};

}  // namespace triveni::gcn
