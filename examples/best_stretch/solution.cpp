#include <algorithm>
#include <iostream>

int main() {
    int n;
    std::cin >> n;
    long long best = 0, current = 0;
    for (int i = 0; i < n; i++) {
        long long profit;
        std::cin >> profit;
        current = std::max(current + profit, profit);
        best = std::max(best, current);
    }
    std::cout << best << "\n";
}
