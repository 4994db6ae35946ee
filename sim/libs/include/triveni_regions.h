/* Marks regions of interest, which get their own times and counters in triveni's results. For C and C++.
 *
 *   triveni_region_begin(queue, "solve");
 *   clEnqueueNDRangeKernel(queue, ...);
 *   triveni_region_end(queue, "solve");
 *
 * A mark takes effect like a marker, once the queue's earlier commands are complete, and does not wait for that.
 * This needs only OpenCL 1.2. On other platforms the calls do nothing and succeed.
 */
#ifndef TRIVENI_REGIONS_H
#define TRIVENI_REGIONS_H

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <string.h>

/* NOLINTBEGIN(modernize-*): this is C too. */

/* A name that is missing, empty or longer than 1,024 bytes gives CL_INVALID_VALUE. */
typedef cl_int(CL_API_CALL* clEnqueueRegionMarkTRIVENI_fn)(cl_command_queue queue, const char* name, cl_bool begins);

static inline cl_int triveni_region_mark(cl_command_queue queue, const char* name, cl_bool begins) {
  cl_device_id device;
  cl_platform_id platform;
  clEnqueueRegionMarkTRIVENI_fn mark;
  void* address;
  cl_int error = clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void*)&device, NULL);
  if (error == CL_SUCCESS)
    error = clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void*)&platform, NULL);
  if (error != CL_SUCCESS) return error;
  address = clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueRegionMarkTRIVENI");
  if (address == NULL) return CL_SUCCESS;
  memcpy((void*)&mark, (const void*)&address, sizeof mark); /* ISO C has no cast for it */
  return mark(queue, name, begins);
}

/* NOLINTEND(modernize-*) */

static inline cl_int triveni_region_begin(cl_command_queue queue, const char* name) {
  return triveni_region_mark(queue, name, CL_TRUE);
}

static inline cl_int triveni_region_end(cl_command_queue queue, const char* name) {
  return triveni_region_mark(queue, name, CL_FALSE);
}

#endif
