"""Plants one fault at a time in correct LibTorch code, and counts what nntidy catches."""
