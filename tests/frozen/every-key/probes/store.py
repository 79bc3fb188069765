TEXTS = {}


def save(key, text):
    TEXTS[key] = text


def load(key):
    return TEXTS[key]


def search(query):
    return [text for text in TEXTS.values() if query in text]
