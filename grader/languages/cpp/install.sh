need g++ g++
