"""Gives Django the settings and the app registry that every project has, once it asks for them."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from .blame import chain

_NOT_SET_UP = ("ImproperlyConfigured", "AppRegistryNotReady")
_SETTINGS = {
    "SECRET_KEY": "probe",
    "STATIC_URL": "/static/",
    "DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    "INSTALLED_APPS": [
        "django.contrib.contenttypes",
        "django.contrib.auth",
        "django.contrib.admin.apps.SimpleAdminConfig",
    ],
}


def is_settings(found: Any) -> bool:
    return found is getattr(sys.modules.get("django.conf"), "settings", object())


def has_default(setting: str) -> bool:
    return hasattr(sys.modules["django.conf.global_settings"], setting)


def is_set_up() -> bool:
    return "django.conf" in sys.modules and sys.modules["django.conf"].settings.configured


def is_wanted_by(error: BaseException) -> bool:
    return not is_set_up() and any(
        type(link).__module__ == "django.core.exceptions" and type(link).__name__ in _NOT_SET_UP
        for link in chain(error)
    )


def set_up() -> None:
    importlib.import_module("django.conf").settings.configure(**_SETTINGS)
    importlib.import_module("django").setup()
    _install_apps_on_demand(importlib.import_module("django.apps"))


def _install_apps_on_demand(library: Any) -> None:
    """A model must belong to an installed app, and a project that imports one has installed it."""
    registry = library.apps
    installed_app = registry.get_containing_app_config

    def containing_app(module: str) -> Any:
        if app := installed_app(module):
            return app
        package = module.partition(".models")[0]
        app = library.AppConfig(package, sys.modules[package])
        app.apps, app.models = registry, registry.all_models[app.label]
        return registry.app_configs.setdefault(app.label, app)

    registry.get_containing_app_config = containing_app
