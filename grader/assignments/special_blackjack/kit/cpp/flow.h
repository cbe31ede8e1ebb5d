// Which of your functions each button sets off. The course's file: grading uses its own copy.
#ifndef FLOW_H
#define FLOW_H

#include <string>
#include <vector>

namespace flow {

// The card of each effect.
extern std::vector<int> specials;

// Calls one of your functions by name. It returns 0 for those that return nothing.
int invoke(const std::string &function, int argument);

// The program supplies this, and calls `invoke` in it.
int call(const std::string &function, int argument = 0);

// Runs the steps that wait for no button.
void advance();

// A button does nothing outside its step.
void press(const std::string &button, int amount);

}  // namespace flow

#endif
