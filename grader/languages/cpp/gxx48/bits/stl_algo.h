// The sort of g++ 4.8 compares with a const pivot, so a comparison must take const elements.
#if !defined(_STL_ALGO_H)
#include <bits/algorithmfwd.h>
#define sort deckgrader_sort
#include_next <bits/stl_algo.h>
#undef sort

namespace std {
template <class Iterator>
void sort(Iterator first, Iterator last) {
    if (false) {
        const typename iterator_traits<Iterator>::value_type &pivot = *first;
        (void)(*first < pivot), (void)(pivot < *first);
    }
    std::deckgrader_sort(first, last);
}

template <class Iterator, class Comparison>
void sort(Iterator first, Iterator last, Comparison before) {
    if (false) {
        const typename iterator_traits<Iterator>::value_type &pivot = *first;
        (void)before(*first, pivot), (void)before(pivot, *first);
    }
    std::deckgrader_sort(first, last, before);
}
}
#endif
