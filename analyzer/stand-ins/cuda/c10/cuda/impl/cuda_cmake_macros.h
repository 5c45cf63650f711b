// Only a LibTorch that is built with CUDA has this header.
#pragma once
