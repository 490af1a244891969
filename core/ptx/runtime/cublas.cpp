// Handles and plain matrix products of cuBLAS, worked out on the host. A toolkit need not have the
// library's headers, so its enumerations are numbers here.

#include <library_types.h>

#include <cstring>

#include "base/text.hpp"
#include "ptx/isa/reals.hpp"
#include "ptx/runtime/copies.hpp"
#include "ptx/runtime/dense.hpp"
#include "ptx/runtime/streams.hpp"
#include "simt/tracer/session.hpp"

namespace cuvette::detail::ptx {
namespace {

struct blas_handle {
  cudaStream_t stream = nullptr;
  int math_mode = 0;
  int pointer_mode = 0;  ///< 1 if the scalars lie on the device
};

handles<blas_handle>& all_blas_handles() { return lasting<handles<blas_handle>>(); }

int blas(function_ref<void()> body) {
  constexpr int not_initialized = 1, invalid_value = 7, execution_failed = 13;
  const cudaError_t code = api(body);
  if (code != cudaSuccess) cudaGetLastError();
  return code == cudaSuccess                      ? 0
         : code == cudaErrorInvalidResourceHandle ? not_initialized
         : code == cudaErrorInvalidValue          ? invalid_value
                                                  : execution_failed;
}

type element_of(cudaDataType given) {
  switch (given) {
    case CUDA_R_32F:
      return f32;
    case CUDA_R_64F:
      return f64;
    case CUDA_R_16F:
      return {type_kind::half, 16};
    case CUDA_R_16BF:
      return {type_kind::bfloat, 16};
    case CUDA_R_8I:
      return {type_kind::signed_integer, 8};
    case CUDA_R_32I:
      return {type_kind::signed_integer, 32};
    default:
      throw simt::unsupported(fmt::format("the ptx backend has no cuBLAS products of data type {}",
                                          static_cast<int>(given)));
  }
}

double read_element(const std::byte* from, type its) {
  u64 bits = 0;
  std::memcpy(&bits, from, its.bytes());
  if (its.is_narrow_real()) return widen(static_cast<u32>(bits), format_of(its.kind));
  if (its.is_integer()) return its.bits == 8 ? static_cast<s8>(bits) : static_cast<s32>(bits);
  return its == f64 ? from_word<double>(bits) : from_word<float>(static_cast<u32>(bits));
}

void write_element(std::byte* to, type its, double x) {
  const u64 bits = its.is_narrow_real() ? narrow(x, format_of(its.kind))
                   : its.is_integer()   ? static_cast<u64>(std::llrint(x))
                   : its == f64         ? to_word(x)
                                        : to_word(static_cast<float>(x));
  std::memcpy(to, &bits, its.bytes());
}

bool report_if_unwritten(u64 address, std::size_t size) {
  const simt::region& where = device_memory::instance().find(address)->where;
  if (where.written == nullptr || where.written->covers(address - where.address, size))
    return false;
  report_call(
      simt::finding_kind::uninitialized_read,
      fmt::format("uninitialized read of '{}', which is not all written, by cuBLAS", where.name));
  return true;
}

/// By columns.
struct matrix {
  u64 address;
  type element;
  s64 leading;
  s64 batch_stride = 0;
  bool transposed = false;
  bool is_vector = false;

  /// A vector is a matrix of one row, turned. With a negative step it starts at its end.
  static matrix of_vector(const void* lowest, type element, s64 step, s64 length) {
    const s64 start = step < 0 ? (1 - length) * step * static_cast<s64>(element.bytes()) : 0;
    return {address_of(lowest) + start, element, step, 0, true, true};
  }

  bool fits(s64 rows, s64 columns) const {
    return is_vector ? leading != 0 : leading >= (transposed ? columns : rows);
  }

