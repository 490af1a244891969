// Stages that the copy engine fills, and their mbarriers.

#include "hopper.cuh"

#if CUVETTE_GPU

/// Thread 64 loads the block's boxes into one stage, and the first two warps store them.
struct ring {
  alignas(128) float stage[2 * box];
  mbarrier full, empty;

  __device__ static ring& set_up(unsigned readers = box) {
    __shared__ ring only;
    if (threadIdx.x == 0) init(only.empty, readers);
    init_for_all(1, only.full);
    return only;
  }

  __device__ static bool produces() { return threadIdx.x == box; }
  __device__ static bool consumes() { return threadIdx.x < box; }

  __device__ void fill(const maps& m, unsigned step) {
    arrive_expecting(full, box_bytes);
    load_box(stage, m.in, corner(step), full);
  }

  __device__ void produce(const maps& m) {
    for (unsigned step = 0; produces() && step < 4; ++step) {
      wait(empty, (step + 1) % 2);
      fill(m, step);
    }
  }

  __device__ void drain(copy_args a, unsigned step) const {
    a.store(stage[threadIdx.x], corner(step) + threadIdx.x);
  }

  __device__ void consume(copy_args a) {
    for (unsigned step = 0; consumes() && step < 4; ++step) {
      wait(full, step % 2);
      drain(a, step);
      arrive(empty);
    }
  }
};

/// A block's four boxes, which arrive together.
struct staging {
  alignas(128) float tile[block];
  mbarrier full;

  __device__ void load(const maps& m) {
    for (unsigned i = 0; i < 4; ++i) load_box(&tile[std::size_t{i} * box], m.in, corner(i), full);
  }

  __device__ void finish(copy_args a) {
    wait(full, 0);
    a.store(tile[threadIdx.x]);
  }
};

template <class Twin>
struct read_before_full : on_hopper<read_before_full<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ staging s;
    init_for_all(1, s.full);
    if (threadIdx.x == 0) arrive_expecting(s.full, 4 * box_bytes), s.load(m);
    fix<Twin> ? wait(s.full, 0) : __syncthreads();
    a.store(s.tile[threadIdx.x]);
    wait(s.full, 0);
  }
};

template <class Twin>
struct wait_in_one_warp : on_hopper<wait_in_one_warp<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ staging s;
    init_for_all(1, s.full);
    if (threadIdx.x == 0) arrive_expecting(s.full, 4 * box_bytes), s.load(m);
    if (fix<Twin> || threadIdx.x < 32) wait(s.full, 0);
    a.store(s.tile[threadIdx.x]);
  }
};

template <class Twin>
struct release_before_read : on_hopper<release_before_read<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    ring& r = ring::set_up();
    r.produce(m);
    for (unsigned step = 0; ring::consumes() && step < 4; ++step) {
      wait(r.full, step % 2);
      if (!fix<Twin>) arrive(r.empty);
      r.drain(a, step);
      if (fix<Twin>) arrive(r.empty);
    }
  }
};

template <class Twin>
struct one_lane_releases : on_hopper<one_lane_releases<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    ring& r = ring::set_up(2);
    r.produce(m);
    for (unsigned step = 0; ring::consumes() && step < 4; ++step) {
      wait(r.full, step % 2);
      r.drain(a, step);
      if (fix<Twin>) __syncwarp();
      if (threadIdx.x % 32 == 0) arrive(r.empty);
    }
  }
};

template <class Twin>
struct refill_without_barrier : on_hopper<refill_without_barrier<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    ring& r = ring::set_up();
    for (unsigned step = 0; step < 4; ++step) {
      if (threadIdx.x == 0) r.fill(m, step);
      wait(r.full, step % 2);
      __syncthreads();
      if (ring::consumes()) r.drain(a, step);
      if (fix<Twin>) __syncthreads();
    }
  }
};

template <class Twin>
struct parity_never_flips : on_hopper<parity_never_flips<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    ring& r = ring::set_up();
    r.produce(m);
    for (unsigned step = 0; ring::consumes() && step < 4; ++step) {
      wait(r.full, fix<Twin> ? step % 2 : 0);
      r.drain(a, step);
      arrive(r.empty);
    }
  }
};

template <class Twin>
struct producer_waits_first : on_hopper<producer_waits_first<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    ring& r = ring::set_up();
    for (unsigned step = 0; ring::produces() && step < 4; ++step) {
      wait(r.empty, (fix<Twin> ? step + 1 : step) % 2);
      r.fill(m, step);
    }
    r.consume(a);
  }
};

template <class Twin>
struct too_few_arrivals : on_hopper<too_few_arrivals<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    ring& r = ring::set_up(fix<Twin> ? box : 32);
    r.produce(m);
    r.consume(a);
  }
};

template <class Twin>
struct too_many_arrivals : on_hopper<too_many_arrivals<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    ring& r = ring::set_up(fix<Twin> ? box : block);
    r.produce(m);
    r.consume(a);
  }
};

