def arrive():
    # @comment
    return "here"  # @arrive
