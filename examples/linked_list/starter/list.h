#ifndef LIST_H
#define LIST_H

// A singly linked list of numbers, which owns its nodes.
class List {
public:
    List() = default;
    List(const List &other);  // a copy that shares no node
    List &operator=(const List &) = delete;
    ~List();

    void push_front(int value);
    bool remove(int value);  // the first node that holds it; false if there is none
    int size() const;
    int at(int index) const;  // throws std::out_of_range

private:
    struct Node {
        int value;
        Node *next;
    };
    Node *head = nullptr;
};

#endif
