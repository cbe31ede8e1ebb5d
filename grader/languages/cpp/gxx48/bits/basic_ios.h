// In g++ 4.8 a stream converts to void * in C++11 too, so `stream == NULL` builds. A class cannot
// be reopened, so the conversion goes in beside a member that only C++11 has.
#define set_rdbuf(...)                                                                              \
    deckgrader_unused();                                                                            \
                                                                                                    \
public:                                                                                             \
    __attribute__((always_inline)) operator void *() const { return fail() ? 0 : (void *)this; }    \
                                                                                                    \
protected:                                                                                          \
    void set_rdbuf(__VA_ARGS__)
#include_next <bits/basic_ios.h>
#undef set_rdbuf
