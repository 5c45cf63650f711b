// Every limit of the analyses. docs/architecture.md has the same table, and a
// test holds the two together.
#pragma once

namespace clang::nntidy::facts::limits {

/// Calls within calls.
constexpr unsigned CallDepth = 64;

/// Models whose `forward` runs another.
constexpr unsigned ModelDepth = 16;

/// Expressions that a run evaluates inside calls. The second half goes only to
/// functions that do something which the run follows.
constexpr unsigned Steps = 200'000;

/// Statements and expressions within each other. No call is entered past half.
constexpr unsigned Nesting = 600;

/// Nested loops that run twice, since each doubles the work.
constexpr unsigned RepeatedLoops = 4;

/// Iterations of a loop that an exact run follows one by one.
constexpr unsigned CountedIterations = 128;

/// Expressions that it evaluates for those, in one nest of loops.
constexpr unsigned CountedSteps = 20'000;

/// Elements of a collection that it knows one by one.
constexpr unsigned Elements = 1'024;

/// Values that a tensor variable may have at one point before it is unknown.
constexpr unsigned Alternatives = 32;

/// Objects whose member one expression stands for. Past `Alternatives`, each
/// counts as a step.
constexpr unsigned Owners = 1'024;

/// Operations within each other in a term, before it becomes a new symbol.
constexpr unsigned TermDepth = 12;

/// The length of a string that is followed as a constant.
constexpr unsigned TextLength = 1'000;

/// Earlier branches that a value is traced back through, when their conditions
/// are tested again.
constexpr unsigned RetestedBranches = 8;

/// The inputs that are remembered for a tensor.
constexpr unsigned Inputs = 32;

/// Training events in a function, past which its callers take it for unseen
/// code. That keeps a call tree that fans out from being followed again and
/// again.
constexpr unsigned CalleeEvents = 1'000;

/// Containers within containers, which may form a cycle.
constexpr unsigned ContainerDepth = 8;

/// Objects that a memory run visits in all its searches for owners.
constexpr unsigned Searched = 5'000'000;

} // namespace clang::nntidy::facts::limits
