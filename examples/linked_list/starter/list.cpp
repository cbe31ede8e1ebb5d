#include "list.h"

List::List(const List &other) {}

List::~List() {}

void List::push_front(int value) {}

bool List::remove(int value) { return false; }

int List::size() const { return 0; }

int List::at(int index) const { return 0; }
