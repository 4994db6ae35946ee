#include "sim/isa/code_object.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "sim/core/error.hpp"
#include "sim/isa/disassembler.hpp"
#include "tests/isa/rig.hpp"

namespace triveni::gcn {
namespace {

constexpr const char* described_program = R"(constant int primes[4] = {2, 3, 5, 7};
constant int* global second_prime = &primes[1];
__attribute__((reqd_work_group_size(8, 4, 2), vec_type_hint(float4)))
kernel void scale(global const float4* restrict in, local double* room, char tag, global volatile float* out) {
  local float tile[100];
  tile[tag] = in->x + room[tag];
  out[0] = exp(tile[tag + 1]);
}
kernel void other(global int* out) { *out = *second_prime; }
)";

std::string described_object() {
  return testing::compile_opencl(described_program, {"-gline-tables-only", "-cl-kernel-arg-info"});
}

u64 offset_of(const CodeObject& object, const std::string& name) {
  return std::ranges::find(object.symbols(), name, &Symbol::name)->offset;
}

TEST(CodeObject, DescribesKernelsAndTheirArguments) {
  const CodeObject object(described_object());
  ASSERT_EQ(object.kernels().size(), 2);
  EXPECT_EQ(object.find_kernel("absent"), nullptr);
  const KernelInfo& kernel = *object.find_kernel("scale");
  EXPECT_EQ(kernel.attributes(), "reqd_work_group_size(8,4,2) vec_type_hint(float4)");
  EXPECT_EQ(kernel.max_group_size, 64);
  EXPECT_EQ(kernel.descriptor.lds_bytes, 400);
  EXPECT_EQ(kernel.descriptor.mode.bits, Mode{}.bits);
  EXPECT_EQ(kernel.descriptor.vector_registers, (kernel.vector_registers + 3) / 4 * 4);
  EXPECT_EQ(kernel.descriptor_offset + kernel.descriptor.entry_offset, offset_of(object, "scale"));

  const auto place = [&](unsigned index) {
    const KernelArgument& argument = kernel.arguments.at(index);
    return std::tuple(argument.name, argument.type_name, argument.offset, argument.size, argument.kind, argument.space);
  };
  EXPECT_EQ(place(0), std::tuple("in", "float4*", 0, 8, ArgumentKind::global_buffer, ArgumentSpace::global));
  EXPECT_EQ(place(1), std::tuple("room", "double*", 8, 4, ArgumentKind::dynamic_shared_pointer, ArgumentSpace::local));
  EXPECT_EQ(place(2), std::tuple("tag", "char", 12, 1, ArgumentKind::by_value, ArgumentSpace::none));
  EXPECT_TRUE(kernel.arguments[0].is_const && kernel.arguments[0].is_restrict && kernel.arguments[3].is_volatile);
  EXPECT_EQ(kernel.arguments[1].pointee_alignment, 8);
}

TEST(CodeObject, LoadsWithPointersRelocated) {
  const CodeObject object(described_object());
  Code image(object.image_size(), std::byte{0xff});
  constexpr u64 load_address = 0x7f00'1234'5000;
  object.load(image, load_address);
  u64 pointer = 0;
  std::memcpy(&pointer, &image[offset_of(object, "second_prime")], sizeof pointer);
  ASSERT_EQ(pointer, load_address + offset_of(object, "primes") + 4);
  EXPECT_EQ(image[pointer - load_address], std::byte{3});
}

TEST(CodeObject, GivesPrintfFormatsAsTheyWereWritten) {
  const CodeObject object(testing::compile_opencl(R"(
    global char* __printf_alloc(uint bytes) { return 0; }
    kernel void say(long n) { printf("a:\t%ld %d\\q\n", n, 1); })",
                                                  {"-nogpulib"}));
  ASSERT_EQ(object.printf_formats().size(), 1);
  EXPECT_EQ(object.printf_formats()[0].format, "a:\t%ld %d\\q\n");
  EXPECT_EQ(object.printf_formats()[0].argument_sizes, (std::vector<u32>{8, 4}));
}

TEST(CodeObject, ListingAssemblesToTheSameCodeAndNamesSourceLines) {
  const CodeObject object(described_object());
  std::istringstream listing(disassemble(object));
  std::vector<std::string> instructions;
  std::string source_line;
  std::string line_of_exp;
  // The first function, which ends at an empty line.
  for (std::string line; std::getline(listing, line) && !line.empty();) {
    if (line.starts_with("; program.cl")) source_line = line;
    if (line.starts_with("  v_exp_f32")) line_of_exp = source_line;
    if (line.starts_with("  ")) instructions.push_back(line.substr(0, line.find(';')));
  }
  EXPECT_EQ(line_of_exp, "; program.cl:7") << "inlined from the device libraries";
  const auto code = object.code_of(*std::ranges::find(object.symbols(), "scale", &Symbol::name));
  EXPECT_EQ(testing::assemble(instructions), Code(code.begin(), code.end()));
  EXPECT_EQ(object.source_line(0), "");
}

TEST(CodeObject, SaysWhyAForeignFileIsRefused) {
  const auto refusal = [](const std::string& file) -> std::string {
    try {
      return CodeObject(file).kernels().at(0).name;
    } catch (const Error& error) {
      return error.what();
    }
  };
  const std::string source = "kernel void nothing() {}";
  using ::testing::HasSubstr;
  EXPECT_THAT(refusal(source), HasSubstr("not an ELF file"));
  EXPECT_THAT(refusal(testing::compile_opencl(source, {"-mcpu=gfx900"})), HasSubstr("-mcpu=kaveri"));
  EXPECT_THAT(refusal(testing::compile_opencl(source, {"-mcode-object-version=5", "-nogpulib"})),
              HasSubstr("has version 5"));
  EXPECT_THAT(refusal(testing::compile_opencl(source, {"-c"})), HasSubstr("not linked"));
  EXPECT_THAT(refusal(testing::compile_opencl(source).substr(0, 2000)), HasSubstr("cut short"));
  const Code nested(1 << 20, std::byte{0x91});
  EXPECT_THAT([&] { Metadata::parse(nested); }, ::testing::ThrowsMessage<Error>(HasSubstr("nested")));
}

TEST(CodeObject, DamageIsRefusedOrHarmless) {
  const std::string whole = described_object();
  Random random(10);
  unsigned refused = 0;
  constexpr unsigned turns = 1500;
  for (unsigned turn = 0; turn < turns; ++turn) {
    std::string file = whole;
    for (unsigned count = 1 + random() % 8; count > 0; --count)
      file[random() % file.size()] = static_cast<char>(random());
    try {
      const CodeObject object(file);
      if (object.image_size() > 1 << 20) continue;
      Code image(object.image_size());
      object.load(image, 0);
      disassemble(object);
      for (const KernelInfo& kernel : object.kernels())
        ASSERT_LE(kernel.descriptor_offset + KernelDescriptor::size, image.size());
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, turns / 10);
  EXPECT_LT(refused, turns);
}

}  // namespace
}  // namespace triveni::gcn
