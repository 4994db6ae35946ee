#!/usr/bin/python3
"""Runs PyOpenCL's reductions and scans on the GPU, and checks each against numpy.

PyOpenCL generates its kernels from what the device says of itself, and keeps their binaries in a cache of its own.
"""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import ExclusiveScanKernel, GenericScanKernel

# One element, either side of a work-group, and enough for a second stage.
SIZES = (1, 255, 257, 20_011)


def integers(size):
    return np.random.default_rng(size).integers(-1000, 1000, size, dtype=np.int32)


def sum_of_integers(queue):
    for values in map(integers, SIZES):
        assert_array_equal(cl_array.sum(cl_array.to_device(queue, values)).get(), values.sum())


def dot_product_of_doubles(queue):
    for size in SIZES:
        left, right = np.random.default_rng(size).random((2, size))
        product = cl_array.dot(cl_array.to_device(queue, left), cl_array.to_device(queue, right))
        assert_allclose(product.get(), left @ right, rtol=1e-12)


def largest_magnitude_of_floats(queue):
    largest = ReductionKernel(queue.context, np.float32, neutral="0", reduce_expr="fmax(a, b)",
                              map_expr="fabs(x[i])", arguments="const float* x")
    for size in SIZES:
        values = np.random.default_rng(size).standard_normal(size, dtype=np.float32)
        assert_array_equal(largest(cl_array.to_device(queue, values)).get(), abs(values).max())


def exclusive_scan_in_place(queue):
    scan = ExclusiveScanKernel(queue.context, np.int32, "a + b", neutral="0")
    for values in map(integers, SIZES):
        assert_array_equal(scan(cl_array.to_device(queue, values)).get(), values.cumsum() - values)


def segmented_scan_of_longs(queue):
    scan = GenericScanKernel(queue.context, np.int64, arguments="const int* x, long* sums",
                             input_expr="(long)x[i] << 24", is_segment_start_expr="x[i] > 990", neutral="0",
                             scan_expr="across_seg_boundary ? b : a + b", output_statement="sums[i] = item;")
    for values in map(integers, SIZES):
        sums = cl_array.empty(queue, values.size, np.int64)
        scan(cl_array.to_device(queue, values), sums)
        segments = np.split(values.astype(np.int64) << 24, np.flatnonzero(values > 990))
        assert_array_equal(sums.get(), np.concatenate([segment.cumsum() for segment in segments]))


def main():
    platform = cl.get_platforms()[0]
    queue = cl.CommandQueue(cl.Context(platform.get_devices(cl.device_type.GPU)))
    for check in (sum_of_integers, dot_product_of_doubles, largest_magnitude_of_floats, exclusive_scan_in_place,
                  segmented_scan_of_longs):
        check(queue)
        print("passed:", check.__name__)


if __name__ == "__main__":
    main()
