#include "list.h"

#include <stdexcept>

List::List(const List &other) {
    Node **end = &head;
    for (Node *node = other.head; node; node = node->next) {
        *end = new Node{node->value, nullptr};
        end = &(*end)->next;
    }
}

List::~List() {
    while (head) remove(head->value);
}

void List::push_front(int value) { head = new Node{value, head}; }

bool List::remove(int value) {
    Node **link = &head;
    while (*link && (*link)->value != value) link = &(*link)->next;
    if (!*link) return false;
    Node *found = *link;
    *link = found->next;
    delete found;
    return true;
}

int List::size() const {
    int count = 0;
    for (Node *node = head; node; node = node->next) count++;
    return count;
}

int List::at(int index) const {
    for (Node *node = head; node; node = node->next)
        if (index-- == 0) return node->value;
    throw std::out_of_range("no such index");
}
