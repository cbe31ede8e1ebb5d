// The course's file: grading uses its own copy.
#ifndef JUDGE_H
#define JUDGE_H

#include <vector>

// hands[0] is the player's cards, and hands[1] the host's or the opponent's.
extern std::vector<int> hands[2];

int result();
int action_judge();
std::vector<std::vector<int> > suit_num(int n);
std::vector<int> poker_hand(int n);
int poker_winner(std::vector<int> p0, std::vector<int> p1);

#endif
