#include "../state/optimizer_state.h"

#include <nntidy/update.h>

namespace nntidy {

Update::Update(torch::optim::Optimizer &optimizer, UpdateOptions options)
    : optimizer_(optimizer), options_(std::move(options)) {
  TORCH_CHECK(options_.every > 0, "every must be at least 1, and is ",
              options_.every, ".");
  for (const Scheduler *scheduler :
       {options_.scheduler, options_.epoch_scheduler})
    TORCH_CHECK(!scheduler || &scheduler->optimizer() == &optimizer,
                "The scheduler belongs to another optimizer.");
}

void Update::run(const Forward &forward) {
  if (backward(forward()))
    step();
}

void Update::step() {
  if (options_.clip_norm)
    clip_grad_norm_(detail::parameters_of(optimizer_), *options_.clip_norm);
  optimizer_.step();
}

bool Update::backward(const Mean &loss) {
  TORCH_CHECK(accumulator_, "An update runs only inside fit.");
  return accumulator_->backward(scaler_ ? scaler_->scale(loss) : loss) &&
         admit();
}

bool Update::admit() { return !scaler_ || scaler_->admit(optimizer_); }

} // namespace nntidy
