"""C++: built as the course's g++ 4.8 would build it."""
