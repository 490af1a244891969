// Arrays, textures and surfaces.

#include "ptx/machine/textures.hpp"
#include "ptx/runtime/copies.hpp"

namespace cuvette::detail::ptx {
namespace {

handles<cudaArray>& all_arrays() { return lasting<handles<cudaArray>>(); }
std::map<u64, cudaResourceDesc>& resources_of_objects() {
  return lasting<std::map<u64, cudaResourceDesc>>();
}

void set_format(texture_object& made, const cudaChannelFormatDesc& format) {
  demand(
      (format.x == 8 || format.x == 16 || format.x == 32) && format.f <= cudaChannelFormatKindFloat,
      cudaErrorInvalidChannelDescriptor);
  made.channel = {format.f == cudaChannelFormatKindSigned     ? type_kind::signed_integer
                  : format.f == cudaChannelFormatKindUnsigned ? type_kind::unsigned_integer
                  : format.x == 16                            ? type_kind::half
                                                              : type_kind::real,
                  static_cast<u8>(format.x)};
  made.channels = (format.x + format.y + format.z + format.w) / format.x;
  demand(made.channels == 1 || made.channels == 2 || made.channels == 4,
         cudaErrorInvalidChannelDescriptor);
}

texture_object object_on(const cudaResourceDesc& resource) {
  texture_object made;
  const auto set_sides = [&](std::size_t width, std::size_t height, std::size_t depth) {
    made.size = {static_cast<s64>(width), std::max<s64>(height, 1), std::max<s64>(depth, 1)};
  };
  if (resource.resType == cudaResourceTypeArray) {
    const cudaArray& array = all_arrays()[resource.res.array.array];
    set_format(made, array.format);
    set_sides(array.size.width, array.size.height, array.size.depth);
    made.address = array.address;
    made.pitch = array.pitch();
  } else if (resource.resType == cudaResourceTypePitch2D) {
    const auto& rows = resource.res.pitch2D;
    set_format(made, rows.desc);
    set_sides(rows.width, rows.height, 1);
    made.address = address_of(rows.devPtr);
    made.pitch = rows.pitchInBytes;
  } else {
    demand(resource.resType == cudaResourceTypeLinear);
    set_format(made, resource.res.linear.desc);
    set_sides(resource.res.linear.sizeInBytes / made.texel_bytes(), 1, 1);
    made.address = address_of(resource.res.linear.devPtr);
    made.is_linear_memory = true;
  }
  demand(made.size[0] > 0);
  require_on_device(made.address,
                    made.address_of(made.size[0] * static_cast<s64>(made.texel_bytes()),
                                    made.size[1] - 1, made.size[2] - 1) -
                        made.address,
                    "read", "a texture");
  return made;
}

u64 add_object(const texture_object& made, const cudaResourceDesc& resource) {
  static constinit u64 handle = 0;
  texture_objects()[++handle] = made;
  resources_of_objects()[handle] = resource;
  return handle;
}

}  // namespace
}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent size, unsigned flags) {
  return api([&] {
    texture_object checked;
    set_format(checked, out(format));
    demand(size.width > 0);
    cudaArray made{0, *format, size, flags};
    made.address = device_memory::instance()
                       .allocate(made.pitch() * made.rows() * std::max<std::size_t>(size.depth, 1),
                                 memory_kind::device, "an array")
                       .where.address;
    out(array) = &all_arrays().add(made);
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return api([&] {
    if (array == nullptr) return;
    cudaFree(pointer_to(all_arrays()[array].address));
    all_arrays().erase(array);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return api([&] { out(format) = all_arrays()[array].format; });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* size, unsigned* flags,
                             cudaArray_t array) {
  return api([&] {
    const cudaArray& known = all_arrays()[array];
    if (format != nullptr) *format = known.format;
    if (size != nullptr) *size = known.size;
    if (flags != nullptr) *flags = known.flags;
  });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  return api([&] {
    const cudaTextureDesc& how = out(sampling);
    if (view != nullptr || how.sRGB != 0)
      throw cuvette::detail::simt::unsupported(
          "the ptx backend has no textures with a view or in sRGB");
    texture_object made = object_on(out(resource));
    for (int axis = 0; axis < 3; ++axis)
      made.borders[axis] = static_cast<texture_border>(how.addressMode[axis]);
    if (!made.is_linear_memory) std::ranges::copy(how.borderColor, made.border_colour.begin());
    made.interpolates = how.filterMode == cudaFilterModeLinear;
    made.normalized_coordinates = how.normalizedCoords != 0;
    made.normalized_values = how.readMode == cudaReadModeNormalizedFloat;
    out(texture) = add_object(made, *resource);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return api([&] { out(surface) = add_object(object_on(out(resource)), *resource); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return api([&] {
    demand(resources_of_objects().contains(texture));
    out(resource) = resources_of_objects()[texture];
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return api([&] {
    texture_objects().erase(texture);
    resources_of_objects().erase(texture);
  });
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return cudaDestroyTextureObject(surface);
}
}
