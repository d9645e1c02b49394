def double(n):
    twice = n * 2  # @inside
    return twice  # @returning


def play():
    score = 1  # @first
    score = double(score)  # @call
    score += 1  # @after_call
    return score  # @last_line


print(play())  # @caller
print("done")  # @end
