# A program of its own, since LibTorch takes one accelerator, and the other tests
# make theirs from host memory.
nntidy_runtime_test(nntidy-gpu-tests gpu_test.cpp)
gtest_discover_tests(nntidy-gpu-tests DISCOVERY_MODE PRE_TEST)
