// The marks that tell `nntidy gen` and `nntidy check` what a member is for.
// They change nothing in the program, and this header needs no other.
#pragma once

#ifdef __clang__
// The `[[ ]]` form is not allowed after `mutable`.
#define NNTIDY_MARK(text) __attribute__((annotate("nntidy::" text)))
#else
#define NNTIDY_MARK(text)
#endif

/// A tensor that is trained, moved by `to()` and saved.
#define NNTIDY_PARAMETER NNTIDY_MARK("parameter")

/// A tensor that is moved by `to()` and saved.
#define NNTIDY_BUFFER NNTIDY_MARK("buffer")

/// A tensor that is moved by `to()` and left out of checkpoints.
#define NNTIDY_TRANSIENT NNTIDY_MARK("transient")

/// A member that is left unregistered on purpose. In any module, generated or
/// not, the `torch-module-` checks say nothing about it.
#define NNTIDY_IGNORE NNTIDY_MARK("ignore")

/// A member that may be an empty holder or an undefined tensor.
#define NNTIDY_OPTIONAL NNTIDY_MARK("optional")

/// The same, and a module with nothing in it is skipped too, as a `Sequential`
/// without layers is.
#define NNTIDY_UNLESS_EMPTY NNTIDY_MARK("unless-empty")

/// A parameter, or a module, that starts out requiring no gradients.
#define NNTIDY_FROZEN NNTIDY_MARK("frozen")

/// A tensor that is another member's parameter under a second key, or a layer
/// whose `weight` is: `NNTIDY_TIED(embed->weight) torch::nn::Linear head;`.
#define NNTIDY_TIED(...) NNTIDY_MARK("tied=" #__VA_ARGS__)

/// The member's key, a string literal, in place of its name. For a container,
/// `"conv{}"` gives its elements the keys `conv0`, `conv1`, ... in the owner
/// itself, and `"conv{+1}"` counts from one.
#define NNTIDY_NAME(key) NNTIDY_MARK("name=" key)

/// A container whose elements register by turns with those of the one before
/// it: `conv0`, `norm0`, `conv1`, ... Both need a key with `{}` or `{+1}`.
#define NNTIDY_BY_TURNS NNTIDY_MARK("by-turns")

/// Stands in a class, and has the members that it lists register first, in that
/// order: `NNTIDY_ORDER(stem, blocks, head);`. Saved optimizer state depends on
/// that order, and random initial weights on the order of the declarations.
#define NNTIDY_ORDER(...)                                                      \
  using nntidy_order [[maybe_unused]] NNTIDY_MARK("order=" #__VA_ARGS__) = void