  /// Calls `visit(row, column, bytes)` for each element of one of the batch, after any transposing.
  template <class Visit>
  void for_each(s64 index, s64 rows, s64 columns, footprint::use how, footprint* touched,
                const Visit& visit) const {
    if (transposed) std::swap(rows, columns);
    const auto size = static_cast<s64>(element.bytes());
    bool has_unwritten = false;
    for (s64 j = 0; j < columns && rows > 0; ++j) {
      const u64 first = address + (index * batch_stride + j * leading) * size;
      require_on_device(first, rows * size, how == footprint::reads ? "read" : "write", "cuBLAS");
      if (how == footprint::reads && touched != nullptr && !has_unwritten)
        has_unwritten = report_if_unwritten(first, rows * size);
      std::byte* column = use_bytes(first, rows * size, how, touched);
      for (s64 i = 0; i < rows; ++i)
        visit(transposed ? j : i, transposed ? i : j, column + i * size);
    }
  }
};

struct matrix_product {
  s64 m, n, k;
  matrix a, b, c;
  s64 batch = 1;
};

void multiply(matrix_product p, double alpha, double beta, footprint* touched) {
  if (alpha == 0) p.k = 0;  // BLAS does not read a matrix whose factor is zero
  const auto gather = [&](const matrix& from, s64 index, s64 rows, s64 columns) {
    std::vector<double> all(rows * columns);
    from.for_each(index, rows, columns, footprint::reads, touched,
                  [&](s64 i, s64 j, const std::byte* at) {
                    all[j * rows + i] = read_element(at, from.element);
                  });
    return all;
  };
  for (s64 index = 0; index < p.batch; ++index) {
    const std::vector<double> a = gather(p.a, index, p.m, p.k);
    const std::vector<double> b = gather(p.b, index, p.k, p.n);
    const std::vector<double> c = gather(p.c, index, p.m, beta != 0 ? p.n : 0);
    std::vector<double> sums(p.m * p.n);
    add_dense_product(p.m, p.n, p.k, a.data(), b.data(), sums.data());
    p.c.for_each(index, p.m, p.n, footprint::writes, touched, [&](s64 i, s64 j, std::byte* at) {
      write_element(at, p.c.element,
                    alpha * sums[j * p.m + i] + (beta != 0 ? beta * c[j * p.m + i] : 0));
    });
  }
}

int queue_product(const void* handle, const matrix_product& p, const void* alpha, const void* beta,
                  type of_scalars) {
  return blas([&] {
    const blas_handle& state = all_blas_handles()[handle];
    demand(std::min({p.m, p.n, p.k, p.batch}) >= 0 && p.a.fits(p.m, p.k) && p.b.fits(p.k, p.n) &&
           p.c.fits(p.m, p.n));
    if (simt::trace_session::current() != nullptr)
      throw simt::unsupported("a call of cuBLAS cannot be traced");
    // One on the host is read now, and one on the device when the product runs.
    const auto scalar = [&](const void* at) -> std::function<double(footprint*)> {
      demand(at != nullptr);
      if (state.pointer_mode == 0)
        return [x = read_element(static_cast<const std::byte*>(at), of_scalars)](footprint*) {
          return x;
        };
      require_on_device(address_of(at), of_scalars.bytes(), "read", "cuBLAS");
      return [at, of_scalars](footprint* touched) {
        return read_element(
            use_bytes(address_of(at), of_scalars.bytes(), footprint::reads, touched), of_scalars);
      };
    };
    submit(state.stream,
           {"the cuBLAS product",
            [p, x = scalar(alpha), y = scalar(beta)](const operation&, footprint* touched) {
              multiply(p, x(touched), y(touched), touched);
            }},
           cudaGraphNodeTypeKernel);
  });
}

/// Of a `cublasComputeType_t`, or of the data type that older code gives in its place.
type scalars_of(int computing) {
  if (computing == 64 || computing == 65 || computing == CUDA_R_16F) return element_of(CUDA_R_16F);
  if (computing == 70 || computing == 71 || computing == CUDA_R_64F) return f64;
  return computing == 72 || computing == 73 || computing == CUDA_R_32I ? element_of(CUDA_R_32I)
                                                                       : f32;
}

}  // namespace
}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cublasCreate_v2(void** handle) {
  return blas([&] { out(handle) = &all_blas_handles().add({}); });
}
int cublasDestroy_v2(void* handle) {
  return blas([&] { all_blas_handles().erase(handle); });
}
int cublasLtCreate(void** handle) { return cublasCreate_v2(handle); }
int cublasLtDestroy(void* handle) { return cublasDestroy_v2(handle); }
int cublasSetStream_v2(void* handle, cudaStream_t stream) {
  return blas([&] { all_blas_handles()[handle].stream = stream; });
}
int cublasGetStream_v2(void* handle, cudaStream_t* stream) {
  return blas([&] { out(stream) = all_blas_handles()[handle].stream; });
}
int cublasSetMathMode(void* handle, int mode) {
  return blas([&] { all_blas_handles()[handle].math_mode = mode; });
}
int cublasGetMathMode(void* handle, int* mode) {
  return blas([&] { out(mode) = all_blas_handles()[handle].math_mode; });
}
int cublasSetPointerMode_v2(void* handle, int mode) {
  return blas([&] { all_blas_handles()[handle].pointer_mode = mode; });
}
int cublasGetPointerMode_v2(void* handle, int* mode) {
  return blas([&] { out(mode) = all_blas_handles()[handle].pointer_mode; });
}
int cublasSetWorkspace_v2(void* handle, void*, size_t) {
  return blas([&] { all_blas_handles()[handle]; });
}

