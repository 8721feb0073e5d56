"""Left alone, SQLite would go on reading a file that has been moved, and make an empty one in its place."""

import sqlite3
from typing import Any

from django.db.backends.sqlite3 import base

from d2s_eval.storage.data_folder import is_in_place, moved_away


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not self.is_usable():
            raise sqlite3.OperationalError(moved_away(self.settings_dict["NAME"]))
        return super().get_new_connection(conn_params)

    def is_usable(self) -> bool:
        """Tell whether the file is still there. Django asks before a request's first query."""
        return is_in_place(self.settings_dict["NAME"])
