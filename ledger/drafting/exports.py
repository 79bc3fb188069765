"""A source of statements: that each public module imports, and has what its `__all__` lists."""

from ledger.drafting.interface import Drafted, Subject, vendors_claim
from ledger.model.claim import Claim
from ledger.model.reports.draft import Origin, PublicModule, Statement, StatementKind


def draft_exports(subject: Subject) -> Drafted:
    drafted = Drafted()
    for module in _once_per_fault(subject):
        drafted.statements.append(_imports(module, subject.base))
        drafted.statements.extend(_lists(module, name, subject.base) for name in module.exports)
    return drafted


def _once_per_fault(subject: Subject) -> list[PublicModule]:
    """Of the modules that one line breaks, only the one that has the line, or else the first."""
    chosen: dict[object, PublicModule] = {}
    for module in subject.modules:
        key = (module.file, module.line) if module.failing_import else module.name
        if key not in chosen or module.file == f"{module.name.replace('.', '/')}.py":
            chosen[key] = module
    return list(chosen.values())


def _imports(module: PublicModule, base: Claim) -> Statement:
    name, place = module.name, (Origin.MODULE, module.file, module.line)
    claim = vendors_claim(base, f"import-{name}", f"{name} can be imported.", {"module": name})
    quote = module.failing_import or f"import {name}"
    return Statement(StatementKind.EXPORT, name, None, quote, claim, *place)


def _lists(module: PublicModule, name: str, base: Claim) -> Statement:
    target, place = f"{module.name}.{name}", (Origin.MODULE, module.file, module.exports[name])
    says = f"{module.name} has {name}, which its __all__ lists."
    claim = vendors_claim(base, f"export-{target}", says, {"module": module.name, "exports": name})
    return Statement(StatementKind.EXPORT, target, None, f'"{name}"', claim, *place)
