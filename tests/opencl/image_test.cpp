// The API of images and samplers. What kernels read and write is compared with PoCL in oracle/.
#include <array>
#include <bit>
#include <numeric>
#include <random>

#include "tests/opencl/fixture.hpp"

namespace triveni::testing {
namespace {

using Place = std::array<std::size_t, 3>;
using ::testing::ElementsAre;

class Images : public OpenCl, public ::testing::WithParamInterface<cl_device_type> {
protected:
  explicit Images(cl_device_type type = GetParam()) : OpenCl(type) {}

  static constexpr cl_image_format ints{CL_R, CL_SIGNED_INT32};
  static constexpr Place start{};

  static std::vector<int> counting(std::size_t count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }

  cl_mem image_of(const cl_image_desc& shape, const cl_image_format& format = ints, cl_mem_flags flags = 0,
                  void* host = nullptr) {
    return make(clCreateImage, context, flags, &format, &shape, host);
  }

  cl_int refusal_of(const cl_image_desc& shape, const cl_image_format& format = ints, cl_mem_flags flags = 0,
                    void* host = nullptr) {
    return refusal(clCreateImage, context, flags, &format, &shape, host);
  }

  std::vector<int> texels(cl_mem image, Place region, Place origin = start) {
    std::vector<int> values(region[0] * region[1] * region[2]);
    EXPECT_CL(clEnqueueReadImage(queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, values.data(), 0, nullptr,
                                 nullptr));
    return values;
  }