int cublasSetMatrix(int rows, int columns, int size, const void* from, int from_leading, void* to,
                    int to_leading) {
  return blas([&] {
    demand(std::min(rows, columns) >= 0 && std::min({size, from_leading, to_leading}) > 0);
    const auto unit = static_cast<std::size_t>(size);
    const cudaError_t code = cudaMemcpy2D(to, to_leading * unit, from, from_leading * unit,
                                          rows * unit, columns, cudaMemcpyDefault);
    demand(code == cudaSuccess, code);
  });
}
int cublasGetMatrix(int rows, int columns, int size, const void* from, int from_leading, void* to,
                    int to_leading) {
  return cublasSetMatrix(rows, columns, size, from, from_leading, to, to_leading);
}
int cublasSetVector(int length, int size, const void* from, int from_step, void* to, int to_step) {
  return cublasSetMatrix(1, length, size, from, from_step, to, to_step);
}
int cublasGetVector(int length, int size, const void* from, int from_step, void* to, int to_step) {
  return cublasSetVector(length, size, from, from_step, to, to_step);
}

const char* cublasGetStatusName(int code) {
  return code == 0   ? "CUBLAS_STATUS_SUCCESS"
         : code == 1 ? "CUBLAS_STATUS_NOT_INITIALIZED"
         : code == 7 ? "CUBLAS_STATUS_INVALID_VALUE"
                     : "CUBLAS_STATUS_EXECUTION_FAILED";
}
const char* cublasGetStatusString(int code) { return cublasGetStatusName(code); }

int cublasGemmStridedBatchedEx(void* handle, int turn_a, int turn_b, int m, int n, int k,
                               const void* alpha, const void* a, cudaDataType of_a, int lda,
                               long long stride_a, const void* b, cudaDataType of_b, int ldb,
                               long long stride_b, const void* beta, void* c, cudaDataType of_c,
                               int ldc, long long stride_c, int batch, int computing, int) {
  matrix_product p{};
  const int refused = blas([&] {
    p = {m,
         n,
         k,
         {address_of(a), element_of(of_a), lda, stride_a, turn_a != 0},
         {address_of(b), element_of(of_b), ldb, stride_b, turn_b != 0},
         {address_of(c), element_of(of_c), ldc, stride_c},
         batch};
  });
  return refused != 0 ? refused : queue_product(handle, p, alpha, beta, scalars_of(computing));
}

int cublasGemmEx(void* handle, int turn_a, int turn_b, int m, int n, int k, const void* alpha,
                 const void* a, cudaDataType of_a, int lda, const void* b, cudaDataType of_b,
                 int ldb, const void* beta, void* c, cudaDataType of_c, int ldc, int computing,
                 int algorithm) {
  return cublasGemmStridedBatchedEx(handle, turn_a, turn_b, m, n, k, alpha, a, of_a, lda, 0, b,
                                    of_b, ldb, 0, beta, c, of_c, ldc, 0, 1, computing, algorithm);
}

#define CUVETTE_PRODUCTS(plain, batched, of)                                                      \
  int batched(void* handle, int turn_a, int turn_b, int m, int n, int k, const void* alpha,       \
              const void* a, int lda, long long stride_a, const void* b, int ldb,                 \
              long long stride_b, const void* beta, void* c, int ldc, long long stride_c,         \
              int batch) {                                                                        \
    return cublasGemmStridedBatchedEx(handle, turn_a, turn_b, m, n, k, alpha, a, of, lda,         \
                                      stride_a, b, of, ldb, stride_b, beta, c, of, ldc, stride_c, \
                                      batch, of, 0);                                              \
  }                                                                                               \
  int plain(void* handle, int turn_a, int turn_b, int m, int n, int k, const void* alpha,         \
            const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) { \
    return batched(handle, turn_a, turn_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, \
                   1);                                                                            \
  }
CUVETTE_PRODUCTS(cublasSgemm_v2, cublasSgemmStridedBatched, CUDA_R_32F)
CUVETTE_PRODUCTS(cublasDgemm_v2, cublasDgemmStridedBatched, CUDA_R_64F)
CUVETTE_PRODUCTS(cublasHgemm, cublasHgemmStridedBatched, CUDA_R_16F)
#undef CUVETTE_PRODUCTS

#define CUVETTE_VECTOR_PRODUCT(name, of)                                                    \
  int name(void* handle, int turn, int m, int n, const void* alpha, const void* a, int lda, \
           const void* x, int x_step, const void* beta, void* y, int y_step) {              \
    return queue_product(handle,                                                            \
                         {turn != 0 ? n : m,                                                \
                          1,                                                                \
                          turn != 0 ? m : n,                                                \
                          {address_of(a), of, lda, 0, turn != 0},                           \
                          matrix::of_vector(x, of, x_step, turn != 0 ? m : n),              \
                          matrix::of_vector(y, of, y_step, turn != 0 ? n : m)},             \
                         alpha, beta, of);                                                  \
  }
CUVETTE_VECTOR_PRODUCT(cublasSgemv_v2, f32)
CUVETTE_VECTOR_PRODUCT(cublasDgemv_v2, f64)
#undef CUVETTE_VECTOR_PRODUCT
}
// NOLINTEND(readability-identifier-naming)
