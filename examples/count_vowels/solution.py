n = int(input())
for _ in range(n):
    word = input()
    print(len(set(word) & set("aeiou")))
