#include <nntidy/metrics.h>
#include <nntidy/process_group.h>
#include <torch/nn/functional/loss.h>

namespace nntidy {
namespace {

void check_loss_finite(double sum) {
  TORCH_CHECK(std::isfinite(sum), "The loss is ", sum,
              ". Start again with a lower learning rate, clip the gradients, "
              "or look for a NaN in the "
              "data; nntidy::audit names the gradients that are not finite.");
}

/// A restored total is on the CPU, and operations take a CPU scalar on any
/// device.
at::Tensor added(const at::Tensor &total, const at::Tensor &more) {
  return total.defined() ? total + more : more;
}

/// Compared as bytes, a label of 156 would equal -100.
at::Tensor widened(const at::Tensor &labels) {
  return labels.scalar_type() == at::kByte ? labels.to(at::kLong) : labels;
}

} // namespace

Mean::Mean(torch::Tensor value, double count)
    : Mean(std::move(value), at::scalar_tensor(count, at::kDouble)) {
  TORCH_CHECK(count >= 0, "A count cannot be ", count, ".");
}

Mean::Mean(torch::Tensor value, torch::Tensor count)
    : value(std::move(value)), count(std::move(count)) {
  for (torch::Tensor *part : {&this->value, &this->count}) {
    TORCH_CHECK(part->defined() && part->numel() == 1,
                "A mean and its count are one number each, and ", Value(*part),
                " is not. Reduce it with mean().");
    if (part->dim() > 0)
      *part = part->reshape({});
  }
}

Mean cross_entropy(
    const torch::Tensor &logits, const torch::Tensor &target,
    const torch::nn::functional::CrossEntropyFuncOptions &options) {
  TORCH_CHECK(
      std::holds_alternative<torch::enumtype::kMean>(options.reduction()),
      "nntidy::cross_entropy gives a mean. Leave the reduction as it is.");
  const auto labels = widened(target);
  auto loss = torch::nn::functional::cross_entropy(logits, labels, options);
  // Probabilities as the target are averaged over rows, whatever the weights.
  if (target.is_floating_point())
    return {loss, static_cast<double>(target.numel()) /
                      logits.size(logits.dim() > 1 ? 1 : 0)};
  const auto counted = labels.ne(options.ignore_index());
  if (!options.weight().defined())
    return {loss, counted.sum()};
  return {loss,
          (options.weight().take(labels * counted) * counted).sum(at::kDouble)};
}

Mean accuracy(const torch::Tensor &logits, const torch::Tensor &target,
              int64_t ignore_index) {
  TORCH_CHECK(logits.dim() >= 2 && logits.size(1) >= 2,
              "Accuracy needs a logit for each of two or more classes along "
              "dimension 1, and got the shape ",
              logits.sizes(), ".");
  const auto predicted = logits.detach().argmax(1);
  const auto labels =
      target.is_floating_point() && target.sizes() == logits.sizes()
          ? target.argmax(1)
          : widened(target);
  TORCH_CHECK(predicted.sizes() == labels.sizes(), "Logits of the shape ",
              logits.sizes(), " need labels of the shape ", predicted.sizes(),
              ", and got ", labels.sizes(), ".");
  const auto counted = labels.ne(ignore_index);
  const auto count = counted.sum();
  return {predicted.eq(labels).logical_and_(counted).sum(at::kDouble) / count,
          count};
}

Scores
classification(const torch::Tensor &logits, const torch::Tensor &target,
               const torch::nn::functional::CrossEntropyFuncOptions &options) {
  return {{"loss", cross_entropy(logits, target, options)},
          {"accuracy", accuracy(logits, target, options.ignore_index())}};
}

void Metrics::grow(const std::string &name, const Total &more) {
  Total &total =
      totals_.contains(name) ? totals_[name] : totals_.insert(name, Total());
  total = {added(total.sum, more.sum), added(total.count, more.count)};
}

void Metrics::add(const std::string &name, const Mean &mean) {
  // The mean of nothing is a NaN, and adds nothing.
  if (mean.value.is_cpu() && mean.count.is_cpu()) {
    const auto count = mean.count.item<double>();
    return grow(name, {at::scalar_tensor(
                           count == 0 ? 0 : mean.value.item<double>() * count,
                           at::kDouble),
                       at::scalar_tensor(count, at::kDouble)});
  }
  const auto count = mean.count.detach().to(at::kDouble);
  // `where` would copy a CPU count to the device.
  auto sum = mean.value.detach().to(at::kDouble) * count;
  if (!count.is_cpu())
    sum.masked_fill_(count.eq(0), 0);
  else if (count.item<double>() == 0)
    sum.zero_();
  grow(name, {sum, count});
}

void Metrics::add(const Scores &scores) {
  for (const auto &score : scores)
    add(score.key(), score.value());
}

torch::Tensor Metrics::fetch() const {
  std::vector<at::Tensor> numbers;
  c10::Device device = at::kCPU;
  for (const auto &total : totals_)
    for (const at::Tensor &number : {total->sum, total->count}) {
      numbers.push_back(number);
      device = number.is_cpu() ? device : number.device();
    }
  for (at::Tensor &number : numbers)
    number = number.to(device, at::kDouble, /*non_blocking=*/true);
  return at::stack(numbers).cpu().view({-1, 2});
}

Averages Metrics::read() const {
  TORCH_CHECK(!totals_.is_empty(),
              "No batch was added, so there is nothing to average.");
  const auto numbers = fetch();
  const auto rows = numbers.accessor<double, 2>();
  Averages averages;
  for (size_t i = 0; i < totals_.size(); ++i) {
    const std::string &name = totals_[i].key();
    if (name == "loss")
      check_loss_finite(rows[i][0]);
    TORCH_CHECK(rows[i][1] > 0, "The count of '", name, "' is ", rows[i][1],
                ", as when every label is ignored.");
    averages.insert(name, rows[i][0] / rows[i][1]);
  }
  return averages;
}

void Metrics::check_finite(const std::string &name) const {
  if (const Total *loss = totals_.find(name))
    check_loss_finite(loss->sum.item<double>());
}

// In the order of the ranks, so that all get the same bits. A rank that had no
// row has no names either.
void Metrics::all_reduce(ProcessGroup &group) {
  const std::vector<Value> all = group.all_gather(state_dict());
  reset();
  for (const Value &state : all) {
    Metrics one;
    one.load_state_dict(state);
    for (const auto &more : one.totals_)
      grow(more.key(), more.value());
  }
}

Value Metrics::state_dict() const {
  Value::Dict state;
  for (const auto &total : totals_)
    state.insert(total.key(), Value::List{total->sum.item<double>(),
                                          total->count.item<double>()});
  return state;
}

void Metrics::load_state_dict(const Value &state) {
  decltype(totals_) loaded;
  for (const auto &total : state.as_dict()) {
    const Value::List &pair = total->as_list();
    TORCH_CHECK(pair.size() == 2, "Expected a sum and a count, but found ",
                total.value(), ".");
    loaded.insert(total.key(),
                  {at::scalar_tensor(pair[0].as_double(), at::kDouble),
                   at::scalar_tensor(pair[1].as_double(), at::kDouble)});
  }
  totals_ = std::move(loaded);
}

} // namespace nntidy
