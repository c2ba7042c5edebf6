#pragma once
#include <cstdlib>
#define TUNE(name, value) ([] { static const double v = std::getenv(#name) ? std::atof(std::getenv(#name)) : double(value); return v; }())

#include <cstdio>
#include <x86intrin.h>
struct Stats { double v[32]; };
extern "C" __attribute__((visibility("default"))) Stats swarm_stats;
inline const bool kStats = std::getenv("STATS");
struct Tick { int k; unsigned long long t=kStats?__rdtsc():0; ~Tick(){ if (kStats) swarm_stats.v[k]+=double(__rdtsc()-t)/2.445e6; } };
#define COUNT(k,x) (kStats ? swarm_stats.v[k]+=double(x) : 0)
