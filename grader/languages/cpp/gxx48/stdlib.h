// g++ 4.8 has no C++ wrapper around this header, so it declares the C functions and no overloads.
#ifdef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include_next <stdlib.h>
#else
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include_next <stdlib.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#endif
