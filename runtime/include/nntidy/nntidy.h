// The whole runtime, and LibTorch.
#pragma once

#include <nntidy/module.h>

#include <nntidy/fit.h>
#include <nntidy/record.h>
#include <nntidy/recording.h>
#include <nntidy/tensorboard.h>
