"""Which army rules judge a list, and which catalogues they are checked against."""

from muster.project.linking import Linker

constraints_for = Linker.constraints_for
rules_naming = Linker.rules_naming
