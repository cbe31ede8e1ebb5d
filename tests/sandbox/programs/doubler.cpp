#include <iostream>

int main() {
    for (int number; std::cout << "n? ", std::cin >> number;) std::cout << "=" << 2 * number << "\n";
}
