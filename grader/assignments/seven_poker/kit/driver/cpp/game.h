#ifndef DECKGRADER_GAME_H
#define DECKGRADER_GAME_H

#include "wire.h"

namespace deckgrader {

// Plays one game as the course's main would. Returns whether this process is fit for another.
bool play_game(const Script &script);

}

#endif