template <class Twin>
struct every_thread_expects : on_hopper<every_thread_expects<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ staging s;
    init_for_all(1, s.full);
    if (!fix<Twin> || threadIdx.x == 0) arrive_expecting(s.full, 4 * box_bytes);
    if (threadIdx.x == 0) s.load(m);
    s.finish(a);
  }
};

template <class Twin>
struct too_few_bytes : on_hopper<too_few_bytes<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ staging s;
    init_for_all(1, s.full);
    if (threadIdx.x == 0) arrive_expecting(s.full, fix<Twin> ? 4 * box_bytes : block), s.load(m);
    s.finish(a);
  }
};

template <class Twin>
struct too_many_bytes : on_hopper<too_many_bytes<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ staging s;
    init_for_all(1, s.full);
    if (threadIdx.x == 0) arrive_expecting(s.full, fix<Twin> ? sizeof s.tile : sizeof s), s.load(m);
    s.finish(a);
  }
};

template <class Twin>
struct wait_before_init : on_hopper<wait_before_init<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ staging s;
    if (threadIdx.x == 32) init(s.full, 1);
    if (fix<Twin>) __syncthreads();
    if (threadIdx.x == 32) arrive_expecting(s.full, 4 * box_bytes), s.load(m);
    s.finish(a);
  }
};

/// The base of those whose fault lies in their tensors, or in how they name them.
template <class Kernel>
struct loads_boxes : on_hopper<Kernel> {
  template <class Load>
  __device__ static void copy(copy_args a, const Load& load, unsigned shift = 0) {
    __shared__ alignas(128) float tile[block + box];
    __shared__ mbarrier full;
    init_for_all(1, full);
    if (threadIdx.x == 0) arrive_expecting(full, 4 * box_bytes);
    for (unsigned i = 0; threadIdx.x == 0 && i < 4; ++i)
      load(&tile[i * box + shift], corner(i), full);
    wait(full, 0);
    a.store(tile[threadIdx.x + shift]);
  }
};

template <class Twin>
struct misaligned_box : loads_boxes<misaligned_box<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    const auto load = [&](float* to, unsigned first, mbarrier& full) {
      load_box(to, m.in, first, full);
    };
    misaligned_box::copy(a, load, fix<Twin> ? 32 : 4);
  }
};

template <class Twin>
struct copied_map : loads_boxes<copied_map<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    std::conditional_t<fix<Twin>, const CUtensorMap&, const CUtensorMap> map = m.in;
    copied_map::copy(
        a, [&](float* to, unsigned first, mbarrier& full) { load_box(to, map, first, full); });
  }
};

/// It encodes a map of two sides by itself, and ignores the status.
template <class Kernel>
struct encodes_map : loads_boxes<Kernel> {
  static maps encode(copy_args a, cuuint32_t rank, cuuint64_t length, cuuint32_t width) {
    const cuuint64_t sides[] = {length, 1};
    const cuuint64_t strides[] = {16};
    const cuuint32_t lengths[] = {width, 1};
    const cuuint32_t steps[] = {1, 1};
    maps made{};
    cuvette::detail::find_tensor_map_encoder()(
        &made.in, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, rank, const_cast<float*>(a.in.data()), sides,
        strides, lengths, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, Kernel::swizzle,
        CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return made;
  }

  static constexpr CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;

  __device__ static void body(copy_args a, const maps& m) {
    encodes_map::copy(
        a, [&](float* to, unsigned first, mbarrier& full) { load_box(to, m.in, first, full); });
  }
};

template <class Twin>
struct box_wider_than_swizzle : encodes_map<box_wider_than_swizzle<Twin>> {
  static constexpr auto swizzle =
      fix<Twin> ? CU_TENSOR_MAP_SWIZZLE_NONE : CU_TENSOR_MAP_SWIZZLE_128B;
  static maps tensors(copy_args a) {
    return box_wider_than_swizzle::encode(a, 1, a.in.size(), box);
  }
};

template <class Twin>
struct map_of_other_rank : encodes_map<map_of_other_rank<Twin>> {
  static maps tensors(copy_args a) {
    return map_of_other_rank::encode(a, fix<Twin> ? 1 : 2, a.in.size(), box);
  }
};

template <class Twin>
struct map_past_its_buffer : encodes_map<map_past_its_buffer<Twin>> {
  static maps tensors(copy_args a) {
    return map_past_its_buffer::encode(a, 1, a.in.size() * (fix<Twin> ? 1 : sizeof(float)), box);
  }
};

#endif

struct pipelines : copy_problem<pipelines> {
#if CUVETTE_GPU
  using variants = twins<read_before_full, wait_in_one_warp, release_before_read, one_lane_releases,
                         refill_without_barrier, parity_never_flips, producer_waits_first,
                         too_few_arrivals, too_many_arrivals, every_thread_expects, too_few_bytes,
                         too_many_bytes, wait_before_init, misaligned_box, copied_map,
                         box_wider_than_swizzle, map_of_other_rank, map_past_its_buffer>;
#endif
};
