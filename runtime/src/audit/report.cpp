// An audit's report: its questions, and its table.
#include "../state/text.h"

#include <nntidy/audit.h>
#include <nntidy/value.h>

#include <iomanip>

namespace nntidy {
namespace {

using AuditEntry = AuditReport::Entry;
using Table = std::vector<std::vector<std::string>>;

const char *verdict_name(Verdict verdict) {
  constexpr std::array names = {
      "ok",        "NOT REGISTERED", "WRONG DEVICE",
      "frozen",    "NOT REACHED",    "NON-FINITE GRADIENT",
      "NOT OWNED", "OWNED TWICE",    "ZERO GRADIENT",
      "UNCHANGED", "cancelled",      "STALE"};
  return names.at(static_cast<size_t>(verdict));
}

bool is_fault(const AuditEntry &entry) {
  return entry.verdict != Verdict::Ok && entry.verdict != Verdict::Frozen &&
         entry.verdict != Verdict::Cancelled;
}

void print_table(std::ostream &out, const Table &rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto &row : rows)
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], row[i].size());
  for (const auto &row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i)
      out << row[i] << std::string(widths[i] - row[i].size() + 2, ' ');
    out << row.back() << '\n';
  }
  out << '\n';
}

Table module_table(const AuditReport &report) {
  Table rows{{"Module", "Class", "Mode", "Parameters"}};
  for (const auto &[key, type, training, parameters] : report.modules)
    rows.push_back({key.empty() ? "(model)" : key,
                    type.starts_with("torch::nn::") ? type.substr(11) : type,
                    training ? "train" : "eval", std::to_string(parameters)});
  return rows;
}

Table tensor_table(const AuditReport &report) {
  constexpr std::array roles = {"parameter", "buffer", "transient", "stray"};
  Table rows{{"Tensor", "Role", "Type", "Device", "Gradient", "Optimizer state",
              "Verdict"}};
  for (const AuditEntry &entry : report.tensors)
    rows.push_back({entry.key, roles.at(static_cast<size_t>(entry.role)),
                    c10::str(Value(entry.tensor)), entry.tensor.device().str(),
                    entry.gradient_norm
                        ? c10::str(std::setprecision(3), *entry.gradient_norm)
                        : "-",
                    entry.state.empty() ? "-" : c10::Join(", ", entry.state),
                    verdict_name(entry.verdict)});
  return rows;
}

bool has_advice(const AuditEntry &entry) {
  return entry.verdict != Verdict::Ok;
}

/// Each piece of advice once, with the tensors that it is for.
void print_advice(std::ostream &out, const AuditReport &report,
                  bool (*shown)(const AuditEntry &)) {
  torch::OrderedDict<std::string, std::vector<const AuditEntry *>> grouped;
  for (const AuditEntry &entry : report.tensors) {
    if (!shown(entry))
      continue;
    if (!grouped.contains(entry.advice))
      grouped.insert(entry.advice, {});
    grouped[entry.advice].push_back(&entry);
  }
  for (const auto &group : grouped) {
    std::vector<std::string> keys;
    for (const AuditEntry *entry : group.value())
      keys.push_back(entry->role == AuditEntry::Role::Stray
                         ? c10::str(Value(entry->tensor))
                         : entry->key);
    out << verdict_name(group->front()->verdict) << ": "
        << detail::some_of(keys) << "\n  " << group.key() << '\n';
  }
}

/// All that follows the tables.
void print_findings(std::ostream &out, const AuditReport &report,
                    bool (*shown)(const AuditEntry &)) {
  for (const std::string &fault : report.faults)
    out << fault << '\n';
  print_advice(out, report, shown);
  const size_t faults =
      report.faults.size() + std::ranges::count_if(report.tensors, is_fault);
  out << report.parameter_count() << " parameters, " << faults
      << (faults == 1 ? " fault." : " faults.");
  if (!report.had_loss)
    out << " Without a loss, gradients and unregistered tensors were not "
           "checked.";
  if (!report.had_optimizer)
    out << " Without an optimizer, the step was not checked.";
  out << '\n';
}

} // namespace

bool AuditReport::ok() const {
  return faults.empty() && std::ranges::none_of(tensors, is_fault);
}

const AuditEntry &AuditReport::operator[](const std::string &key) const {
  const auto found = std::ranges::find(tensors, key, &AuditEntry::key);
  TORCH_CHECK(found != tensors.end(), "The audit lists no tensor '", key, "'.");
  return *found;
}

int64_t AuditReport::parameter_count() const {
  int64_t count = 0;
  for (const AuditEntry &entry : tensors)
    count += entry.role == Entry::Role::Parameter ? entry.tensor.numel() : 0;
  return count;
}

std::string AuditReport::short_form() const {
  std::ostringstream out;
  print_findings(out, *this, is_fault);
  return out.str();
}

std::ostream &operator<<(std::ostream &out, const AuditReport &report) {
  print_table(out, module_table(report));
  print_table(out, tensor_table(report));
  print_findings(out, report, has_advice);
  return out;
}

} // namespace nntidy
