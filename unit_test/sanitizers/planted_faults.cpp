// Commits the fault that its argument names, which the build's sanitizer must report.
#include <sporos/core.hpp>

#include <climits>
#include <string_view>

namespace sp = sporos;

int main(int count, char** arguments) {
  const std::string_view fault = count > 1 ? arguments[1] : "";
  const sp::View<int*, sp::HostSpace> view("view", 16);
  const sp::RangePolicy<sp::DefaultHostExecutionSpace> policy(0, 100'000);
  if (fault == "overrun") sp::parallel_for(policy, [data = view.data()](int i) { data[i % 17] = i; });
  if (fault == "overflow") sp::parallel_for(policy, [=](int i) { view(0) = INT_MAX - 5 + i; });
  if (fault == "race") sp::parallel_for(policy, [=](int i) { view(i % 16) += i % 2; });
  for (int n = 0; fault == "leak" && n < 9; ++n) new sp::View<int*, sp::HostSpace>("leaked", 1);
}
