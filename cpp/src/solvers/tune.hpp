#pragma once
#include <cstdlib>
#include <cstdio>
#define TUNE(name, value) ([] { static const double v = std::getenv(#name) ? std::atof(std::getenv(#name)) : double(value); return v; }())
