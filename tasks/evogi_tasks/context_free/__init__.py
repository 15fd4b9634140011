"""Context-free languages to classify, each defined by a grammar."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_tasks() -> list[type]:
    from evogi_tasks.context_free.custom import Cfg
    from evogi_tasks.context_free.languages import Dyck, Palindrome, Parentheses, Postfix, PseudoNlp

    return [Palindrome, Parentheses, Dyck, Postfix, PseudoNlp, Cfg]
