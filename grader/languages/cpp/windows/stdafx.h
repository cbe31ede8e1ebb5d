// For a project whose own precompiled header was not handed in.
#include <iostream>
#include <tchar.h>