  static cl_image_desc on_buffer(cl_image_desc shape, cl_mem buffer) {
    shape.buffer = buffer;
    return shape;
  }
};

TEST_P(Images, KeepThePitchesOfTheHostsMemory) {
  std::vector<int> host = counting(2 * 3 * 4);
  cl_mem image = image_of({CL_MEM_OBJECT_IMAGE3D, 3, 2, 2, 0, 16, 48}, ints, CL_MEM_USE_HOST_PTR, host.data());
  EXPECT_THAT(texels(image, {2, 2, 1}, {1, 0, 1}), ElementsAre(13, 14, 17, 18));

  launch(with(kernel_of("kernel void k(read_write image3d_t p) {"
                        "  int4 at = (int4)(get_global_id(0), 1, 1, 0);"
                        "  write_imagei(p, at, -read_imagei(p, at)); }",
                        "-cl-std=CL2.0"),
              image),
         4);
  Place origin{0, 1, 1}, region{3, 1, 1};
  std::size_t row_pitch = 0, slice_pitch = 0;
  const auto* row = static_cast<int*>(make(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, origin.data(),
                                           region.data(), &row_pitch, &slice_pitch, 0, nullptr, nullptr));
  EXPECT_EQ(row, &host[16]);
  EXPECT_THAT((std::array{row_pitch, slice_pitch}), ElementsAre(16, 48));
  EXPECT_THAT(std::vector(row, row + 4), ElementsAre(-16, -17, -18, 19)) << "a write beyond the edge is dropped";
}

TEST_P(Images, FillsAndCopiesTouchOnlyTheirRegion) {
  cl_mem layers = image_of({CL_MEM_OBJECT_IMAGE1D_ARRAY, 3, 0, 0, 3});
  const Place corner{1, 1, 0}, square{2, 2, 1}, column{1, 3, 1};
  const cl_int4 colour{{7, 8, 9, 10}};
  EXPECT_CL(clEnqueueFillImage(queue, layers, &colour, corner.data(), square.data(), 0, nullptr, nullptr));
  cl_mem buffer = buffer_of({1, 2, 3, 4, 5});
  EXPECT_CL(clEnqueueCopyBufferToImage(queue, buffer, layers, 4, start.data(), column.data(), 0, nullptr, nullptr));
  EXPECT_THAT(texels(layers, {3, 3, 1}), ElementsAre(2, 0, 0, 3, 7, 7, 4, 7, 7));

  cl_mem plane = image_of({CL_MEM_OBJECT_IMAGE2D, 3, 3});
  EXPECT_CL(clEnqueueCopyImage(queue, layers, plane, start.data(), corner.data(), square.data(), 0, nullptr, nullptr));
  EXPECT_CL(clEnqueueCopyImageToBuffer(queue, plane, buffer, corner.data(), square.data(), 0, 0, nullptr, nullptr));
  EXPECT_THAT(contents(buffer), ElementsAre(2, 0, 3, 7, 5));
  EXPECT_EQ(clEnqueueCopyImage(queue, plane, plane, start.data(), corner.data(), square.data(), 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
}

TEST_P(Images, ShareTheMemoryOfABuffer) {
  cl_mem buffer = buffer_of(counting(8));
  cl_mem plane = image_of(on_buffer({CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 16}, buffer));
  cl_mem line = image_of(on_buffer({CL_MEM_OBJECT_IMAGE1D_BUFFER, 4}, buffer));
  launch(with(kernel_of("kernel void k(read_only image2d_t from, write_only image1d_buffer_t to) {"
                        "  int x = get_global_id(0);"
                        "  write_imagei(to, x, read_imagei(from, (int2)(x, 1)) + 10 * get_image_width(to)); }"),
              plane, line),
         2);
  EXPECT_THAT(contents(buffer), ElementsAre(44, 45, 2, 3, 4, 5, 6, 7));
  EXPECT_EQ(query<cl_mem>(clGetMemObjectInfo, plane, CL_MEM_ASSOCIATED_MEMOBJECT), buffer);
  EXPECT_EQ(refusal_of(on_buffer({CL_MEM_OBJECT_IMAGE1D_BUFFER, 9}, buffer)), CL_INVALID_IMAGE_SIZE);
}

TEST_P(Images, SrgbAndDepthAreReadAsFloats) {
  std::array<cl_uchar, 4> bytes{0, 10, 188, 51};
  cl_ushort far = 0x3333;
  const cl_image_desc dot{CL_MEM_OBJECT_IMAGE2D, 1, 1};
  cl_mem colour = image_of(dot, {CL_sBGRA, CL_UNORM_INT8}, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.data());
  cl_mem depth = image_of(dot, {CL_DEPTH, CL_UNORM_INT16}, CL_MEM_COPY_HOST_PTR, &far);
  cl_mem out = buffer_of(std::vector<int>(5));
  launch(with(kernel_of("kernel void k(image2d_t colour, image2d_depth_t depth, global int* out) {"
                        "  vstore4(convert_int4_rte(1e4f * read_imagef(colour, (int2)0)), 0, out);"
                        "  out[4] = rint(1e4f * read_imagef(depth, (int2)0)); }"),
              colour, depth, out),
         1);
  EXPECT_THAT(contents(out), ElementsAre(5029, 30, 0, 2000, 2000));
}

TEST_P(Images, AKernelsOwnSamplerIsLikeTheHosts) {
  std::vector<int> host = counting(7);
  cl_mem image = image_of({CL_MEM_OBJECT_IMAGE1D, 7}, ints, CL_MEM_COPY_HOST_PTR, host.data());
  const std::array<cl_sampler_properties, 3> properties{CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_MIRRORED_REPEAT, 0};
  cl_sampler sampler = make(clCreateSamplerWithProperties, context, properties.data());
  cl_mem out = buffer_of(std::vector<int>(6));
  launch(with(kernel_of("kernel void k(image1d_t p, sampler_t given, global int* out) {"
                        "  const sampler_t own = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT |"
                        "                        CLK_FILTER_NEAREST;"
                        "  float at = (get_global_id(0) * 2 + 2.5f) / 7;"
                        "  out[get_global_id(0)] = 10 * read_imagei(p, given, at).x + read_imagei(p, own, at).x; }"),
              image, sampler, out),
         6);
  EXPECT_THAT(contents(out), ElementsAre(22, 44, 66, 55, 33, 11));
}

TEST_P(Images, AFilterSurvivesTinyAndHugeTexels) {
  const float tiny = GetParam() == CL_DEVICE_TYPE_ACCELERATOR ? 3e-38F : 1.5e-38F;  // the FPGA flushes denormals
  // In double precision, 0.3f * 5 is just past the second texel's centre.
  std::array<float, 5> host{tiny, tiny, 1e30F, 0, 0};
  cl_mem image = image_of({CL_MEM_OBJECT_IMAGE1D, 5}, {CL_R, CL_FLOAT}, CL_MEM_COPY_HOST_PTR, host.data());
  cl_mem out = buffer_of({0, 0});
  launch(with(kernel_of("kernel void k(image1d_t p, sampler_t s, global float* out) {"
                        "  out[0] = read_imagef(p, s, 0.2f).x;"
                        "  out[1] = read_imagef(p, s, 0.3f).x; }"),
              image, make(clCreateSampler, context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR), out),
         1);
  for (const int bits : contents(out)) EXPECT_FLOAT_EQ(std::bit_cast<float>(bits), host[0]);
}

TEST_P(Images, WrongUseGetsTheSpecifiedCode) {
  const cl_image_desc plane{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  int host[64]{};
  EXPECT_EQ(refusal_of(plane, {CL_BGRA, CL_FLOAT}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(refusal_of(plane, {CL_Rx, CL_FLOAT}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(refusal_of({CL_MEM_OBJECT_BUFFER, 4, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal_of({CL_MEM_OBJECT_IMAGE1D_BUFFER, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal_of({CL_MEM_OBJECT_IMAGE2D, 4, 0}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(refusal_of({CL_MEM_OBJECT_IMAGE2D, 16385, 1}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(refusal_of({CL_MEM_OBJECT_IMAGE3D, 2048, 2048, 2048}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(refusal_of({CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 12}, ints, CL_MEM_COPY_HOST_PTR, host),
            CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal_of(plane, ints, CL_MEM_USE_HOST_PTR), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal(clCreateSampler, context, CL_TRUE, 0, CL_FILTER_NEAREST), CL_INVALID_VALUE);

  cl_mem image = image_of(plane, ints, CL_MEM_WRITE_ONLY);
  cl_mem buffer = buffer_of({1});
  const auto read = [&](cl_mem from, Place origin, Place region) {
    return clEnqueueReadImage(queue, from, CL_TRUE, origin.data(), region.data(), 0, 0, host, 0, nullptr, nullptr);
  };
  EXPECT_EQ(read(image, {1, 0, 0}, {4, 1, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, {SIZE_MAX, 0, 0}, {2, 1, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, start, {1, 1, 2}), CL_INVALID_VALUE);
  EXPECT_EQ(read(buffer, start, {1, 1, 1}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clEnqueueReadBuffer(queue, image, CL_TRUE, 0, 4, host, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);

  cl_kernel kernel = kernel_of("kernel void k(image2d_t a, write_only image1d_t b, sampler_t c, global int* d) {}",
                               "-cl-kernel-arg-info");
  EXPECT_EQ(query<cl_uint>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_GLOBAL);
  const auto set = [&](cl_uint index, cl_mem value) {
    return clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<void*>(&value));
  };
  EXPECT_EQ(set(0, buffer), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(0, image), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(1, image), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(2, image), CL_INVALID_SAMPLER);
  EXPECT_EQ(set(3, image), CL_INVALID_MEM_OBJECT);
}

// Reads seeded texels of any format, with the border on both sides, and writes seeded colours.
class FormatProbe : public Images {
public:
  static constexpr std::size_t width = 62;

  explicit FormatProbe(cl_device_type type) : Images(type) {}
  void TestBody() override {}

  std::vector<cl_image_format> formats() {
    std::vector<cl_image_format> all(256);
    cl_uint count = 0;
    EXPECT_CL(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE1D, all.size(), all.data(), &count));
    all.resize(count);
    return all;
  }

  // The colours that were read, and then the texels that were written.
  std::vector<int> run(const cl_image_format& format) {
    std::vector<int> words(4 * (width + 2));
    std::ranges::generate(words, [&] { return static_cast<int>(random_()); });
    const cl_image_desc line{CL_MEM_OBJECT_IMAGE1D, width};
    cl_mem from = image_of(line, format, CL_MEM_COPY_HOST_PTR, words.data());
    cl_mem to = image_of(line, format);
    cl_mem colours = buffer_of(words);
    launch(with(kernel_, from, to, colours), width + 2);
    std::vector<int> results = contents(colours);
    const Place whole{width, 1, 1};
    EXPECT_CL(
        clEnqueueReadImage(queue, to, CL_TRUE, start.data(), whole.data(), 0, 0, words.data(), 0, nullptr, nullptr));
    results.insert(results.end(), words.begin(), words.end());
    return results;
  }

private:
  std::mt19937 random_{1};
  cl_kernel kernel_ = kernel_of(R"(
    kernel void k(image1d_t from, write_only image1d_t to, global int4* colours) {
      const sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      const int i = get_global_id(0), at = i - 1, type = get_image_channel_data_type(from);
      const int4 given = colours[i] >> i % 32;
      if (type >= CLK_SIGNED_INT8 && type <= CLK_SIGNED_INT32) {
        write_imagei(to, at, given);
        colours[i] = read_imagei(from, border, at);
      } else if (type >= CLK_UNSIGNED_INT8 && type <= CLK_UNSIGNED_INT32) {
        write_imageui(to, at, as_uint4(given));
        colours[i] = as_int4(read_imageui(from, border, at));
      } else {
        const int order = get_image_channel_order(to);
        if (order != CLK_sRGBA && order != CLK_sBGRA) write_imagef(to, at, convert_float4(given) * 0x1p-22f);
        const float4 colour = read_imagef(from, border, at);
        colours[i] = select(as_int4(colour), -1, isnan(colour));
      }
    })",
                                "-cl-std=CL2.0");
};

using SoftwareImages = Images;

TEST_P(SoftwareImages, EveryFormatGivesTheBitsThatTheTextureUnitDoes) {
  FormatProbe software(GetParam()), texture_unit(CL_DEVICE_TYPE_GPU);
  ASSERT_GT(software.formats().size(), 80);
  for (const cl_image_format& format : software.formats()) {
    EXPECT_EQ(software.run(format), texture_unit.run(format))
        << std::hex << format.image_channel_order << ' ' << format.image_channel_data_type;
  }
}

INSTANTIATE_TEST_SUITE_P(EachDevice, Images,
                         ::testing::Values(CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ACCELERATOR));
INSTANTIATE_TEST_SUITE_P(EachDevice, SoftwareImages, ::testing::Values(CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ACCELERATOR));

}  // namespace
}  // namespace triveni::testing
