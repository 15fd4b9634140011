"""Context-free languages to classify, each defined by a grammar."""

from evogi.hookspecs import hookimpl
from evogi.tasks import Task
from evogi_tasks.context_free.custom import Cfg
from evogi_tasks.context_free.languages import Dyck, Palindrome, Parentheses, Postfix, PseudoNlp


@hookimpl
def evogi_tasks() -> list[type[Task]]:
    return [Palindrome, Parentheses, Dyck, Postfix, PseudoNlp, Cfg]
