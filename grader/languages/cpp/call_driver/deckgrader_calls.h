// What a binding needs of the driver. The trace is described in trace.py.
#ifndef DECKGRADER_CALLS_H
#define DECKGRADER_CALLS_H

#include <string>
#include <vector>

namespace deckgrader {

typedef std::vector<int> Numbers;
typedef std::vector<Numbers> Lists;

// The binding defines this.
void perform(const std::string &command, const Numbers &numbers);

// One of each goes around every call of the student's code.
void calling(const std::string &function, const Numbers &arguments = Numbers());
void returned(int value);
void returned(const Numbers &value);
void returned(const Lists &value);

// The lists in `numbers`, each of which comes after its length.
Lists counted(const Numbers &numbers);

}  // namespace deckgrader

#endif
