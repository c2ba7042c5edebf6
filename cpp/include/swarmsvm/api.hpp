// Marks what a shared library exports. Everything else in it is hidden.
#pragma once

#define SWARMSVM_API __attribute__((visibility("default")))
