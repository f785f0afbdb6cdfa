def marked(text):
    """The span in square brackets, and the text without them."""
    return text[text.index("[") + 1 : text.index("]")], text.replace("[", "").replace("]", "")
