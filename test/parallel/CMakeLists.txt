# The lit tests here start it once for each rank.
nntidy_runtime_test(nntidy-rank-tests ranks_test.cpp ../runtime/host_device.cpp)
