# The C++ side of the lit tests here. It reads what their scripts have written.
nntidy_runtime_test(nntidy-oracle-tests oracle_test.cpp stored_test.cpp
                    optimizers_test.cpp precision_test.cpp recorded_test.cpp scripted_test.cpp)
