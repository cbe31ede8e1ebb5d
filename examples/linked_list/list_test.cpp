#include <gtest/gtest.h>

#include <stdexcept>

#include "list.h"

TEST(Push, PutsTheValueFirst) {
    List list;
    list.push_front(1);
    list.push_front(2);
    ASSERT_EQ(list.size(), 2);
    EXPECT_EQ(list.at(0), 2);
    EXPECT_EQ(list.at(1), 1);
}

TEST(Push, LeavesNothingPastTheEnd) {
    List list;
    list.push_front(1);
    EXPECT_THROW(list.at(1), std::out_of_range);
}

TEST(Remove, TakesOutTheFirstMatchAlone) {
    List list;
    for (int value : {7, 5, 7, 3}) list.push_front(value);
    EXPECT_TRUE(list.remove(7));
    ASSERT_EQ(list.size(), 3);
    EXPECT_EQ(list.at(1), 5);
}

TEST(Remove, TakesOutTheHead) {
    List list;
    list.push_front(4);
    EXPECT_TRUE(list.remove(4));
    EXPECT_EQ(list.size(), 0);
}

TEST(Remove, SaysWhenTheValueIsAbsent) {
    List list;
    list.push_front(4);
    EXPECT_FALSE(list.remove(9));
    EXPECT_EQ(list.size(), 1);
}

TEST(Copy, KeepsTheOrderAndSharesNoNode) {
    List list;
    for (int value : {1, 2, 3}) list.push_front(value);
    List copy(list);
    list.remove(2);
    ASSERT_EQ(copy.size(), 3);
    EXPECT_EQ(copy.at(0), 3);
    EXPECT_EQ(copy.at(1), 2);
}
