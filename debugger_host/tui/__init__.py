"""The full-screen face."""

from .app import TerminalUi

__all__ = ["TerminalUi"]
