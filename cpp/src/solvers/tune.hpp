#pragma once
#include <cstdlib>
#define TUNE(name, value) ([] { static const double v = std::getenv(#name) ? std::atof(std::getenv(#name)) : double(value); return v; }())

#include <cstdio>
#include <x86intrin.h>
struct Stats { double v[32]; };
extern "C" __attribute__((visibility("default"))) Stats swarm_stats;
struct Tick { int k; unsigned long long t=__rdtsc(); ~Tick(){ swarm_stats.v[k]+=double(__rdtsc()-t)/2.445e6; } };
#define COUNT(k,x) (swarm_stats.v[k]+=double(x))
