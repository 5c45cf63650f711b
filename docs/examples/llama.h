// The model of llama.py. Its members have Python's names, and so its keys.
#pragma once

#include <nntidy/module.h>

constexpr int64_t vocabulary = 96, width = 32, hidden = 80, depth = 2;
constexpr int64_t heads = 4, key_heads = 2, head_width = width / heads;
constexpr double epsilon = 1e-5;

inline torch::nn::Linear projection(int64_t from, int64_t to) {
  return torch::nn::Linear(torch::nn::LinearOptions(from, to).bias(false));
}

struct RMSNormImpl : nntidy::Module {
  NNTIDY_MODULE(RMSNormImpl);
  NNTIDY_PARAMETER torch::Tensor weight = torch::ones(width);

  RMSNormImpl() { register_members(); }

  torch::Tensor forward(torch::Tensor x) {
    const auto wide = x.to(torch::kFloat);
    const auto scale = torch::rsqrt(wide.square().mean(-1, true) + epsilon);
    return weight * (wide * scale).to(x.dtype());
  }
};
TORCH_MODULE(RMSNorm);

struct RotaryImpl : nntidy::Module {
  NNTIDY_MODULE(RotaryImpl);
  NNTIDY_TRANSIENT torch::Tensor inv_freq;

  RotaryImpl() {
    inv_freq = torch::pow(10000, -torch::arange(0, head_width, 2) / head_width);
    register_members();
  }

  std::pair<torch::Tensor, torch::Tensor> forward(torch::Tensor positions) {
    const auto angles = torch::outer(positions, inv_freq).repeat({1, 2});
    return {angles.cos(), angles.sin()};
  }
};
TORCH_MODULE(Rotary);

struct AttentionImpl : nntidy::Module {
  NNTIDY_MODULE(AttentionImpl);
  torch::nn::Linear q_proj = projection(width, width);
  torch::nn::Linear k_proj = projection(width, key_heads *head_width);
  torch::nn::Linear v_proj = projection(width, key_heads *head_width);
  torch::nn::Linear o_proj = projection(width, width);

  AttentionImpl() { register_members(); }

  torch::Tensor forward(torch::Tensor x, torch::Tensor cos, torch::Tensor sin) {
    const auto split = [](torch::Tensor all) {
      return all.unflatten(-1, {-1, head_width}).transpose(1, 2);
    };
    const auto rotate = [&](torch::Tensor each) {
      const auto halves = each.chunk(2, -1);
      return each * cos + torch::cat({-halves[1], halves[0]}, -1) * sin;
    };
    const auto q = rotate(split(q_proj(x))), k = rotate(split(k_proj(x)));
    const auto mixed = torch::scaled_dot_product_attention(
        q, k, split(v_proj(x)), /*attn_mask=*/{}, /*dropout_p=*/0,
        /*is_causal=*/true, /*scale=*/{}, /*enable_gqa=*/true);
    return o_proj(mixed.transpose(1, 2).reshape_as(x));
  }
};
TORCH_MODULE(Attention);

struct MlpImpl : nntidy::Module {
  NNTIDY_MODULE(MlpImpl);
  torch::nn::Linear gate_proj = projection(width, hidden);
  torch::nn::Linear up_proj = projection(width, hidden);
  torch::nn::Linear down_proj = projection(hidden, width);

  MlpImpl() { register_members(); }

  torch::Tensor forward(torch::Tensor x) {
    return down_proj(torch::silu(gate_proj(x)) * up_proj(x));
  }
};
TORCH_MODULE(Mlp);

struct BlockImpl : nntidy::Module {
  NNTIDY_MODULE(BlockImpl);
  Attention self_attn;
  Mlp mlp;
  RMSNorm input_layernorm, post_attention_layernorm;

  BlockImpl() { register_members(); }

  torch::Tensor forward(torch::Tensor x, torch::Tensor cos, torch::Tensor sin) {
    x = x + self_attn(input_layernorm(x), cos, sin);
    return x + mlp(post_attention_layernorm(x));
  }
};
TORCH_MODULE(Block);

struct LlamaImpl : nntidy::Module {
  NNTIDY_MODULE(LlamaImpl);
  torch::nn::Embedding embed_tokens{vocabulary, width};
  std::vector<Block> layers;
  RMSNorm norm;
  Rotary rotary_emb;
  torch::nn::Linear lm_head = projection(width, vocabulary);

  LlamaImpl() {
    layers.resize(depth);
    register_members();
    nntidy::tie(*this, lm_head->weight, embed_tokens->weight);
  }

  torch::Tensor forward(torch::Tensor tokens) {
    auto x = embed_tokens(tokens);
    const auto [cos, sin] =
        rotary_emb(torch::arange(tokens.size(1), tokens.device()));
    for (auto &layer : layers)
      x = layer(x, cos, sin);
    return lm_head(norm(x));
  }
};
TORCH_MODULE(Llama);

#include "llama.gen.h"
