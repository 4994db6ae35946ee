#include "sim/compiler/tool/gpu.hpp"

#include <set>

#include "sim/compiler/client.hpp"

namespace triveni::compiler::gpu {
namespace {

constexpr int most_printf_arguments = 128;

// With denormals flushed, a * b + c is one full-rate v_mad_f32.
Words target_arguments() {
  return {"--target=amdgcn-amd-amdhsa",          "-mcpu=kaveri", "-mcode-object-version=4", "-nogpulib", "-Xclang",
          "-fdenormal-fp-math-f32=preserve-sign"};
}

// LLVM turns printf into stores to a buffer, guided by the format. It refuses a format that is not a literal, prints
// ??? for such a string, rounds double constants to float and miscounts some strings. So it is given a format that
// stores every argument as it is, the real format first, and the host does the rest (sim/opencl/printf.hpp).
std::string printf_macro() {
  std::string format;
  for (int argument = 0; argument < most_printf_arguments; ++argument) format += "%p";
  return fmt::format("#define printf(...) printf(\"{}\", __VA_ARGS__)\n", format);
}

// Two build options change what device_enqueue.cl does. Clang crashes on its own CLK_NULL_QUEUE, which is a plain 0.
constexpr const char* enqueue_prelude = R"(
#if __OPENCL_C_VERSION__ >= 200
#undef CLK_NULL_QUEUE
#define CLK_NULL_QUEUE __builtin_astype(0UL, queue_t)
#ifdef __TRIVENI_DEBUG__
__attribute__((weak)) bool __enqueue_explains_failures(void) { return true; }
#else
__attribute__((weak)) bool __enqueue_explains_failures(void) { return false; }
#endif
#ifdef __TRIVENI_UNIFORM_GROUPS__
__attribute__((weak)) bool __enqueue_needs_uniform_groups(void) { return true; }
#else
__attribute__((weak)) bool __enqueue_needs_uniform_groups(void) { return false; }
#endif
#endif
)";

// The letters that start the mangled names in a module, such as the `s` of _Z4sqrtf. One too many does no harm.
std::set<char> initials_of_built_ins(std::string_view bitcode) {
  std::set<char> initials;
  for (std::size_t at = 0; (at = bitcode.find("_Z", at)) != std::string_view::npos; at += 2) {
    const std::size_t name = bitcode.find_first_not_of("0123456789", at + 2);
    if (name < bitcode.size() && bitcode[name] >= 'a' && bitcode[name] <= 'z') initials.insert(bitcode[name]);
  }
  return initials;
}

// See split_built_ins.cmake.
Words built_in_functions(const std::string& bitcode) {
  const std::filesystem::path folder = beside_tool("");
  Words paths{folder / "device_enqueue.bc", folder / "corrections.bc"};
  for (const char initial : initials_of_built_ins(bitcode)) {
    const std::filesystem::path part = folder / fmt::format("built_ins/{}.bc", initial);
    if (exists(part)) paths.push_back(part);
  }
  // The corrections again, for what those parts call.
  paths.insert(paths.end(), {folder / "built_ins/rest.bc", folder / "corrections.bc"});
  return paths;
}

Words device_libraries(const std::string& bitcode, const Options& options) {
  const auto control = [](const char* name, bool on) { return fmt::format("oclc_{}_{}", name, on ? "on" : "off"); };
  Words paths = built_in_functions(bitcode);
  for (const std::string& name :
       Words{"ocml", "ockl", control("daz_opt", true), control("unsafe_math", options.unsafe_math),
             control("finite_only", options.finite_math), control("correctly_rounded_sqrt", options.exact_square_root),
             control("wavefrontsize64", true), "oclc_isa_version_700", "oclc_abi_version_400"}) {
    paths.push_back(fmt::format("{}/{}.bc", TRIVENI_DEVICE_LIBRARIES, name));
  }
  return paths;
}

}  // namespace

Dialect dialect() {
  Words arguments = target_arguments();
  arguments.insert(arguments.end(), {"-D__GPU__", "-D__Spectre__", "-I", beside_tool("../../include")});
  return common_dialect(Target::gpu, arguments, printf_macro() + enqueue_prelude);
}

std::string make_executable(Workshop& workshop, const std::string& bitcode, const Options& options) {
  const std::string program = workshop.write("program.bc", bitcode);
  // This comes before the device libraries, whose own printf does nothing.
  if (bitcode.find("printf") != std::string::npos) {
    workshop.run("opt", {"-passes=amdgpu-printf-runtime-binding", "-o", program}, bitcode);
  }
  // Functions compiled with -cl-opt-disable are marked, and stay as they are.
  Words arguments = target_arguments();
  arguments.insert(arguments.end(), {"-O3", "-mllvm", "-amdgpu-internalize-symbols", "-fdebug-compilation-dir=.", "-w",
                                     "-fno-crash-diagnostics", "-c", program, "-o", workshop.path("program.o")});
  arguments.push_back("-fpass-plugin=" + beside_tool("gpu_passes.so"));
  for (const std::string& library : device_libraries(bitcode, options)) {
    arguments.insert(arguments.end(), {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library});
  }
  try {
    Workshop().run("clang", arguments);  // apart, so that a crash stays out of the log
  } catch (const Error& error) {
    // LLVM cannot call a kernel from another unless it inlines it, which -cl-opt-disable or noinline prevents.
    if (std::string_view(error.what()).find("Unsupported calling convention") == std::string_view::npos) throw;
    workshop.run("opt",
                 {"-passes=forceattrs", "-force-remove-attribute=optnone", "-force-remove-attribute=noinline",
                  "-force-attribute=alwaysinline", "-o", program},
                 workshop.read("program.bc"));
    workshop.run("clang", arguments);
  }
  workshop.run("ld.lld", {"-shared", "--no-undefined", "--threads=1", workshop.path("program.o"), "-o",
                          workshop.path("program.co")});
  return workshop.read("program.co");
}

}  // namespace triveni::compiler::gpu
