#include <nntidy/batch_source.h>
#include <nntidy/process_group.h>

namespace nntidy {

BatchSource::BatchSource(ProcessGroup *group)
    : group_(group && group->size() > 1 ? group : nullptr) {}

detail::Share detail::share_among(const ProcessGroup *group, int64_t rows) {
  if (!group)
    return {0, rows};
  const int64_t each = rows / group->size(), spare = rows % group->size();
  return {group->rank() * each + std::min(group->rank(), spare),
          each + (group->rank() < spare)};
}

} // namespace nntidy
