#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "sim/compiler/client.hpp"
#include "sim/isa/code_object.hpp"
#include "sim/opencl/commands.hpp"
#include "sim/opencl/context.hpp"

namespace triveni::opencl {

// A code object, which is loaded into the device at its first launch.
class Executable {
public:
  explicit Executable(std::string_view binary) : code_(binary) {}

  const gcn::CodeObject& code() const { return code_; }
  Address address();

private:
  gcn::CodeObject code_;
  std::optional<Allocation> loaded_;
};

class Program final : public Kind<Program, cl_program, CL_INVALID_PROGRAM> {
public:
  // What the program is for its device.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    std::string binary;
    std::shared_ptr<Executable> executable;  // shared with the kernels made from it

    // Throws an Error if it is a damaged code object.
    void accept(std::string new_binary);
    cl_program_binary_type binary_type() const;
  };

  Program(Context& context, std::optional<std::string> source, std::string binary);

  Context& context() const { return *context_; }
  const std::optional<std::string>& source() const { return source_; }
  const Build& build() const { return build_; }
  // Fails unless one has been built.
  const std::shared_ptr<Executable>& executable() const;

  // Replaces the build with what a step of the compiler makes. False if that failed.
  bool rebuild(const char* options, cl_int invalid_options,
               const std::function<compiler::Result(std::string_view)>& step);

private:
  std::shared_ptr<Context> context_;
  std::optional<std::string> source_;
  Build build_;
};

}  // namespace triveni::opencl
