"""A black box to try: evogi infer examples/brackets.py:balanced 'alphabet=()[]'"""


def balanced(text: str) -> bool:
    while "()" in text or "[]" in text:
        text = text.replace("()", "").replace("[]", "")
    return not text
