format: 1
extends: seven_poker
title: Seven Poker at the Casino
rules:
  own_kit:
    folder: kit
    adapter: adapter.h
    skeleton: game.cpp
    header: game.h
model: ../../fixtures/submissions/own_kit/solutions/tallies
