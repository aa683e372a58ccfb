n = int(input())
profits = list(map(int, input().split()))
print(max(sum(profits[a:b]) for a in range(n) for b in range(a + 1, n + 1)))
