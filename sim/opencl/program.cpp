#include "sim/opencl/program.hpp"

#include "sim/opencl/entry.hpp"

namespace triveni::opencl {

Address Executable::address() {
  if (!loaded_) loaded_.emplace(session::driver().load_code(code_.file()), CL_OUT_OF_RESOURCES);
  return loaded_->address();
}

void Program::Build::accept(std::string new_binary) {
  if (compiler::kind_of(new_binary) == compiler::BinaryKind::executable) {
    executable = std::make_shared<Executable>(new_binary);
  }
  binary = std::move(new_binary);
}

cl_program_binary_type Program::Build::binary_type() const {
  const auto kind = compiler::kind_of(binary);
  if (kind == compiler::BinaryKind::object) return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  if (kind == compiler::BinaryKind::library) return CL_PROGRAM_BINARY_TYPE_LIBRARY;
  return kind ? CL_PROGRAM_BINARY_TYPE_EXECUTABLE : CL_PROGRAM_BINARY_TYPE_NONE;
}

Program::Program(Context& context, std::optional<std::string> source, std::string binary)
    : context_(context.shared()), source_(std::move(source)) {
  build_.accept(std::move(binary));
}

const std::shared_ptr<Executable>& Program::executable() const {
  require(build_.executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return build_.executable;
}

bool Program::rebuild(const char* options, cl_int invalid_options,
                      const std::function<compiler::Result(std::string_view)>& step) {
  const bool has_kernels = build_.executable.use_count() > 1;
  require(!has_kernels, CL_INVALID_OPERATION);
  // Without a source, the binary is all there is to build from, and must outlast a failure.
  build_ = {.status = CL_BUILD_ERROR, .options = options ? options : "", .binary = source_ ? "" : build_.binary};
  try {
    const compiler::Result result = step(build_.options);
    build_.log = result.log;
    if (!result.succeeded()) return false;
    build_.accept(result.binary);
    build_.status = CL_BUILD_SUCCESS;
  } catch (const Error& error) {
    build_.log += fmt::format("error: {}\n", error.what());
    require(!dynamic_cast<const compiler::InvalidOptions*>(&error), invalid_options);
  }
  return build_.status == CL_BUILD_SUCCESS;
}

namespace {

constexpr const char* source_name = "program.cl";

// Builds are over when their call returns, so the callback comes from within the call.
class BuildCallback {
public:
  using Function = void (*)(cl_program, void*);

  BuildCallback(Function function, void* user_data) : function_(function), user_data_(user_data) {
    require(function || !user_data, CL_INVALID_VALUE);
  }

  void operator()(Program& program) const {
    if (function_) call_on_return([*this, held = program.shared()] { function_(held->handle(), user_data_); });
  }

private:
  Function function_;
  void* user_data_;
};

cl_program create_from_source(Context& context, cl_uint count, const char** pieces, const std::size_t* lengths) {
  std::string source;
  for (std::size_t index = 0; const char* piece : required_list(count, pieces)) {
    require(piece != nullptr, CL_INVALID_VALUE);
    // Programs often count the final zero, or a whole zero-filled buffer, into a length.
    const std::size_t length = lengths ? lengths[index++] : 0;
    source.append(piece, length > 0 ? strnlen(piece, length) : std::strlen(piece));
  }
  return Program::create(context, std::move(source), "");
}

bool is_valid_binary(std::string_view binary) {
  try {
    Program::Build().accept(std::string(binary));
    return compiler::kind_of(binary).has_value();
  } catch (const Error&) {
    return false;
  }
}

cl_program create_from_binary(Context& context, cl_uint count, const cl_device_id* devices, const std::size_t* lengths,
                              const unsigned char** binaries, cl_int* statuses) {
  context.check(required_list(count, devices));
  require(lengths && binaries, CL_INVALID_VALUE);
  std::string_view binary;
  cl_int outcome = CL_SUCCESS;
  for (cl_uint index = 0; index < count; ++index) {
    cl_int status = CL_INVALID_VALUE;
    if (lengths[index] > 0 && binaries[index]) {
      binary = {reinterpret_cast<const char*>(binaries[index]), lengths[index]};
      status = is_valid_binary(binary) ? CL_SUCCESS : CL_INVALID_BINARY;
    }
    if (statuses) statuses[index] = status;
    if (status != CL_SUCCESS) outcome = status;
  }
  require(outcome == CL_SUCCESS, outcome);
  return Program::create(context, std::nullopt, std::string(binary));
}

void build_program(Program& program, cl_uint device_count, const cl_device_id* devices, const char* options,
                   BuildCallback::Function function, void* user_data) {
  const BuildCallback callback(function, user_data);
  program.context().check(optional_list(device_count, devices));
  require(program.source() || !program.build().binary.empty(), CL_INVALID_OPERATION);
  const bool built = program.rebuild(options, CL_INVALID_BUILD_OPTIONS, [&](std::string_view text) {
    return program.source() ? compiler::build({source_name, *program.source()}, text)
                            : compiler::build_binary(program.build().binary, text);
  });
  callback(program);
  require(built, CL_BUILD_PROGRAM_FAILURE);
}

void compile_program(Program& program, cl_uint device_count, const cl_device_id* devices, const char* options,
                     cl_uint header_count, const cl_program* header_programs, const char** header_names,
                     BuildCallback::Function function, void* user_data) {
  const BuildCallback callback(function, user_data);
  program.context().check(optional_list(device_count, devices));
  const auto names = optional_list(header_count, header_names);
  std::vector<compiler::Source> headers;
  for (cl_program handle : optional_list(header_count, header_programs)) {
    const char* name = names[headers.size()];
    require(name && *name, CL_INVALID_VALUE);
    const auto header = Program::find(handle);
    require(header->source().has_value(), CL_INVALID_OPERATION);
    headers.push_back({name, *header->source()});
  }
  require(program.source().has_value(), CL_INVALID_OPERATION);
  const bool compiled = program.rebuild(options, CL_INVALID_COMPILER_OPTIONS, [&](std::string_view text) {
    return compiler::compile({source_name, *program.source()}, text, headers);
  });
  callback(program);
  require(compiled, CL_COMPILE_PROGRAM_FAILURE);
}

cl_program link_program(Context& context, cl_uint device_count, const cl_device_id* devices, const char* options,
                        cl_uint input_count, const cl_program* inputs, BuildCallback::Function function,
                        void* user_data) {
  const BuildCallback callback(function, user_data);
  context.check(optional_list(device_count, devices));
  std::vector<std::string> binaries;
  for (cl_program handle : required_list(input_count, inputs)) {
    const auto input = Program::find(handle);
    const cl_program_binary_type type = input->build().binary_type();
    require(type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
            CL_INVALID_OPERATION);
    binaries.push_back(input->build().binary);
  }
  const auto program = std::make_shared<Program>(context, std::nullopt, "");
  const bool linked = program->rebuild(options, CL_INVALID_LINKER_OPTIONS,
                                       [&](std::string_view text) { return compiler::link(binaries, text); });
  program->retain();
  callback(*program);
  if (!linked) throw Failure{CL_LINK_PROGRAM_FAILURE, program->handle()};
  return program->handle();
}

std::string kernel_names(const Program& program) {
  std::string names;
  for (const auto& kernel : program.executable()->code().kernels()) names += (names.empty() ? "" : ";") + kernel.name;
  return names;
}

Info plain_program_info(Program& program, cl_program_info name) {
  const std::vector<cl_device_id>& devices = program.context().devices();
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return program.references();
    case CL_PROGRAM_CONTEXT: return program.context().handle();
    case CL_PROGRAM_NUM_DEVICES: return static_cast<cl_uint>(devices.size());
    case CL_PROGRAM_DEVICES: return devices;
    case CL_PROGRAM_SOURCE: return program.source().value_or("");
    case CL_PROGRAM_BINARY_SIZES: return program.build().binary.size();
    case CL_PROGRAM_NUM_KERNELS: return program.executable()->code().kernels().size();
    case CL_PROGRAM_KERNEL_NAMES: return kernel_names(program);
    default: throw Failure{CL_INVALID_VALUE};
  }
}

// For the binaries alone, `value` does not receive the answer but says where to put it.
void program_info(Program& program, cl_program_info name, std::size_t capacity, void* value, std::size_t* size) {
  if (name != CL_PROGRAM_BINARIES) return plain_program_info(program, name).deliver(capacity, value, size);
  require(!value || capacity >= sizeof(char*), CL_INVALID_VALUE);
  if (char* target = value ? *static_cast<char**>(value) : nullptr) {
    program.build().binary.copy(target, std::string::npos);
  }
  if (size) *size = sizeof(char*);
}

Info build_info(Program& program, cl_device_id device, cl_program_build_info name) {
  program.context().check(device);
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return program.build().status;
    case CL_PROGRAM_BUILD_OPTIONS: return program.build().options;
    case CL_PROGRAM_BUILD_LOG: return program.build().log;
    case CL_PROGRAM_BINARY_TYPE: return program.build().binary_type();
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

void add_program_entries(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = entry<create_from_source>;
  table.clCreateProgramWithBinary = entry<create_from_binary>;
  table.clRetainProgram = entry<retain_object<Program>>;
  table.clReleaseProgram = entry<release_object<Program>>;
  table.clBuildProgram = entry<build_program>;
  table.clCompileProgram = entry<compile_program>;
  table.clLinkProgram = entry<link_program>;
  table.clGetProgramInfo = entry<program_info>;
  table.clGetProgramBuildInfo = entry<build_info>;
}

}  // namespace triveni::opencl
