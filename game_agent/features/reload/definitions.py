"""The part of a reload that binds the name of a `def` or a `class`, where a change in place will not do."""

import ast
from collections.abc import Callable

from ....breakpoints.lines import Definition, first_line
from ...inspection.attributes import MISSING, is_a
from .execution import Executor, bind
from .namespace import Namespace
from .outline_diff import Diff
from .signatures import Signatures
from .trees import Def, annotate_alike, brief, decorators, defaults, names_read, path_of
from .wrappers import CACHE, functions_in, layers

_BLIND = [(name,) for name in ("property", "setter", "staticmethod", "classmethod")]  # to annotations


class DefinitionUpdate:
    """For one namespace. `olds` and `news` are the definitions of one name that a run comes to."""

    def __init__(self, executor: Executor, diff: Diff, names: Namespace, signatures: Signatures) -> None:
        self.remade: set[str] = set()
        self._executor, self._diff, self._names, self._signatures = executor, diff, names, signatures

    def apply(
        self,
        node: Definition,
        olds: list[Definition],
        news: list[Definition],
        update_class: Callable[[type, ast.ClassDef, ast.ClassDef], None],
    ) -> None:
        names, diff = self._names, self._diff
        old = next((each for each in olds if diff.pairs.get(each) is node), None)
        live, dotted, line = names.own(node.name), names.dotted(node.name), first_line(node)
        if old is None:
            self._define(node, olds, news, f"{'replaced' if live is not MISSING else 'added'} {dotted}")
        elif isinstance(node, Def) and diff.dump(old.decorator_list) != diff.dump(node.decorator_list):
            self._define(node, olds, news, f"decorated {dotted} anew")
        elif self._is_uncovered(node, olds, news):
            self._define(node, olds, news, f"replaced {dotted}")
        elif isinstance(node, Def):
            self._follow(node, live if node is news[-1] or _extends(news[-1]) else None)
        elif node is news[-1] and is_a(live, type) and isinstance(old, ast.ClassDef):
            update_class(live, old, node)
        elif node in diff.edited:
            text = f"the name {dotted} does not hold this class, so only its methods' bodies change"
            names.transaction.wait(line, text)
        if isinstance(old, Def) and isinstance(node, Def) and not annotate_alike(old, node):
            for part in node.decorator_list:
                if node.name not in self.remade and path_of(part)[-1:] not in _BLIND:
                    names.transaction.wait(
                        line, f"{brief(part)} does not see the new annotations of {dotted}"
                    )
        if old and node.name not in self.remade:
            self._name_stale_header(node)

    def _is_uncovered(self, node: Definition, olds: list[Definition], news: list[Definition]) -> bool:
        """The name is to hold this one now, or a property that has lost a part is to be built again."""
        if _extends(node):
            return node.name in self.remade
        before, after = [self._diff.pairs.get(each) for each in _chain(olds)], _chain(news)
        if node is not after[0] or all(each in after for each in before):
            return False
        # Among handlers of one name the name means nothing, and a decorator would register this one twice.
        is_handler = isinstance(node, Def) and node.decorator_list and len(before) == 1
        if is_handler and node.name != "_" and before[0] not in news:
            text = f"the name {self._names.dotted(node.name)} keeps the definition that is gone"
            self._names.transaction.wait(first_line(node), text)
        return not is_handler

    def _define(self, node: Definition, olds: list[Definition], news: list[Definition], remark: str) -> None:
        names, line = self._names, first_line(node)
        value = self._executor.evaluate(node, names)[key := names.key(node.name)]
        if node in _chain(news) or names.own(node.name) is MISSING:
            bind(names, key, value, line)
            self.remade.update([] if _extends(node) else [node.name])
        elif not any(self._diff.pairs.get(each) is news[-1] for each in olds):
            bind(names, key, value, line)
        names.transaction.tell(line, remark)

    def _follow(self, node: Def, live: object) -> None:
        """Its code has changed in place. What was computed from that code, or for it, has not."""
        names, transaction = self._names, self._names.transaction
        dotted, line = names.dotted(node.name), first_line(node)
        own = [it for it in functions_in(live) if it.__code__.co_name == node.name]
        own = [it for it in own if it.__code__.co_firstlineno == line or len(own) == 1]
        if cause := next(filter(None, map(names.changed_input, defaults(node).values())), ""):
            for function in own:
                self._signatures.refresh(function, node, lambda it: bool(names.changed_input(it)))
            if own:
                transaction.tell(line, f"computed the defaults of {dotted} again")
            else:
                transaction.wait(line, f"{dotted} keeps the default that it got from the old {cause}")
        if not node.decorator_list or live is None or live is MISSING:
            return
        is_edited = node in self._signatures.changed
        if not any(it in transaction.functions for it in own) if is_edited else not own:
            if is_edited or any(map(names.changed_input, node.body)):
                maker = brief(node.decorator_list[0])
                transaction.wait(line, f"what {maker} made of {dotted} may keep the old code or values")
        for cache in (each for each in layers(live) if type(each) is CACHE and each.cache_info().currsize):
            if is_edited:
                cache.cache_clear()
            elif names.acts_anew(cache):
                transaction.wait(line, f"{dotted} keeps the results in its cache, until `cache_clear()`")

    def _name_stale_header(self, node: Definition) -> None:
        names = self._names
        for part in (*node.decorator_list, *getattr(node, "bases", ())):
            cause = names.changed_input(part)
            if not cause and part in node.decorator_list and (path := path_of(part)):
                is_changed = names.transaction.functions.intersection(functions_in(names.find(path).value))
                cause = ".".join(path) if is_changed else ""
            if cause and cause.partition(".")[0] != node.name:
                text = f"{names.dotted(node.name)} keeps what it got from the old {cause}"
                names.transaction.wait(first_line(node), text)


def _extends(node: Definition) -> bool:
    """As a property's setter does."""
    return any(node.name in names_read(each) for each in decorators(node))


def _chain(definitions: list[Definition]) -> list[Definition]:
    """Those that make what the name holds in the end."""
    return definitions[max((n for n, each in enumerate(definitions) if not _extends(each)), default=0) :]
