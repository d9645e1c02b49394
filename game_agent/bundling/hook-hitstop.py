"""Notes which packages are installed libraries, since in a frozen game they lie among the game's own."""

from pathlib import Path

from PyInstaller.config import CONF  # type: ignore

from hitstop.game_agent.runtime.project import LIBRARY_LIST, installed_names

_list = Path(CONF["workpath"], LIBRARY_LIST)
_list.write_text("\n".join(installed_names()), "utf-8")
datas = [(str(_list), ".")]
