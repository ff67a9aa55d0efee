#include <sporos/core/dispatch/library_launch.hpp>

#include "../runtimes.hpp"
#include "device.hpp"
#include "pages.hpp"
#include "sort.hpp"

#include <atomic>
#include <mutex>
#include <utility>

namespace sporos::detail {
namespace {

using cuda::check;
using cuda::device;

template <class Word>
struct RepeatWords {
  Word* words;
  int64_t period;

  SPOROS_FUNCTION void operator()(int64_t i) const { words[i] = words[period == 1 ? 0 : i % period]; }
};

template <class Word>
void repeat_words(AnySpace space, void* data, size_t period, size_t bytes) {
  const RepeatWords<Word> kernel{static_cast<Word*>(data), static_cast<int64_t>(period / sizeof(Word))};
  parallel_for("sporos::fill",
               RangePolicy<Cuda, StaticBatchSize<4>>(Cuda(space.stream), kernel.period, bytes / sizeof(Word)), kernel);
}

struct RunFills {
  FillBatch batch;

  SPOROS_FUNCTION void operator()(int64_t i) const {
    int n = 0;
    while (i >= batch.fills[n].end) ++n;
    const FillBatch::Fill& fill = batch.fills[n];
    const uint32_t step = static_cast<uint32_t>(i) - (n == 0 ? 0 : batch.fills[n - 1].end);
    const uint32_t phase = fill.period == 1 ? 0 : step % fill.period;
    const uint32_t* value = batch.words + fill.first_word;
    if (fill.step_bytes == 1) {
      static_cast<unsigned char*>(fill.to)[step] = reinterpret_cast<const unsigned char*>(value)[phase];
    } else {
      static_cast<uint32_t*>(fill.to)[step] = value[phase];
    }
  }
};

// A view or grid at namespace scope may be made before CUDA knows this file's kernels. It is then filled by copies.
std::atomic<bool> kernels_are_known{false};
const struct NoteKernels {
  NoteKernels() { kernels_are_known = true; }
} note_kernels;

class CudaRuntime final : public Runtime {
 public:
  int concurrency(AnySpace /*space*/) override {
    return device().multiprocessors * device().threads_per_multiprocessor;
  }
  void wait(AnySpace space) override { check(cudaStreamSynchronize(stream_of(space)), "a Cuda kernel or copy"); }
  void wait_for_all() override { check(cudaDeviceSynchronize(), "a Cuda kernel or copy"); }
  bool has_many_instances() override { return cuda::has_many_streams(); }

  size_t total_memory() override { return device().total_memory; }

  void* allocate(size_t bytes) override {
    void* data = nullptr;
    // An atomic on the last byte takes its whole word.
    const cudaError_t status =
        bytes > total_memory() ? cudaErrorMemoryAllocation : cudaMalloc(&data, round_up(bytes, 4));
    if (status != cudaErrorMemoryAllocation) check(status, "cudaMalloc");
    if (status == cudaSuccess) return data;
    cudaGetLastError();
    return nullptr;
  }

  void deallocate(void* data, size_t /*bytes*/) noexcept override {
    cudaDeviceSynchronize();  // cudaFree may wait for the kernels that use the memory, but does not promise to.
    cudaFree(data);
  }

  // Pinning is slow, so mailboxes are cut from pages that are never freed.
  void* take_mailbox() override {
    const std::lock_guard lock(mutex_);
    if (free_mailboxes_ == nullptr) {
      constexpr size_t count = 64;
      void* pages = nullptr;
      check(cudaHostAlloc(&pages, count * Mailbox::bytes, cudaHostAllocMapped), "cudaHostAlloc");
      for (size_t n = 0; n < count; ++n) list_mailbox(static_cast<char*>(pages) + n * Mailbox::bytes);
    }
    return std::exchange(free_mailboxes_, *static_cast<void**>(free_mailboxes_));
  }

  void return_mailbox(void* data) noexcept override {
    const std::lock_guard lock(mutex_);
    list_mailbox(data);
  }

  AddressRange reserve(size_t bytes) override { return cuda::reserve_pages(bytes); }

  Committed commit(AnySpace space, AddressRange range, size_t committed, size_t bytes, size_t keep_free) override {
    if (keep_free >= worth_asking && bytes - committed + keep_free > free_memory()) return {committed};
    const size_t total = cuda::commit_pages(range, committed, bytes);
    set_bytes(space, range.start + committed, 0, total - committed);
    return {total};
  }

  size_t decommit(AddressRange range, size_t /*committed*/, size_t bytes) noexcept override {
    return cuda::decommit_pages(range, bytes);
  }

  void release(AddressRange range, size_t /*committed*/) noexcept override { cuda::release_pages(range); }

  void copy(AnySpace space, void* to, const void* from, size_t bytes) override {
    if (bytes > 0)
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda::working_stream(space)), "cudaMemcpyAsync");
  }

  void set_bytes(AnySpace space, void* to, unsigned char byte, size_t bytes) override {
    if (bytes > 0) check(cudaMemsetAsync(to, byte, bytes, cuda::working_stream(space)), "cudaMemsetAsync");
  }

  void repeat(AnySpace space, void* data, size_t period, size_t bytes) override {
    if (!kernels_are_known) {
      for (; period < bytes; period *= 2)
        copy(space, static_cast<char*>(data) + period, data, min(period, bytes - period));
      return;
    }
    with_word_for(period, data, data,
                  [&]<class Word>(Word /*type*/) { repeat_words<Word>(space, data, period, bytes); });
  }

  void run_fills(AnySpace space, const FillBatch& batch) override {
    if (kernels_are_known) {
      return parallel_for("sporos::fill", RangePolicy<Cuda, StaticBatchSize<4>>(Cuda(space.stream), 0, batch.steps()),
                          RunFills{batch});
    }
    for (int n = 0; n < batch.count; ++n) {
      const FillBatch::Fill& fill = batch.fills[n];
      const size_t steps = fill.end - (n == 0 ? 0 : batch.fills[n - 1].end);
      copy(space, fill.to, batch.words + fill.first_word, size_t{fill.period} * fill.step_bytes);
      repeat(space, fill.to, size_t{fill.period} * fill.step_bytes, steps * fill.step_bytes);
    }
    wait(space);
  }

  void sort(AnySpace space, SortArrays& arrays, int64_t count, int key_bits) override {
    cuda::radix_sort(space, arrays, count, key_bits);
  }

 private:
  static constexpr size_t worth_asking = size_t{4} << 20;

  static size_t free_memory() {
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return free;
  }

  void list_mailbox(void* data) { *static_cast<void**>(data) = std::exchange(free_mailboxes_, data); }

  std::mutex mutex_;
  void* free_mailboxes_ = nullptr;  // Each begins with the address of the next.
};

}  // namespace

Runtime& cuda_runtime() {
  static constinit CudaRuntime instance;
  device();
  return instance;
}

}  // namespace sporos::detail
