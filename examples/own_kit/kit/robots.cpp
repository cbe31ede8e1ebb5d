// The course's robots.
#include <iostream>

#include "game.h"
#include "lookup.h"

Rating robot_rating(const std::vector<PlayingCard> &cards) {
    int ranks[7], suits[7], found[4], count = 0;
    for (; count < int(cards.size()) && count < 7; count++) {
        ranks[count] = cards[count].rank;
        suits[count] = 4 - cards[count].suit;
    }
    Rating rating;
    if (!count) return rating;
    look_up(ranks, suits, count, found);
    rating.kind = Kind(HIGH_CARD + found[0]);
    rating.rank = found[1];
    rating.suit = Suit((4 - found[2]) & 3);
    rating.low_pair = found[3];
    return rating;
}

Robot::Robot(int seat, int chips) : id(seat), chips(chips) {}

const std::vector<PlayingCard> &Robot::peek() const { return secret_hand; }

void Robot::take_card(Casino *casino) {
    if (casino->stock.empty()) return;
    secret_hand.push_back(casino->stock.back());
    upcards.push_back(casino->stock.back());
    casino->stock.pop_back();
}

bool Robot::is_beaten(const Human *human, const Robot *robots) const {
    bool is_last = true, beaten = human->id != FOLDED && human->showing.kind > secret_best.kind;
    for (const Robot *other = robots; other < robots + ROBOTS; other++) {
        if (other == this || other->id == FOLDED) continue;
        is_last = false;
        beaten |= other->showing.kind > secret_best.kind;
    }
    return beaten && !is_last;
}

void Casino::robots_open(Robot *robots) {
    for (Robot *robot = robots; robot < robots + ROBOTS; robot++) {
        for (int i = 0; i < 3; i++) robot->take_card(this);
        while (robot->upcards.size() > 1) robot->upcards.pop_back();
    }
}

void Casino::robots_assess(Robot *robots) {
    for (Robot *robot = robots; robot < robots + ROBOTS; robot++) {
        robot->showing = robot_rating(robot->upcards);
        robot->secret_best = robot_rating(robot->secret_hand);
    }
}

void robots_display(const Robot *robots, int count) {
    for (const Robot *robot = robots; robot < robots + count; robot++)
        if (robot->id != FOLDED) std::cout << "Player " << robot->id << ": " << spelled(robot->upcards) << "\n";
}

void Casino::robots_bet(int round, const Human *human, Robot *robots) {
    for (Robot *robot = robots; robot < robots + ROBOTS; robot++) {
        if (robot->id == FOLDED) continue;
        if (round > 1 && robot->is_beaten(human, robots)) {
            robot->id = FOLDED;
        } else {
            robot->chips -= 50 << round;
            pot += 50 << round;
        }
    }
}

void Casino::robots_reveal(Robot *robots) {
    for (Robot *robot = robots; robot < robots + ROBOTS; robot++) {
        if (robot->id == FOLDED) continue;
        robot->upcards = robot->secret_hand;
        robot->showing = robot_rating(robot->upcards);
    }
}
