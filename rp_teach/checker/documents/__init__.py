"""Check every display of a LaTeX or Markdown document.

`files` finds the displays, `scopes` knows their givens and `checking` judges them.
"""

from rp_teach.checker.documents.brief import digest
from rp_teach.checker.documents.checking import Checker
from rp_teach.checker.documents.html import is_sheet, sheet
from rp_teach.checker.documents.suggest import suggestions

__all__ = ["Checker", "digest", "is_sheet", "sheet", "suggestions"]
